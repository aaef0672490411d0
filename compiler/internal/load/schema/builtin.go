package schema

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// oldestMinor is the oldest Kubernetes 1.x that the operator supports.
const oldestMinor = 32

// builtinAPIs lists Kubernetes' own resources. A schema is derived only when it is asked for.
func builtinAPIs() []*API {
	var apis []*API
	byKind := map[kschema.GroupKind]*API{}
	known := scheme.Scheme.AllKnownTypes()
	for gvk, t := range known {
		_, listable := known[gvk.GroupVersion().WithKind(gvk.Kind+"List")]
		// The scheme is shared, and anything in the process may have added to it.
		if !listable || !strings.HasPrefix(t.PkgPath(), "k8s.io/api/") || !reflect.PointerTo(t).Implements(reflect.TypeFor[metav1.Object]()) {
			continue
		}
		api := byKind[gvk.GroupKind()]
		if api == nil {
			plural, _ := meta.UnsafeGuessKindToResource(gvk)
			api = &API{Group: gvk.Group, Plural: plural.Resource, Kind: gvk.Kind, Namespaced: !isClusterScoped(gvk.Kind), versions: versions{}}
			byKind[gvk.GroupKind()], apis = api, append(apis, api)
		}
		if !isRemoved(t) {
			api.versions[gvk.Version] = sync.OnceValues(func() (*Node, error) {
				return asResource(reflector{}.node(t), api.Namespaced, countsGenerations(api.Group)), nil
			})
		}
	}
	slices.SortFunc(apis, func(a, b *API) int { return strings.Compare(a.String(), b.String()) })
	return apis
}

func isRemoved(t reflect.Type) bool {
	prerelease, ok := reflect.New(t).Interface().(interface{ APILifecycleRemoved() (major, minor int) })
	if !ok {
		return false
	}
	_, minor := prerelease.APILifecycleRemoved()
	return minor <= oldestMinor
}

// The rest of this file is what the Go types say only in comments, which reflection cannot see.

func isClusterScoped(kind string) bool {
	switch kind {
	case "ComponentStatus", "Namespace", "Node", "PersistentVolume",
		"ClusterRole", "ClusterRoleBinding", "CertificateSigningRequest", "ClusterTrustBundle",
		"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass",
		"MutatingWebhookConfiguration", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding",
		"ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
		"FlowSchema", "PriorityLevelConfiguration", "PriorityClass", "RuntimeClass",
		"IngressClass", "IPAddress", "ServiceCIDR", "StorageVersion", "StorageVersionMigration",
		"DeviceClass", "DeviceTaintRule", "ResourceSlice", "ResourcePoolStatusRequest":
		return true
	}
	return false
}

// countsGenerations reports whether every object of the group has metadata.generation, as every custom resource does.
func countsGenerations(group string) bool {
	return group == "apps" || group == "batch" || group == "policy" ||
		strings.Contains(group, ".") && !scheme.Scheme.IsGroupRegistered(group)
}

// isDefaulted reports whether the API server fills in a field that is optional in the Go type.
func isDefaulted(typeName, field string) bool {
	switch typeName + "." + field {
	case "DeploymentSpec.replicas", "DeploymentStrategy.type", "ReplicaSetSpec.replicas", "ReplicationControllerSpec.replicas",
		"StatefulSetSpec.replicas", "StatefulSetSpec.podManagementPolicy", "StatefulSetUpdateStrategy.type", "DaemonSetUpdateStrategy.type",
		"JobSpec.parallelism", "JobSpec.backoffLimit", "JobSpec.suspend", "JobSpec.completionMode",
		"CronJobSpec.suspend", "CronJobSpec.concurrencyPolicy", "PodSpec.restartPolicy", "PodStatus.phase", "ServiceSpec.type",
		"NamespaceStatus.phase", "PersistentVolumeStatus.phase", "PersistentVolumeClaimStatus.phase":
		return true
	}
	return false
}

// isRequired reports whether validation refuses an object that lacks a list, map or pointer.
func isRequired(typeName, field string) bool {
	switch typeName + "." + field {
	case "PodSpec.containers", "DeploymentSpec.selector", "ReplicaSetSpec.selector", "StatefulSetSpec.selector", "DaemonSetSpec.selector",
		"NodeSelector.nodeSelectorTerms", "TopologySelectorLabelRequirement.values", "SuccessPolicy.rules", "PodFailurePolicyOnExitCodesRequirement.values",
		"Endpoint.addresses", "HTTPIngressRuleValue.paths", "HTTPIngressPath.pathType", "PolicyRule.verbs", "CertificateSigningRequestSpec.request",
		"ValidatingWebhook.sideEffects", "ValidatingWebhook.admissionReviewVersions", "MutatingWebhook.sideEffects", "MutatingWebhook.admissionReviewVersions":
		return true
	}
	return false
}

func enumOf(t reflect.Type) []string {
	if t.Kind() != reflect.String {
		return nil
	}
	switch reflect.Zero(t).Interface().(type) {
	case corev1.ConditionStatus, metav1.ConditionStatus:
		return ConditionStatuses()
	case corev1.PodPhase:
		return names(corev1.PodPending, corev1.PodRunning, corev1.PodSucceeded, corev1.PodFailed, corev1.PodUnknown)
	case corev1.NamespacePhase:
		return names(corev1.NamespaceActive, corev1.NamespaceTerminating)
	case corev1.PersistentVolumePhase:
		return names(corev1.VolumePending, corev1.VolumeAvailable, corev1.VolumeBound, corev1.VolumeReleased, corev1.VolumeFailed)
	case corev1.PersistentVolumeClaimPhase:
		return names(corev1.ClaimPending, corev1.ClaimBound, corev1.ClaimLost)
	case corev1.RestartPolicy:
		return names(corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	case corev1.ServiceType:
		return names(corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeExternalName)
	case corev1.TaintEffect:
		return names(corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute)
	case corev1.PodQOSClass:
		return names(corev1.PodQOSGuaranteed, corev1.PodQOSBurstable, corev1.PodQOSBestEffort)
	case appsv1.StatefulSetUpdateStrategyType:
		return names(appsv1.OnDeleteStatefulSetStrategyType, appsv1.RecreateStatefulSetStrategyType, appsv1.RollingUpdateStatefulSetStrategyType)
	case appsv1.PodManagementPolicyType:
		return names(appsv1.OrderedReadyPodManagement, appsv1.ParallelPodManagement)
	case appsv1.DeploymentStrategyType:
		return names(appsv1.RecreateDeploymentStrategyType, appsv1.RollingUpdateDeploymentStrategyType)
	case appsv1.DaemonSetUpdateStrategyType:
		return names(appsv1.OnDeleteDaemonSetStrategyType, appsv1.RollingUpdateDaemonSetStrategyType)
	case batchv1.ConcurrencyPolicy:
		return names(batchv1.AllowConcurrent, batchv1.ForbidConcurrent, batchv1.ReplaceConcurrent)
	case batchv1.CompletionMode:
		return names(batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	}
	return nil
}

// ConditionStatuses returns the values that API conventions allow for a condition's status.
func ConditionStatuses() []string {
	return names(metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown)
}

func names[T ~string](values ...T) []string {
	result := make([]string, len(values))
	for i, value := range values {
		result[i] = string(value)
	}
	return result
}
