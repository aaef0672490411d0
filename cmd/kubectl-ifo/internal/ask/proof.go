package ask

import (
	"context"
	"fmt"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

const (
	// A renewal covers only what the operator had seen by the previous renewal.
	// So if the operator does not run rounds, it takes two renewals to know that everything it had seen when we asked is stored.
	renewalsToTrust = 2
	// A round may take this many times the patience for one renewal: 30 s. The operator gives up on a watch after about 20 s.
	patiencesPerRound = 3
)

// proof is the outcome of waiting for the operator: its identity and a method, or else a doubt.
type proof struct {
	operator cluster.Operator
	method   gate.ProofMethod
	periodic bool
	doubt    *gate.Doubt
}

// addTo takes the time at which the proof ended.
func (p proof) addTo(evidence *gate.Evidence, ended time.Time) {
	if p.doubt != nil {
		evidence.Gaps = append(evidence.Gaps, gate.Gap{Doubt: *p.doubt})
		return
	}
	evidence.Proof = gate.Proof{Method: p.method, Periodic: p.periodic, Time: ended.UTC().Truncate(time.Second),
		Lease: p.operator.Namespace + "/" + v1alpha1.HeartbeatLease}
}

// prover is the state of one wait for a proof.
type prover struct {
	*Asker
	// silence fires when no renewal has come in time, and ifSilent says what that would mean.
	silence  *time.Timer
	ifSilent gate.Doubt

	// renewals counts the renewals by each operator that does not run rounds.
	renewals     map[cluster.Operator]int
	mostRenewals int

	// last is the latest heartbeat of an operator that runs rounds. Its rounds numbered above begun started after the question.
	last     cluster.Heartbeat
	begun    int64
	restarts int
	// requested gets the result of the request for a round, and overdue fires when the round should have ended.
	requested chan error
	refused   bool
	overdue   <-chan time.Time
}

// prove returns once a round of proof that began after the call has ended.
// If the operator does not run rounds, it waits instead for the given number of renewals of one Lease by one process.
func (a *Asker) prove(ctx context.Context, trust cluster.Trust, renewals int) proof {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &prover{Asker: a, silence: time.NewTimer(a.patience), renewals: map[cluster.Operator]int{},
		ifSilent: gate.Doubt{Reason: gate.Unreachable, Message: "the API server did not show the heartbeat in time", Remedy: "Try again."}}
	defer p.silence.Stop()

	for sightings := a.watchHeartbeats(ctx, trust.Namespace); p.restarts <= maxAttempts; {
		select {
		case <-ctx.Done():
			return proof{doubt: new(interrupted())}
		case <-p.silence.C:
			return proof{doubt: &p.ifSilent}
		case <-p.overdue:
			return unproven(trust, "the operator is running, but no round of proof ended in time")
		case err := <-p.requested:
			// If the request fails for any reason, keep waiting for the periodic round.
			if p.refused = err != nil; !p.refused {
				p.overdue = time.After(patiencesPerRound * a.patience)
			}
		case s := <-sightings:
			switch {
			case s.ifSilent != nil:
				if p.ifSilent = *s.ifSilent; p.ifSilent.Lasting() {
					return proof{doubt: &p.ifSilent}
				}
			case s.Rounds != nil && trust.Named:
				if p.roundEnded(ctx, s.Heartbeat) {
					return proof{operator: s.Operator, method: gate.Round, periodic: p.refused}
				}
			case s.Renewed && p.countRenewal(s.Operator) == renewals:
				return proof{operator: s.Operator, method: gate.Heartbeat}
			}
		}
	}
	return unproven(trust, "the operator keeps restarting before a round of proof ends")
}

// roundEnded reports whether h shows the end of a round that began after the question.
func (p *prover) roundEnded(ctx context.Context, h cluster.Heartbeat) bool {
	if h.Renewed {
		p.heard(h.Operator)
	}
	last := p.last
	p.last = h
	if last.Rounds != nil && h.Operator == last.Operator && h.Rounds.Begun >= last.Rounds.Begun && h.Rounds.Ended >= last.Rounds.Ended {
		return h.Rounds.Ended > p.begun
	}

	// This is the first sighting, or the numbers seen so far belong to another process or to a store that was since restored.
	p.begun = h.Rounds.Begun
	p.restarts++
	p.overdue = time.After(h.Rounds.Interval + patiencesPerRound*p.patience)
	p.requested = make(chan error, 1)
	go func(result chan<- error) { result <- p.client.RequestRound(ctx, h.Namespace) }(p.requested)
	return false
}

func (p *prover) countRenewal(operator cluster.Operator) int {
	// Only progress extends the deadline. Otherwise an operator that crashes after each renewal would keep the check waiting for ever.
	if p.renewals[operator]++; p.renewals[operator] > p.mostRenewals {
		p.mostRenewals = p.renewals[operator]
		p.heard(operator)
	}
	return p.renewals[operator]
}

func (p *prover) heard(operator cluster.Operator) {
	p.ifSilent = cluster.Silent(operator.Namespace, p.patience)
	p.silence.Reset(p.patience)
}

func unproven(trust cluster.Trust, message string) proof {
	return proof{doubt: &gate.Doubt{Reason: gate.NotProven, Message: message,
		Remedy: fmt.Sprintf("See why with `kubectl -n %s logs deployment/ifo-manager`.", trust.Namespace)}}
}
