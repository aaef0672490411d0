package test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// script is a timeline fitted to real time:
//
//   - a wait that outlasts the grace period lasts one real grace period, and a shorter one shrinks;
//   - a stallAfter that the timeline runs into is shortened to fall in the same wait;
//   - timestamps in the subject move by as much as the start does;
//   - pods change in a step of their own, and are known from the start, as they are in a cluster;
//   - a subject that needs pods moves to a namespace of its own, so that it selects no other timeline's;
//   - the subject is deleted at the end, so that every operation is also compared as Completed.
type script struct {
	test    *suite.Test
	shipped *project.Project
	ruleSet *v1alpha1.OperationRuleSet
	// uidPrefix begins the UID of each of the script's subjects.
	uidPrefix string

	steps    []step
	finished bool
}

type step struct {
	// pods, if any, are all that changes.
	pods []podChange
	// subject is nil for a wait, and for pods.
	subject *unstructured.Unstructured
	delete  bool
	wait    time.Duration
	// answers are all the operations so far, as the virtual clock has them.
	answers []answer
}

func (s *script) resource() schema.GroupResource {
	return s.ruleSet.Spec.Target.GroupVersionResource().GroupResource()
}

// prepare plays the timeline on a virtual clock that starts now, and keeps its answers.
func (s *script) prepare(t *testing.T, now time.Time) {
	start := now.Truncate(time.Second)
	player := suite.NewPlayer(s.shipped.Programs.Compile(s.ruleSet), start, s.test.Debounce)
	history := &history{operations: map[uint64]v1alpha1.InFlightOperation{}, sequences: map[uint64]int{}, counts: map[string]int{}}
	// waited holds, for each open operation, how long it will have lasted in real time.
	waited := map[uint64]time.Duration{}

	pods := podSet{}
	player.Play(&suite.Event{Pods: suite.NewPods()})
	for _, event := range s.events(t, start) {
		if event.Pods != nil {
			s.addPodStep(t, player, history, pods, event.Pods)
			if event.Pods = nil; event.Object == nil && event.Wait == 0 {
				continue
			}
		}
		next := step{delete: event.Delete, wait: s.realWait(event.Wait)}
		if event.Object != nil {
			next.subject = &unstructured.Unstructured{Object: event.Object}
		}
		state := player.Play(&event)
		for _, record := range state.Active {
			if _, open := waited[record.ID]; !open {
				waited[record.ID] = max(start.Sub(record.Started), 0)
			}
			if waited[record.ID] += next.wait; record.Stalled && next.wait > 0 {
				s.shortenStall(record.StallAfter, waited[record.ID])
			}
		}
		next.answers = s.answersIn(history.add(slices.Concat(state.Completed, state.Active)))
		s.steps = append(s.steps, next)
	}
}

func (s *script) addPodStep(t *testing.T, player *suite.Player, history *history, pods podSet, wanted *suite.Pods) {
	var objects []*unstructured.Unstructured
	for _, data := range wanted.JSON {
		pod := decodePod(t, data)
		pod.Object, _ = mapStrings(pod.Object, s.relocate).(map[string]any)
		pod.SetResourceVersion("")
		objects = append(objects, pod)
	}
	next := step{pods: pods.changeTo(t, objects)}
	for _, change := range next.pods {
		state := player.Play(&suite.Event{Pods: change.after})
		next.answers = s.answersIn(history.add(slices.Concat(state.Completed, state.Active)))
	}
	if len(next.pods) > 0 {
		s.steps = append(s.steps, next)
	}
}

// relocate replaces the name of the subject's namespace, wherever it stands, if the timeline needs a namespace of its own.
func (s *script) relocate(text string) string {
	namespace := lifecycle.SubjectOf(s.test.Events[0].Object).Namespace
	if text == namespace && text != "" && len(s.ruleSet.Spec.Namespaces) == 0 && s.shipped.Programs.Compile(s.ruleSet).NeedsPods() {
		return s.uidPrefix + text
	}
	return text
}

func (s *script) realWait(virtual time.Duration) time.Duration {
	if virtual > 0 && virtual >= s.test.Debounce {
		return realDebounce
	}
	// Half its share, since the steps around it take real time too.
	return time.Duration(float64(realDebounce) * float64(virtual) / float64(max(s.test.Debounce, 1)) / 2)
}

func (s *script) shortenStall(from, to time.Duration) {
	details := []*v1alpha1.RuleDetails{&s.ruleSet.Spec.RuleDetails}
	for i := range s.ruleSet.Spec.Rules {
		details = append(details, &s.ruleSet.Spec.Rules[i].RuleDetails)
	}
	for _, d := range details {
		if stallAfter, err := time.ParseDuration(d.StallAfter); err == nil && stallAfter == from {
			d.StallAfter = to.String()
		}
	}
}

// events returns the timeline's events, with what an API server needs of a subject and a fixture may lack.
func (s *script) events(t *testing.T, start time.Time) []suite.Event {
	api, err := s.shipped.Schemas.API(s.resource())
	NewWithT(t).Expect(api, err).NotTo(BeNil())

	events := slices.Clone(s.test.Events)
	var last suite.Event
	var uid types.UID
	deletions := 0
	for i := range events {
		if events[i].Object == nil {
			continue
		}
		subject := &unstructured.Unstructured{}
		subject.Object, _ = mapStrings(events[i].Object, func(text string) string { return s.relocate(shifted(text, start.Sub(s.test.Start))) }).(map[string]any)
		uid = cmp.Or(subject.GetUID(), uid)
		subject.SetUID(types.UID(fmt.Sprintf("%s%d%s", s.uidPrefix, deletions, uid)))
		subject.SetName(cmp.Or(subject.GetName(), "subject"))
		subject.SetResourceVersion("")
		if api.Namespaced {
			subject.SetNamespace(cmp.Or(subject.GetNamespace(), "default"))
		}
		if events[i].Object = subject.Object; events[i].Delete {
			deletions++
		}
		last = events[i]
	}
	if !last.Delete {
		events = append(events, suite.Event{Object: last.Object, Delete: true})
	}
	return events
}

// shifted moves text that is a timestamp.
func shifted(text string, by time.Duration) string {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at.Add(by).UTC().Format(time.RFC3339)
	}
	return text
}

// mapStrings returns a copy of a JSON value with each string changed.
func mapStrings(value any, change func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		moved := map[string]any{}
		for key, field := range value {
			moved[key] = mapStrings(field, change)
		}
		return moved
	case []any:
		moved := []any{}
		for _, item := range value {
			moved = append(moved, mapStrings(item, change))
		}
		return moved
	case string:
		return change(value)
	}
	return value
}

// history numbers records as the operator names them, and keeps the latest state of each.
type history struct {
	operations map[uint64]v1alpha1.InFlightOperation
	sequences  map[uint64]int
	counts     map[string]int
}

func (h *history) add(records []lifecycle.Record) []v1alpha1.InFlightOperation {
	for _, record := range records {
		if h.sequences[record.ID] == 0 {
			h.counts[record.Name(1)]++
			h.sequences[record.ID] = h.counts[record.Name(1)]
		}
		h.operations[record.ID] = *record.Object(h.sequences[record.ID])
	}
	return slices.Collect(maps.Values(h.operations))
}
