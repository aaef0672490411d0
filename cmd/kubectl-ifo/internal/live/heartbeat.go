package live

import (
	"context"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

const (
	// pollInterval is the time between reads of the heartbeat. They are consistent reads, since a watch could lag unnoticed.
	pollInterval = time.Second
	// unreachableAfter is how long the API server may leave those reads unanswered.
	unreachableAfter = 5 * time.Second
	// beatInterval is how often an operator renews its Lease.
	beatInterval = 2 * time.Second
	// roundTimeout is how long a round may take.
	roundTimeout = 30 * time.Second
)

// Operator is what the heartbeat shows.
type Operator struct {
	// Method is empty until a heartbeat has been read.
	Method gate.ProofMethod
	// Interval is the longest time between the beginnings of two rounds.
	Interval time.Duration
	// DropsCompleted says that operations are deleted as they end.
	DropsCompleted bool

	// proven is the time before which everything is on record, or zero.
	proven time.Time
	// blind says why the records may not follow the cluster, and overdue why a round that is due has not been seen.
	blind, overdue *gate.Doubt
}

// heartbeat follows the operator's Lease. It is safe for concurrent use.
type heartbeat struct {
	mutex sync.Mutex
	// trust is nil until the rulesets have said whose Lease counts.
	trust *cluster.Trust
	// answered is when the latest read that got an answer was sent.
	answered time.Time
	fault    *gate.Doubt
	process  process
}

// process is what has been seen of one operator process, with no failed read in between.
type process struct {
	lease    *coordinationv1.Lease
	method   gate.ProofMethod
	interval time.Duration
	rounds   rounds
	renewals int64
	// renewed is when the last renewal was seen, and awaited is when the wait for a round began.
	// Both start as the time of the first read.
	renewed, awaited time.Time
}

func (h *heartbeat) setTrust(trust *cluster.Trust) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if !ptr.Equal(h.trust, trust) {
		h.trust, h.answered, h.fault, h.process = trust, time.Time{}, nil, process{}
	}
}

func (h *heartbeat) run(ctx context.Context, client *cluster.Client) {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		h.mutex.Lock()
		trust := h.trust
		h.mutex.Unlock()
		if trust == nil {
			return
		}
		asked := time.Now()
		leases, err := client.Heartbeats(ctx, trust.Namespace)

		h.mutex.Lock()
		switch {
		case h.trust != trust:
		case err != nil:
			// The store may be restored before the server answers again, so no earlier round counts.
			h.answered, h.fault, h.process = asked, new(cluster.DoubtOf(err)), process{}
		default:
			h.observe(cluster.Freshest(leases.Items), asked, time.Now(), client.Now())
		}
		h.mutex.Unlock()
	}, pollInterval)
}

// observe notes a read that was sent at asked and answered at seen, which was serverTime by the API server's clock.
func (h *heartbeat) observe(lease *coordinationv1.Lease, asked, seen, serverTime time.Time) {
	p, holder := &h.process, ptr.Deref(lease.Spec.HolderIdentity, "")
	numbers, makesRounds := v1alpha1.RoundsOf(lease.Annotations, holder)
	method := gate.Heartbeat
	if makesRounds && h.trust.Named {
		method = gate.Round
	}
	switch {
	case p.lease == nil || p.lease.UID != lease.UID || ptr.Deref(p.lease.Spec.HolderIdentity, "") != holder || p.method != method,
		method == gate.Round && (numbers.Begun < p.rounds.begun || numbers.Ended < p.rounds.ended):
		*p = process{method: method, renewed: seen, awaited: seen}
	case !lease.Spec.RenewTime.Equal(p.lease.Spec.RenewTime):
		p.renewals, p.renewed = p.renewals+1, seen
	}
	if method == gate.Heartbeat {
		// As in a check, it takes two renewals to cover a question.
		numbers = v1alpha1.Rounds{Begun: p.renewals + 1, Ended: p.renewals, Interval: beatInterval}
	}
	p.lease, p.interval = lease, numbers.Interval
	p.rounds.observe(numbers.Begun, numbers.Ended, asked, seen)

	h.answered, h.fault = asked, nil
	// The timestamp is used only to raise a doubt sooner. The first renewal clears the doubt, whatever the clocks say.
	if _, stale := cluster.AboutLease(lease, serverTime); stale && p.renewals == 0 || elapsed(p.renewed, asked) > cluster.Silence {
		h.fault = new(cluster.Silent(lease.Namespace, cluster.Silence))
		p.rounds.proofs, p.awaited = nil, seen
	}
}

// operator returns what the heartbeat shows at now, to a caller whose copies are current as of asOf. It is false before the first read.
func (h *heartbeat) operator(asOf, now time.Time) (Operator, bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.answered.IsZero() {
		return Operator{}, false
	}
	p := &h.process
	o := Operator{Method: p.method, Interval: p.interval, proven: p.rounds.proven(asOf), blind: h.fault}
	if o.blind == nil && elapsed(h.answered, now) > unreachableAfter {
		o.blind = &gate.Doubt{Reason: gate.Unreachable, Message: fmt.Sprintf("the API server has not answered for %s", unreachableAfter),
			Remedy: "Check the connection with `kubectl cluster-info`."}
	}
	if p.lease == nil {
		return o, true
	}
	o.DropsCompleted = p.lease.Annotations[v1alpha1.AnnotationRetainCompleted] == "false"
	last := p.awaited
	if !o.proven.IsZero() {
		last = o.proven
	}
	if o.blind == nil && elapsed(last, now) > p.interval+roundTimeout+behindAfter {
		o.overdue = &gate.Doubt{Reason: gate.NotProven, Message: "the operator is running, but no round of proof ended in time",
			Remedy: fmt.Sprintf("See why with `kubectl -n %s logs deployment/ifo-manager`.", p.lease.Namespace)}
	}
	return o, true
}
