package ask

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

// judgeInterval bounds how often all operations are judged again, however fast they change.
const judgeInterval = 100 * time.Millisecond

const (
	becauseOperatorChanged = "another operator process took over"
	becauseRulesChanged    = "the rulesets changed"
	becausePoliciesChanged = "the policies changed"
)

// follow watches the cluster from a reading until a new one is due: the quiet period is complete or was interrupted, or
// time is up. It returns what its watches delivered, or a doubt if it could not keep track of the cluster.
func (w *waiter) follow(ctx context.Context, from reading) (h history, lost *gate.Doubt) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	operationEvents, ruleSetEvents, broken := make(chan cluster.OperationEvent), make(chan cluster.RuleSetEvent), make(chan error, 2)
	go func() { broken <- w.client.WatchOperations(ctx, from.operationsVersion, sender(ctx, operationEvents)) }()
	go func() { broken <- w.client.WatchRuleSets(ctx, from.ruleSetsVersion, sender(ctx, ruleSetEvents)) }()
	sightings := w.watchHeartbeats(ctx, from.operator.Namespace)

	silence, tick := time.NewTimer(w.patience), time.NewTicker(judgeInterval)
	defer silence.Stop()
	defer tick.Stop()
	policyTicks := time.Tick(policyInterval)
	h = historyFrom(from)
	changed, blocks := false, gate.Blocks(w.question, from.evidence)
	for {
		select {
		case <-ctx.Done():
			return h, new(interrupted())
		case err := <-broken:
			return h, new(cluster.DoubtOf(err))
		case <-silence.C:
			return h, new(cluster.Silent(from.operator.Namespace, w.patience))

		case s := <-sightings:
			if s.Renewed && s.Operator != from.operator {
				w.disturb(becauseOperatorChanged)
				return h, nil
			}
			if s.Renewed {
				silence.Reset(w.patience)
			}
		case event := <-ruleSetEvents:
			if h.ruleSets.apply(event); !w.sameRules(from, h.ruleSets.objects()) {
				w.disturb(becauseRulesChanged)
				return h, nil
			}
		case event := <-operationEvents:
			if event.Type != watch.Bookmark {
				w.note(blocks, h.operations.byUID[event.Object.UID], event)
				changed = true
			}
			h.operations.apply(event)

		case <-policyTicks:
			if w.quietSince.IsZero() && w.policiesChanged(ctx, from.policies) {
				return h, nil
			}
		case <-tick.C:
			if changed {
				changed = false
				evidence := from.evidence
				evidence.Operations = h.operations.objects()
				w.stand(gate.Decide(w.question, evidence))
			}
			if w.expired() || !w.quietSince.IsZero() && w.quiet(time.Now()) >= w.quietFor {
				return h, nil
			}
		}
	}
}

// note checks every event, so that an operation which ends before the next tick still restarts the quiet period.
func (w *waiter) note(blocks func(*v1alpha1.InFlightOperation) bool, before *v1alpha1.InFlightOperation, event cluster.OperationEvent) {
	op := event.Object
	if op.Active() && blocks(op) {
		w.quietSince = time.Time{}
	}
	blocked := before != nil && before.Active() && blocks(before)
	if blocked && (event.Type == watch.Deleted || !op.Active()) {
		w.observer.Ended(op)
	}
}
