package gate

import "github.com/inflightops/inflightops/api/v1alpha1"

// FromPolicies says what a question took from the MaintenancePolicies that select its nodes.
// A setting that the user overrode is absent.
type FromPolicies struct {
	Names   []string         `json:"names,omitempty"`
	Classes []v1alpha1.Class `json:"classes,omitempty"`
	// Ignore has the selectors of each policy. An operation is ignored if it matches at least one selector of every policy.
	Ignore        [][]string `json:"ignore,omitempty"`
	IgnoreStalled bool       `json:"ignoreStalled,omitempty"`
	// Forbidden says that the asker may not read policies, so that none was applied.
	Forbidden bool `json:"forbidden,omitempty"`
}
