package config

import (
	"cmp"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/kustomize"
)

// Pod holds the settings of the manager's pod, under the names that they have in a pod's spec.
type Pod struct {
	// Resources replace the manager's requests and limits one by one. Those that are not given keep their defaults.
	Resources Resources `json:"resources,omitzero"`

	// NodeSelector is added to the pod's own, which asks for Linux.
	NodeSelector map[string]string `json:"nodeSelector,omitempty"`

	// Tolerations are added to those that the components give the pod.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`

	// PriorityClassName names the pod's PriorityClass.
	PriorityClassName string `json:"priorityClassName,omitempty"`

	// ImagePullSecrets names Secrets in the operator's namespace with which to pull the image.
	ImagePullSecrets []PullSecret `json:"imagePullSecrets,omitempty"`
}

// HasPodSettings reports whether any is given.
func (p Pod) HasPodSettings() bool {
	return !reflect.ValueOf(p).IsZero()
}

// PullSecret refers to a Secret that holds a registry's credentials.
type PullSecret struct {
	// Name is the Secret's name.
	Name string `json:"name"`
}

// Resources are a container's requests and limits.
type Resources struct {
	// Requests are what the scheduler reserves.
	Requests Amounts `json:"requests,omitzero"`

	// Limits are the most that the manager may use. The memory limit is also Go's GOMEMLIMIT.
	Limits Amounts `json:"limits,omitzero"`
}

// Amounts are quantities of the resources that the manager uses.
type Amounts struct {
	// CPU is in cores, such as 500m.
	CPU *resource.Quantity `json:"cpu,omitempty"`

	// Memory is in bytes, such as 512Mi.
	Memory *resource.Quantity `json:"memory,omitempty"`

	// EphemeralStorage is in bytes, such as 100Mi.
	EphemeralStorage *resource.Quantity `json:"ephemeral-storage,omitempty"`
}

// List returns the amounts that are given, rounded as the API server stores them.
func (a Amounts) List() corev1.ResourceList {
	list := corev1.ResourceList{}
	for name, amount := range map[corev1.ResourceName]*resource.Quantity{
		corev1.ResourceCPU: a.CPU, corev1.ResourceMemory: a.Memory, corev1.ResourceEphemeralStorage: a.EphemeralStorage,
	} {
		if amount != nil {
			rounded := amount.DeepCopy()
			rounded.RoundUp(resource.Milli)
			list[name] = rounded
		}
	}
	return list
}

func (v *validator) pod(field string, o Operator) {
	if !o.HasPodSettings() {
		return
	}
	if !o.Installed() {
		v.invalid(field+".install", "the pod's settings have no effect when install is false")
	}
	v.resources(field+".resources", o.Resources)
	for key, value := range o.NodeSelector {
		v.name(field+".nodeSelector", "label key", key, validation.IsQualifiedName)
		v.name(field+".nodeSelector", "label value", value, validation.IsValidLabelValue)
	}
	for i, toleration := range o.Tolerations {
		v.toleration(fmt.Sprintf("%s.tolerations[%d]", field, i), toleration)
	}
	if o.PriorityClassName != "" {
		v.name(field+".priorityClassName", "PriorityClass name", o.PriorityClassName, validation.IsDNS1123Subdomain)
	}
	for i, secret := range o.ImagePullSecrets {
		at := fmt.Sprintf("%s.imagePullSecrets[%d]", field, i)
		v.name(at, "Secret name", secret.Name, validation.IsDNS1123Subdomain)
		if slices.Index(o.ImagePullSecrets, secret) < i {
			v.invalid(at, "pull secret %q is listed twice", secret.Name)
		}
	}
}

func (v *validator) resources(field string, given Resources) {
	requests, limits := given.Requests.List(), given.Limits.List()
	defaults := defaultResources()
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		request, requestNote := amountOr(requests, defaults.Requests, name)
		limit, limitNote := amountOr(limits, defaults.Limits, name)
		switch _, limited := limits[name]; {
		case request.Sign() < 0:
			v.invalid(field+".requests", "requests.%s must not be negative", name)
		case limited && limit.Sign() <= 0:
			v.invalid(field+".limits", "limits.%s must be above zero", name)
		case limit.Sign() > 0 && request.Cmp(limit) > 0:
			v.invalid(field, "the %s request, %s%s, is above the limit, %s%s", name, &request, requestNote, &limit, limitNote)
		}
	}
}

func amountOr(given, defaults corev1.ResourceList, name corev1.ResourceName) (amount resource.Quantity, note string) {
	if amount, found := given[name]; found {
		return amount, ""
	}
	return defaults[name], " by default"
}

func defaultResources() corev1.ResourceRequirements {
	var deployment appsv1.Deployment
	manifest, _ := fs.ReadFile(kustomize.FS, "operator/deployment.yaml") // An embedded file always reads,
	_ = yaml.Unmarshal(manifest, &deployment)                            // and tests apply this one.
	return deployment.Spec.Template.Spec.Containers[0].Resources
}

func (v *validator) toleration(field string, t corev1.Toleration) {
	if t.Key != "" {
		v.name(field+".key", "taint key", t.Key, validation.IsQualifiedName)
	}
	switch cmp.Or(t.Operator, corev1.TolerationOpEqual) {
	case corev1.TolerationOpEqual:
		v.name(field+".value", "taint value", t.Value, validation.IsValidLabelValue)
		if t.Key == "" {
			v.invalid(field, "a toleration needs a key, or the operator Exists")
		}
	case corev1.TolerationOpExists:
		if t.Value != "" {
			v.invalid(field+".value", "the operator Exists takes no value")
		}
	default:
		v.invalid(field+".operator", "an operator is Equal or Exists, not %q", t.Operator)
	}
	effects := []corev1.TaintEffect{"", corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
	if !slices.Contains(effects, t.Effect) {
		v.invalid(field+".effect", "an effect is NoSchedule, PreferNoSchedule or NoExecute, not %q", t.Effect)
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		v.invalid(field+".tolerationSeconds", "tolerationSeconds needs the effect NoExecute")
	}
}

// name reports what one of Kubernetes' own checks finds.
func (v *validator) name(field, what, value string, check func(string) []string) {
	if problems := check(value); len(problems) > 0 {
		v.invalid(field, "%q is not a %s: %s", value, what, strings.Join(problems, "; "))
	}
}
