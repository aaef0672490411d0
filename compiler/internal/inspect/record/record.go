// Package record turns the changes of a live object into a timeline suite,
// which expects whatever the rules make of them today.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/emit/yamltext"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/runtime/program"
)

// Recording is a timeline in the making, for each of some rulesets with one target.
type Recording struct {
	clock clock.PassiveClock
	// trim is nil if whole objects are kept.
	trim   *program.Decoder
	tracks []*track

	// start and now are in whole seconds, so that waits are short to write and their errors do not add up.
	start, now time.Time
	// last is the object's last state, and nil before the first.
	last    map[string]any
	deleted bool
	// pods is nil if they cannot be read.
	pods livePods
}

// New returns an empty recording. With trim, it keeps only the fields that the rulesets read.
func New(ruleSets []*v1alpha1.OperationRuleSet, cache *program.Cache, clock clock.PassiveClock, trim bool) (*Recording, error) {
	r := &Recording{clock: clock, pods: livePods{}}
	var programs []*program.Program
	for _, ruleSet := range ruleSets {
		compiled := cache.Compile(ruleSet)
		if problems := compiled.Problems(); len(problems) > 0 {
			return nil, fmt.Errorf("%s does not compile: %s", ruleSet.Name, problems[0])
		}
		programs = append(programs, compiled)
		r.tracks = append(r.tracks, &track{ruleSet: ruleSet.Name, program: compiled})
	}
	if trim {
		r.trim = program.NewDecoder(programs...)
	}
	return r, nil
}

// Write prints one suite per ruleset, each with one timeline of the given name.
func (r *Recording) Write(w io.Writer, name string) error {
	if r.last == nil {
		return errors.New("it did not exist while it was watched")
	}
	var suites []any
	for _, t := range r.tracks {
		suites = append(suites, suite.RuleTest{
			APIVersion: v1alpha1.GroupVersion.String(),
			Kind:       suite.Kind,
			RuleSet:    t.ruleSet,
			Timelines:  []suite.Timeline{{Name: name, Start: r.start.Format(time.RFC3339), Steps: t.steps}},
		})
	}
	text, err := yamltext.Marshal(suites...)
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

// observe adds a step for the object's new state, unless nothing that is kept has changed.
func (r *Recording) observe(live *unstructured.Unstructured, progress func(string)) error {
	object, err := r.keep(live)
	if err != nil {
		return err
	}
	var step suite.Step
	if r.last == nil {
		r.begin()
		step.Object = object
	} else if step.Patch, err = mergePatch(r.last, object); err != nil || len(step.Patch) == 0 {
		return err
	}
	r.wait()
	r.last = object
	r.add(step, suite.Event{Object: object})

	var active []string
	for _, t := range r.tracks {
		for _, entry := range t.steps[len(t.steps)-1].Active {
			active = append(active, entry.Operation)
		}
	}
	progress(fmt.Sprintf("at %s: %v", r.now.Sub(r.start), slices.Compact(slices.Sorted(slices.Values(active)))))
	return nil
}

func (r *Recording) begin() {
	r.start = r.clock.Now().UTC().Truncate(time.Second)
	r.now = r.start
	for _, t := range r.tracks {
		t.player = suite.NewPlayer(t.program, r.start, suite.DefaultDebounce)
	}
}

// wait adds a step for the whole seconds that have passed since the last one.
func (r *Recording) wait() {
	if passed := r.clock.Since(r.now).Truncate(time.Second); r.last != nil && !r.deleted && passed > 0 {
		r.now = r.now.Add(passed)
		r.add(suite.Step{Wait: passed.String()}, suite.Event{Wait: passed})
	}
}

func (r *Recording) delete() {
	r.wait()
	r.add(suite.Step{Delete: true}, suite.Event{Object: r.last, Delete: true})
	r.deleted = true
}

// podsChanged adds a step for each ruleset that selects a pod which has changed.
func (r *Recording) podsChanged(progress func(string)) {
	changed := func(t *track) bool {
		written, _ := t.newPods(r.pods, nil)
		return written != nil
	}
	if !slices.ContainsFunc(r.tracks, changed) {
		return
	}
	r.wait()
	for _, t := range r.tracks {
		if changed(t) {
			t.add(suite.Step{}, suite.Event{}, r.pods)
			progress(fmt.Sprintf("at %s: the pods of %s changed", r.now.Sub(r.start), t.ruleSet))
		}
	}
}

func (r *Recording) add(step suite.Step, event suite.Event) {
	for _, t := range r.tracks {
		t.add(step, event, r.pods)
	}
}

// keep returns the object as rules see it, without the bookkeeping that would swell every step.
func (r *Recording) keep(live *unstructured.Unstructured) (map[string]any, error) {
	live.SetManagedFields(nil)
	live.SetResourceVersion("")
	unstructured.RemoveNestedField(live.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	data, err := live.MarshalJSON()
	if err != nil {
		return nil, err
	}
	if r.trim != nil {
		object := r.trim.Decode(string(data))
		// The decoder always looks for one annotation.
		if annotations, _, _ := unstructured.NestedMap(object, "metadata", "annotations"); len(annotations) == 0 {
			unstructured.RemoveNestedField(object, "metadata", "annotations")
		}
		return object, nil
	}
	return program.Decode(data)
}

func mergePatch(from, to map[string]any) (map[string]any, error) {
	before, err := json.Marshal(from)
	if err != nil {
		return nil, err
	}
	after, err := json.Marshal(to)
	if err != nil {
		return nil, err
	}
	data, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return nil, err
	}
	var patch map[string]any
	// Kubernetes' decoder keeps large integers whole.
	err = kjson.Unmarshal(data, &patch)
	return patch, err
}
