package suite

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Player takes one subject through the operator's lifecycle on a virtual clock.
type Player struct {
	program *program.Program
	clock   *testingclock.FakePassiveClock
	tracker *lifecycle.Tracker
	// uid is the last that a state gave, so that the others can leave it out.
	uid types.UID
}

// State is how things stand after an event.
type State struct {
	Active []lifecycle.Record
	// Completed holds what the event itself completed.
	Completed []lifecycle.Record
	// Result is the evaluation of the event's object, and nil if it has none.
	Result *program.Result
}

// NewPlayer returns a player whose clock stands at start.
func NewPlayer(rules *program.Program, start time.Time, debounce time.Duration) *Player {
	clock := testingclock.NewFakePassiveClock(start)
	return &Player{program: rules, clock: clock, tracker: lifecycle.NewTracker(clock, debounce), uid: "fixture"}
}

// Play lets one event happen.
func (p *Player) Play(event *Event) State {
	var state State
	var changed []lifecycle.Record
	if event.Pods != nil {
		changed = p.tracker.SetPods(event.Pods.Index())
	}
	switch {
	case event.Object == nil:
		p.clock.SetTime(p.clock.Now().Add(event.Wait))
		changed = append(changed, p.tracker.Advance()...)
	case event.Delete:
		state.Result = p.program.Evaluate(event.Object)
		changed = append(changed, p.tracker.Delete(p.uid, state.Result)...)
	default:
		subject := lifecycle.SubjectOf(event.Object)
		p.uid = cmp.Or(subject.UID, p.uid)
		subject.UID = p.uid
		state.Result = p.program.Evaluate(event.Object)
		changed = append(changed, p.tracker.Observe(subject, state.Result)...)
	}
	for _, record := range changed {
		if !record.Active() {
			state.Completed = append(state.Completed, record)
		}
	}
	state.Active = p.tracker.Active()
	return state
}

// Judge returns the operations that one state of a subject opens. With no clock,
// they have a start only if the subject gives one. With a nil index, pods are unknown.
func Judge(rules *program.Program, object map[string]any, pods *placement.Index) State {
	state := State{Result: rules.Evaluate(object)}
	for _, finding := range state.Result.Findings {
		if finding.Verdict == program.Match && finding.SupersededBy == "" {
			record := lifecycle.Record{
				Subject:    lifecycle.SubjectOf(object),
				Operation:  finding.Operation,
				DetectedBy: []string{state.Result.RuleSet},
				Details:    *finding.Details,
			}
			if Place(&record, pods) {
				state.Active = append(state.Active, record)
			}
		}
	}
	return state
}

// Place gives a new record the nodes and the cause of its pods. It returns false if they show that the operation is not in flight.
func Place(record *lifecycle.Record, pods *placement.Index) (inFlight bool) {
	placed := pods.Place(record.Placement, placement.Placement{})
	record.Nodes, record.PartialNodes, record.Cause = placed.Nodes, placed.PartialNodes, placed.Cause
	return !pods.RulesOut(record.Placement)
}
