package manifests

import (
	"encoding/json"
	"path"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	appsapply "k8s.io/client-go/applyconfigurations/apps/v1"
	coreapply "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/kustomize/api/krusty"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

// managerPatch gives the Deployment the image, the settings and the pod's settings, but for its tolerations.
func managerPatch(operator config.Operator) (patch, error) {
	container := coreapply.Container().WithName(managerContainer)
	if operator.Image != "" {
		container.WithImage(operator.Image)
	}
	for _, setting := range operator.Settings.Env() {
		container.WithEnv(coreapply.EnvVar().WithName(setting.Name).WithValue(setting.Value))
	}
	if operator.Resources != (config.Resources{}) {
		container.WithResources(coreapply.ResourceRequirements().
			WithRequests(operator.Resources.Requests.List()).WithLimits(operator.Resources.Limits.List()))
	}

	pod := coreapply.PodSpec().WithContainers(container).WithNodeSelector(operator.NodeSelector)
	if operator.PriorityClassName != "" {
		pod.WithPriorityClassName(operator.PriorityClassName)
	}
	for _, secret := range operator.ImagePullSecrets {
		pod.WithImagePullSecrets(coreapply.LocalObjectReference().WithName(secret.Name))
	}
	return mergePatch(appsapply.Deployment(managerName, config.DefaultNamespace).WithSpec(
		appsapply.DeploymentSpec().WithTemplate(coreapply.PodTemplateSpec().WithSpec(pod))))
}

// tolerationsPatch adds tolerations to those that the Deployment has in a folder. A merge patch would
// replace the list, and a manager that did not tolerate its own taint could be left with no node to run on.
func (b *builder) tolerationsPatch(folder string, added []corev1.Toleration) (patch, error) {
	deployment, err := b.renderDeployment(folder)
	if err != nil {
		return patch{}, err
	}
	return jsonPatch(&target{Kind: "Deployment", Name: managerName}, operation{
		Op: "add", Path: "/spec/template/spec/tolerations", Value: slices.Concat(deployment.Spec.Template.Spec.Tolerations, added),
	})
}

func (b *builder) renderDeployment(folder string) (deployment appsv1.Deployment, err error) {
	disk, err := b.files.inMemory()
	if err != nil {
		return deployment, err
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, path.Join("/", folder))
	if err != nil {
		return deployment, err
	}
	for _, r := range resources.Resources() {
		if r.GetKind() == "Deployment" && r.GetName() == managerName {
			manifest, err := r.MarshalJSON()
			if err == nil {
				err = json.Unmarshal(manifest, &deployment)
			}
			return deployment, err
		}
	}
	return deployment, nil
}
