package suite

import (
	"path"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// story is the state of a timeline's subject after the steps so far.
type story struct {
	// state is what the next patch applies to.
	state *state
	// last is the last event that gave the subject a state, and nil before the first.
	last    *Event
	deleted bool
}

func (l *loader) loadStep(story *story, item *source.Document, step Step) Event {
	event := Event{
		document:  item,
		active:    l.expectations(item, "active", step.Active),
		completed: l.completions(item, step.Completed),
		unknown:   l.operations(item, "unknown", step.Unknown),
	}
	actions := slices.DeleteFunc([]string{"patch", "file", "object", "delete", "wait"}, func(key string) bool { return !item.Has(key) })
	if len(actions) > 1 || len(actions) == 0 && !item.Has("pods") {
		l.errorf(item.Position(""), diag.InvalidValue, "a step must have exactly one of patch, file, object, delete and wait")
		return event
	}
	action := append(actions, "pods")[0]
	switch at := item.KeyPosition(action); {
	case action == "patch" || action == "file" || action == "object":
		l.loadState(story, item, step, &event)
	case story.last == nil:
		l.errorf(at, diag.InvalidValue, "a timeline begins with a state of its subject; `patch: {}` is the suite's fixture as it stands")
	case item.Has("unknown"):
		l.errorf(item.KeyPosition("unknown"), diag.UnknownKey, "unknown belongs on a step that gives a new state, not on a %s", strings.Replace(action, "pods", "change of pods", 1))
	case action == "pods":
	case action == "wait":
		event.Wait = l.duration(item, "wait")
	case !step.Delete:
		l.errorf(at, diag.InvalidValue, "delete can only be true")
	case story.deleted:
		l.errorf(at, diag.InvalidValue, "the subject is deleted already")
	default:
		event.Delete, event.Object, event.unknown = true, story.last.Object, story.last.unknown
		story.deleted = true
	}
	if story.last != nil {
		event.Pods = l.pods(item, step.Pods, story.last.Object)
	}
	return event
}

func (l *loader) loadState(story *story, item *source.Document, step Step, event *Event) {
	if !item.Has("patch") {
		story.state = l.readFixture(item, step.Fixture)
	} else if story.state = l.patched(story.state, item); l.fixture == nil && story.last == nil {
		l.errorf(item.KeyPosition("patch"), diag.MissingKey, "there is nothing to patch: begin with a file or an object, or give the suite one")
	}
	event.Object = l.decode(story.state)
	if story.last != nil && story.last.Object != nil && event.Object != nil && !story.deleted {
		if before, now := nameOf(story.last.Object), nameOf(event.Object); before != now {
			l.errorf(item.Position(""), CodeInvalidFixture, "a timeline follows one subject, but %q follows %q", now, before)
		}
	}
	story.last, story.deleted = event, false
}

func nameOf(object map[string]any) string {
	subject := lifecycle.SubjectOf(object)
	return path.Join(subject.Namespace, subject.Name)
}
