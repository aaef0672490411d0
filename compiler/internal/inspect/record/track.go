package record

import (
	"reflect"

	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// track is one ruleset's view of the recording.
type track struct {
	ruleSet string
	program *program.Program
	player  *suite.Player
	steps   []suite.Step

	// active is what the last step left Active, and pods what the steps last said of pods.
	active []lifecycle.Record
	pods   []suite.Pod
	// object is the subject's last state, on which a change of pods alone may open an operation.
	object map[string]any
}

// selectors returns those of the operations that are Active, and of those that the object would open.
func (t *track) selectors(object map[string]any) []placement.Selector {
	records := t.active
	if object == nil {
		object = t.object
	}
	if object != nil {
		records = append(suite.Judge(t.program, object, nil).Active, records...)
	}
	var selectors []placement.Selector
	for _, record := range records {
		selectors = append(selectors, record.Placement.Selectors...)
	}
	return selectors
}

// newPods returns the pods that the ruleset selects, or nil if the steps already say so or none are needed.
func (t *track) newPods(live livePods, object map[string]any) ([]suite.Pod, *suite.Pods) {
	selectors := t.selectors(object)
	if live == nil || len(selectors) == 0 {
		return nil, nil
	}
	written, pods := live.selected(selectors)
	if reflect.DeepEqual(written, t.pods) {
		return nil, nil
	}
	return written, pods
}

// add plays the event, and writes down the step with what came of it.
func (t *track) add(step suite.Step, event suite.Event, live livePods) {
	if event.Wait == 0 && !event.Delete {
		if step.Pods, event.Pods = t.newPods(live, event.Object); step.Pods != nil {
			t.pods = step.Pods
		}
	}
	if event.Delete {
		t.object = nil
	} else if event.Object != nil {
		t.object = event.Object
	}
	state := t.player.Play(&event)
	step.Active = []suite.Entry{}
	for _, record := range state.Active {
		expected := suite.Expected{Operation: record.Operation}
		if len(record.Placement.Selectors) > 0 && record.Nodes != nil {
			expected.Nodes = &record.Nodes
		}
		if record.Cause != "" {
			expected.Cause = &record.Cause
		}
		step.Active = append(step.Active, suite.Entry{Expected: expected})
	}
	for _, record := range state.Completed {
		step.Completed = append(step.Completed, suite.Completion{Operation: record.Operation, Outcome: record.Outcome, SupersededBy: record.SupersededBy})
	}
	if state.Result != nil && !event.Delete {
		step.Unknown = suite.Unknown(state.Result)
	}
	t.active, t.steps = state.Active, append(t.steps, step)
}
