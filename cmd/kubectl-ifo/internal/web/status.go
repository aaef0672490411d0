package web

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/live"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit/schedule"
	"github.com/inflightops/inflightops/internal/text"
)

// status is all that is not in a table. Times are Unix milliseconds, and durations milliseconds, here and in the rows.
type status struct {
	Context string `json:"context"`
	GroupBy string `json:"groupBy"`
	// Now is by the API server's clock, and Made by this machine's, from which a page can tell that it is behind.
	Now     int64        `json:"now"`
	Made    int64        `json:"made"`
	Loading bool         `json:"loading,omitempty"`
	Stale   bool         `json:"stale,omitempty"`
	Doubts  []gate.Doubt `json:"doubts,omitempty"`
	// Notices say what the page cannot show.
	Notices []notice `json:"notices,omitempty"`

	ProofMethod    gate.ProofMethod    `json:"proofMethod,omitempty"`
	ProofAge       int64               `json:"proofAge,omitempty"`
	ProofInterval  int64               `json:"proofInterval"`
	DropsCompleted bool                `json:"dropsCompleted,omitempty"`
	Budgets        []budget            `json:"budgets,omitempty"`
	Estimates      map[string]estimate `json:"estimates,omitempty"`
}

type notice struct {
	Message string `json:"message"`
	Remedy  string `json:"remedy"`
}

type budget struct {
	// Policy is empty for the nodes that no policy selects.
	Policy      string   `json:"policy"`
	Allowed     int      `json:"allowed"`
	Out         []string `json:"out"`
	Cordoned    []string `json:"cordoned"`
	TopologyKey string   `json:"topologyKey,omitempty"`
	Frozen      bool     `json:"frozen,omitempty"`
	Invalid     bool     `json:"invalid,omitempty"`
	NextWindow  int64    `json:"nextWindow,omitempty"`
}

// encoder turns snapshots into frames. Text from the cluster passes through text.Printable, so that it cannot reorder the page.
type encoder struct {
	Options
	operations operationTable
}

func (e *encoder) encode(s live.Snapshot) *frame {
	f := &frame{nodes: nodeRows(s, e.GroupBy), operations: e.operations.update(s.Operations), permits: permitRows(s.Permits)}
	f.status = status{Context: text.Printable(e.Context), GroupBy: e.GroupBy, Now: s.Now.UnixMilli(), Made: time.Now().UnixMilli(),
		Loading: s.Loading, Stale: s.Stale, Notices: notices(s), Budgets: budgets(s), DropsCompleted: s.Operator.DropsCompleted,
		Estimates:   e.operations.estimates,
		ProofMethod: s.Operator.Method, ProofAge: s.ProofAge.Milliseconds(), ProofInterval: s.Operator.Interval.Milliseconds()}
	for _, doubt := range s.Doubts {
		f.status.Doubts = append(f.status.Doubts, printable(doubt))
	}
	return f
}

func printable(doubt gate.Doubt) gate.Doubt {
	doubt.Message, doubt.Remedy = text.Printable(doubt.Message), text.Printable(doubt.Remedy)
	return doubt
}

func notices(s live.Snapshot) []notice {
	var all []notice
	add := func(refused *gate.Doubt, consequence string) {
		if refused != nil && refused.Reason == gate.AccessDenied {
			all = append(all, notice{refused.Message + ", so " + consequence, "The ClusterRole ifo-viewer, of the component user-roles, allows it."})
		}
	}
	add(s.NodesRefused, "none is shown")
	add(s.PermitsRefused, "no permits or budgets are shown")
	add(s.PoliciesRefused, "no budgets are shown, and only Working operations block")
	if s.Operator.Method == gate.Heartbeat && len(s.Doubts) == 0 {
		all = append(all, notice{"this operator does not run rounds of proof, so it would not notice if one of its watches fell behind", "Upgrade it."})
	}
	return all
}

// budgets returns none for a cluster with no policy and no permit, since budgets are not in use there.
func budgets(s live.Snapshot) []budget {
	if s.PermitsRefused != nil || s.PoliciesRefused != nil || len(s.Policies)+len(s.Permits) == 0 {
		return nil
	}
	nodes := make([]*corev1.Node, len(s.Nodes))
	for i, node := range s.Nodes {
		nodes[i] = node.Object
	}
	var all []budget
	for _, usage := range schedule.Usages(nodes, s.Policies, s.Permits, s.Now) {
		b := budget{Allowed: usage.Allowed, Out: usage.Out, Cordoned: usage.Cordoned, NextWindow: millis(&metav1.Time{Time: usage.NextWindow})}
		if p := usage.Policy; p != nil {
			b.Policy, b.TopologyKey, b.Frozen, b.Invalid = p.Name, text.Printable(p.Spec.TopologyKey), p.Spec.Frozen, p.Err() != nil
		}
		all = append(all, b)
	}
	return all
}

// millis returns 0 for a time that is not set.
func millis(t *metav1.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
