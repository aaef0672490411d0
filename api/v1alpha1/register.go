// Package v1alpha1 holds the ifo.kubevirt.io API: its kinds and the names
// of their labels and conditions. It depends on apimachinery only.
//
// +kubebuilder:object:generate=true
// +groupName=ifo.kubevirt.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Names of the API group, its kinds and their resources.
const (
	Group = "ifo.kubevirt.io"

	OperationRuleSetKind      = "OperationRuleSet"
	OperationRuleSetResource  = "operationrulesets"
	InFlightOperationKind     = "InFlightOperation"
	InFlightOperationResource = "inflightoperations"
)

// LegacyFinalizer is the finalizer that the reference operator adds. This operator removes it, and adds none of its own.
const LegacyFinalizer = Group + "/finalizer"

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: Group, Version: "v1alpha1"}

// AddToScheme registers every kind and its list.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&OperationRuleSet{}, &OperationRuleSetList{},
		&InFlightOperation{}, &InFlightOperationList{},
		&NamespacedInFlightOperation{}, &NamespacedInFlightOperationList{},
		&MaintenancePermit{}, &MaintenancePermitList{},
		&MaintenancePolicy{}, &MaintenancePolicyList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
