package config

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// The components that maintenance needs.
const (
	componentPermits          Component = "permits"
	componentEvictionGate     Component = "eviction-gate"
	componentHighAvailability Component = "high-availability"
)

// Policy is a MaintenancePolicy: its name, beside the keys of its spec.
type Policy struct {
	// Name is the MaintenancePolicy's name.
	Name string `json:"name"`

	v1alpha1.MaintenancePolicySpec `json:",inline"`
}

// Manifest returns the policy as an object. It shares the spec's lists and maps.
func (p Policy) Manifest() *v1alpha1.MaintenancePolicy {
	return &v1alpha1.MaintenancePolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.MaintenancePolicyKind},
		ObjectMeta: metav1.ObjectMeta{Name: p.Name},
		Spec:       p.MaintenancePolicySpec,
	}
}

// EvictionGate holds the choices for the component eviction-gate.
type EvictionGate struct {
	// FailClosed refuses every eviction in the cluster while no manager answers. By default they are allowed.
	FailClosed bool `json:"failClosed,omitempty"`
}

// policies checks each policy with the operator's own parser.
func (v *validator) policies(field string, env Environment) {
	var names []string
	for i, policy := range env.Policies {
		at := fmt.Sprintf("%s[%d]", field, i)
		names = append(names, policy.Name)
		// The name is also used as a file name, so the shorter limit applies.
		v.dnsLabel(at+".name", "policy name", policy.Name)
		for _, problem := range permit.Parse(policy.Manifest()).Problems {
			key := strings.TrimPrefix(problem.Field, "spec.")
			v.invalid(at+"."+key, "policy %s: %s: %s", policy.Name, key, problem.ErrorBody())
		}
	}
	distinct(v, field+"[%d].name", "policy", names)
	if len(names) > 0 && env.Operator.Installed() && !slices.Contains(env.Operator.Components, componentPermits) {
		v.invalid(field, "nothing enforces policies without the component permits: add it to operator.components")
	}
}

func (v *validator) evictionGate(field string, o Operator) {
	if o.EvictionGate.FailClosed && !slices.Contains(o.Components, componentEvictionGate) {
		v.invalid(field+".evictionGate", "evictionGate has no effect without the component eviction-gate")
	}
}
