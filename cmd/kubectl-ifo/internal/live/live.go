// Package live follows a cluster for as long as someone is looking, and keeps a verdict on every node.
// It only reads: its proofs are the rounds that the operator makes anyway.
package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// snapshotPause separates two snapshots. Changes that come meanwhile are judged together.
const snapshotPause = 400 * time.Millisecond

// Snapshot is the cluster at one moment. Nothing in it changes later.
type Snapshot struct {
	// Now is by the API server's clock.
	Now time.Time
	// Loading says that some first read has yet to be answered.
	Loading bool
	// Doubts are why some or all of the verdicts are CannotTell, beside those of nodes that are Checking.
	Doubts []gate.Doubt
	// Stale says that the objects here may be long out of date, and not only the operator's records.
	Stale    bool
	Operator Operator
	// ProofAge is how long ago the last round of proof began, or zero if there is none.
	ProofAge time.Duration

	// These are sorted by name, and include what is Completed. An object that has not changed keeps its pointer.
	Nodes      []Node
	Operations []*v1alpha1.InFlightOperation
	Permits    []*v1alpha1.MaintenancePermit
	Policies   []*permit.Policy
	// NodesRefused, PermitsRefused and PoliciesRefused say why a list is empty if the resource is not served, or is forbidden.
	NodesRefused, PermitsRefused, PoliciesRefused *gate.Doubt
}

type follower struct {
	client     *cluster.Client
	operations *mirror[*v1alpha1.InFlightOperation]
	ruleSets   *mirror[*unstructured.Unstructured]
	nodes      *mirror[*corev1.Node]
	policies   *mirror[*v1alpha1.MaintenancePolicy]
	permits    *mirror[*v1alpha1.MaintenancePermit]
	heartbeat  heartbeat
	judge      judge

	// These are made again only when their objects change.
	decoded   cluster.RuleSetList
	decodeErr error
	parsed    []*permit.Policy
}

// Follow calls show with a snapshot two or three times a second, changed or not, until ctx ends. It retries every failure.
func Follow(ctx context.Context, client *cluster.Client, show func(Snapshot)) {
	sources := client.Sources()
	f := &follower{client: client, operations: newMirror(sources.Operations), ruleSets: newMirror(sources.RuleSets),
		nodes: newMirror(sources.Nodes), policies: newMirror(sources.Policies), permits: newMirror(sources.Permits)}
	f.nodes.slim = schedule.Slim

	var running sync.WaitGroup
	defer running.Wait()
	for _, run := range []func(context.Context){f.operations.run, f.ruleSets.run, f.nodes.run, f.policies.run, f.permits.run} {
		running.Go(func() { run(ctx) })
	}
	running.Go(func() { f.heartbeat.run(ctx, client) })
	wait.UntilWithContext(ctx, func(context.Context) { show(f.snapshot()) }, snapshotPause)
}

