package gate

import (
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// NodesReport has a verdict for each of several nodes. Its JSON form is the output of `kubectl ifo nodes`.
type NodesReport struct {
	// Verdict is Clear if every node's is, and CannotTell if any node's is.
	Verdict Verdict `json:"verdict"`
	// Question is set by a caller that prints the report.
	Question *Asked `json:"question,omitempty"`
	// Doubts has those of all the nodes, each once.
	Doubts []Doubt      `json:"doubts"`
	Nodes  []NodeReport `json:"nodes"`
	// PermitsUnread says why the nodes have no permits listed, in a cluster that may have some.
	PermitsUnread string `json:"permitsUnread,omitempty"`
}

// NodeReport is the report on one node.
type NodeReport struct {
	Name string `json:"name"`
	Report
	// Permits are those that are not Completed. They have no part in the verdict.
	Permits []NodePermit `json:"permits,omitempty"`
}

// NodePermit sums up a MaintenancePermit.
type NodePermit struct {
	Name    string               `json:"name"`
	Holder  string               `json:"holder"`
	Phase   v1alpha1.PermitPhase `json:"phase"`
	Overdue bool                 `json:"overdue,omitempty"`
	Message string               `json:"message,omitempty"`
}

// Combine joins the reports on several nodes. With none, it cannot tell.
func Combine(nodes []NodeReport) NodesReport {
	if len(nodes) == 0 {
		return NoNodes(unknown("`kubectl get nodes --show-labels` lists them.", "there is no node to ask about"))
	}
	all := NodesReport{Verdict: Clear, Doubts: []Doubt{}, Nodes: nodes}
	for _, node := range nodes {
		if node.Verdict != Clear && all.Verdict != CannotTell {
			all.Verdict = node.Verdict
		}
		all.Doubts = appendNew(all.Doubts, node.Doubts...)
	}
	return all
}

// NoNodes returns the report of a caller that could not gather evidence on any node.
func NoNodes(why Doubt) NodesReport {
	return NodesReport{Verdict: CannotTell, Doubts: []Doubt{why}, Nodes: []NodeReport{}}
}

func appendNew(doubts []Doubt, more ...Doubt) []Doubt {
	for _, doubt := range more {
		if !slices.Contains(doubts, doubt) {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}
