package ask

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// Nodes gives a verdict on each of the question's nodes or, if it names none, on each whose labels fit selector.
// One proof covers them all.
func (a *Asker) Nodes(ctx context.Context, selector string) gate.NodesReport {
	all := *a
	if all.nodesListed = len(a.question.Filter.Nodes) == 0; all.nodesListed {
		names, err := a.client.Names(ctx, "nodes", selector)
		if err != nil {
			return gate.NoNodes(failure(ctx, err))
		}
		if all.question.Filter.Nodes = names; len(names) == 0 {
			return gate.Combine(nil)
		}
	}
	for attempt := 1; ; attempt++ {
		r, err := all.read(ctx, renewalsToTrust)
		if err != nil {
			return gate.NoNodes(failure(ctx, err))
		}
		if !r.unsettled || attempt == maxAttempts {
			return all.withPermits(ctx, all.decidePerPolicy(r))
		}
	}
}

// decidePerPolicy judges each node under its own policies.
func (a *Asker) decidePerPolicy(r reading) gate.NodesReport {
	byName := map[string]gate.NodeReport{}
	for _, group := range r.policies.groups(a.question.Filter.Nodes) {
		question, ofGroup := a.question, r
		question.Filter.Nodes = group
		question, from, invalid := r.policies.apply(question, a.take)
		ofGroup.evidence.Gaps = slices.Concat(r.evidence.Gaps, invalid)
		for _, node := range decidePerNode(question, ofGroup) {
			node.Policies = from
			byName[node.Name] = node
		}
	}
	var nodes []gate.NodeReport
	for _, name := range a.question.Filter.Nodes {
		nodes = append(nodes, byName[name])
	}
	return gate.Combine(nodes)
}

// withPermits adds each node's permits, the furthest along first. They change no verdict, so a failure to read them is only noted.
func (a *Asker) withPermits(ctx context.Context, report gate.NodesReport) gate.NodesReport {
	permits, err := a.client.Permits(ctx)
	if err != nil {
		if doubt := cluster.DoubtOf(err); doubt.Reason != gate.NotInstalled {
			report.PermitsUnread = doubt.Message
		}
		return report
	}
	order := []v1alpha1.PermitPhase{v1alpha1.PermitGranted, v1alpha1.PermitRecovering, v1alpha1.PermitWaiting}
	slices.SortFunc(permits.Items, func(a, b *v1alpha1.MaintenancePermit) int {
		return cmp.Or(slices.Index(order, permit.Phase(a))-slices.Index(order, permit.Phase(b)), permit.OldestFirst(a, b))
	})
	byNode := map[string][]gate.NodePermit{}
	for _, p := range permits.Items {
		byNode[p.Spec.Node] = append(byNode[p.Spec.Node], gate.NodePermit{Name: p.Name, Holder: p.Spec.Holder, Phase: permit.Phase(p),
			Overdue: meta.IsStatusConditionTrue(p.Status.Conditions, v1alpha1.ConditionOverdue), Message: p.Status.Message})
	}
	for i, node := range report.Nodes {
		report.Nodes[i].Permits = byNode[node.Name]
	}
	return report
}

// decidePerNode leaves a node Busy if its blocker ended during the proof. A check would
// start again, but in a large cluster that happens to some node during every proof.
func decidePerNode(question gate.Question, r reading) []gate.NodeReport {
	earlier := gate.DecidePerNode(question, r.beforeProof().evidence)
	var nodes []gate.NodeReport
	for i, report := range gate.DecidePerNode(question, r.evidence) {
		if report.Verdict == gate.Clear && len(earlier[i].Blockers) > 0 {
			report = earlier[i]
		}
		nodes = append(nodes, gate.NodeReport{Name: question.Filter.Nodes[i], Report: report})
	}
	return nodes
}
