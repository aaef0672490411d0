package gate

import "github.com/inflightops/inflightops/api/v1alpha1"

// Asked is a question as JSON shows it, so that a verdict can be kept as a record. The empty one is about the whole cluster.
// What a question took from policies is in Report.Policies.
type Asked struct {
	Nodes []string `json:"nodes,omitempty"`
	// NodeSelector chose the nodes of a NodesReport.
	NodeSelector   string           `json:"nodeSelector,omitempty"`
	Namespaces     []string         `json:"namespaces,omitempty"`
	Components     []string         `json:"components,omitempty"`
	Kinds          []string         `json:"kinds,omitempty"`
	Operations     []string         `json:"operations,omitempty"`
	Classes        []v1alpha1.Class `json:"classes,omitempty"`
	Selector       string           `json:"selector,omitempty"`
	Stalled        bool             `json:"stalled,omitempty"`
	Ignore         []string         `json:"ignore,omitempty"`
	IgnoreStalled  bool             `json:"ignoreStalled,omitempty"`
	IgnoreUnplaced bool             `json:"ignoreUnplaced,omitempty"`
	NoPolicies     bool             `json:"noPolicies,omitempty"`
}

// Asked returns the question for a report. The caller adds what Question does not hold.
func (q Question) Asked() *Asked {
	f := q.Filter
	asked := &Asked{
		Nodes: f.Nodes, Namespaces: f.Namespaces, Components: f.Components, Kinds: f.Kinds, Operations: f.Operations, Classes: f.Classes,
		Stalled: f.Stalled, IgnoreStalled: q.IgnoreStalled, IgnoreUnplaced: f.IgnoreUnplaced,
	}
	if f.Selector != nil {
		asked.Selector = f.Selector.String()
	}
	for _, ref := range q.Ignore {
		asked.Ignore = append(asked.Ignore, ref.String())
	}
	return asked
}
