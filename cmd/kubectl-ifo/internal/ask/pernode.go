package ask

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// DecideNodes gives the verdicts of Nodes, with no flags, for a caller that has gathered the evidence itself.
// A node is also Busy if one of the earlier operations blocks it.
func DecideNodes(nodes []*corev1.Node, all []*permit.Policy, evidence gate.Evidence, earlier []*v1alpha1.InFlightOperation) gate.NodesReport {
	a := Asker{take: Take{Classes: true, Ignore: true, IgnoreStalled: true}}
	r := reading{evidence: evidence, policies: policies{byNode: map[string][]*permit.Policy{}}}
	r.earlier.Items = earlier
	for _, node := range nodes {
		a.question.Filter.Nodes = append(a.question.Filter.Nodes, node.Name)
		r.policies.byNode[node.Name] = permit.Selecting(all, node.Labels)
	}
	return a.decidePerPolicy(r)
}