func (f *follower) snapshot() Snapshot {
	operations, ruleSets, nodes, policies, permits := f.operations.take(), f.ruleSets.take(), f.nodes.take(), f.policies.take(), f.permits.take()
	now := time.Now()
	if policies.changed {
		f.parsed = nil
		for _, object := range policies.objects {
			f.parsed = append(f.parsed, permit.Parse(object))
		}
	}
	replacedRuleSets, mismatch := f.readRuleSets(ruleSets)
	read := assess(now, []freshness{operations.freshness, ruleSets.freshness}, []freshness{nodes.freshness, policies.freshness, permits.freshness})
	operator, heard := f.heartbeat.operator(read.asOf, now)

	s := Snapshot{Now: f.client.Now(), Operator: operator, Operations: operations.objects, Permits: permits.objects, Policies: f.parsed,
		NodesRefused: refusal(nodes.freshness), PermitsRefused: refusal(permits.freshness), PoliciesRefused: refusal(policies.freshness)}
	doubts := read.doubts
	if doubt := cmp.Or(mismatch, operator.blind); doubt != nil {
		doubts = appendDoubt(doubts, *doubt)
	}
	s.Stale = len(read.doubts) > 0 || slices.ContainsFunc(doubts, func(d gate.Doubt) bool { return d.Reason == gate.Unreachable })
	if s.Loading = len(doubts) == 0 && (read.loading || !heard); s.Loading {
		doubts = []gate.Doubt{{Reason: gate.NotProven, Message: "the cluster is still being read", Remedy: "Wait a moment."}}
	}
	if !operator.proven.IsZero() {
		s.ProofAge = elapsed(operator.proven, now)
	}

	if s.Loading || !operations.listed || !ruleSets.listed {
		// The gate would mistake rulesets that could not be read for a cluster with no rulesets.
		f.judge, s.Doubts = judge{}, doubts
		for _, node := range nodes.objects {
			s.Nodes = append(s.Nodes, Node{Object: node, Report: gate.Unanswered(doubts[0]), Checking: s.Loading})
		}
		return s
	}
	evidence := gate.Evidence{Proof: gate.Proof{Method: operator.Method}, Operations: operations.objects,
		RuleSets: f.decoded.Items, UnknownFields: f.decoded.UnknownFields}
	for _, doubt := range doubts {
		evidence.Gaps = append(evidence.Gaps, gate.Gap{Doubt: doubt})
	}
	s.Nodes, s.Doubts = f.judge.verdicts(facts{evidence: evidence, nodes: nodes.objects, policies: f.parsed, operator: operator,
		changed:            operations.changed || ruleSets.changed || nodes.changed || policies.changed,
		replacedOperations: operations.replaced, replacedRuleSets: replacedRuleSets}, now)
	return s
}

// readRuleSets decodes the rulesets, and tells the heartbeat whose Lease they name. It returns the versions that have gone.
func (f *follower) readRuleSets(ruleSets contents[*unstructured.Unstructured]) ([]*v1alpha1.OperationRuleSet, *gate.Doubt) {
	if ruleSets.changed {
		f.decoded, f.decodeErr = cluster.DecodeRuleSets(cluster.List[*unstructured.Unstructured]{Items: ruleSets.objects})
	}
	replaced, err := cluster.DecodeRuleSets(cluster.List[*unstructured.Unstructured]{Items: ruleSets.replaced})
	trust, doubt := f.client.Trust(f.decoded.Items)
	if err = cmp.Or(f.decodeErr, err); err != nil {
		doubt = new(cluster.DoubtOf(err))
	}
	if ruleSets.listed && doubt == nil {
		f.heartbeat.setTrust(&trust)
	} else {
		f.heartbeat.setTrust(nil)
	}
	return replaced.Items, doubt
}

// assessment is the freshness of all the copies together.
type assessment struct {
	asOf    time.Time
	loading bool
	doubts  []gate.Doubt
}

// assess raises no doubt for an optional resource that is not served or is forbidden, like `kubectl ifo nodes`.
func assess(now time.Time, needed, optional []freshness) assessment {
	a := assessment{asOf: now}
	for i, f := range slices.Concat(needed, optional) {
		if f.asOf.Before(a.asOf) {
			a.asOf = f.asOf
		}
		switch {
		case f.fault != nil && (i < len(needed) || !f.refused()):
			a.doubts = appendDoubt(a.doubts, *f.fault)
		case f.asOf.IsZero():
			a.loading = true
		case elapsed(f.asOf, now) > behindAfter:
			a.doubts = appendDoubt(a.doubts, gate.Doubt{Reason: gate.NotProven,
				Message: fmt.Sprintf("this page's copy of %s may be more than %s old", f.resource, behindAfter),
				Remedy:  "The API server is slow or behind. Wait, or use another."})
		}
	}
	return a
}

// appendDoubt keeps one doubt for a fault that every read shares, but names each resource that is forbidden.
func appendDoubt(doubts []gate.Doubt, doubt gate.Doubt) []gate.Doubt {
	if slices.ContainsFunc(doubts, func(d gate.Doubt) bool {
		return d == doubt || d.Reason == doubt.Reason && d.Reason != gate.AccessDenied
	}) {
		return doubts
	}
	return append(doubts, doubt)
}

func refusal(f freshness) *gate.Doubt {
	if f.refused() {
		return f.fault
	}
	return nil
}
