package packs

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/runtime/program"
	"github.com/inflightops/inflightops/test/controlplane"
)

// whyNoFailure returns, for each ruleset whose API cannot say that an operation failed, the reason.
func whyNoFailure() map[string]string {
	return map[string]string{
		"capi-machinedeployment-rules": "it has no deadline and no failure condition",
		"clusterversion-rules":         "an update never gives up; a fault shows as ReconcilingDegraded",
		"daemonset-rules":              "it has no deadline and no failure condition",
		"machineset-rules":             "only its Machines can fail",
		"namespace-rules":              "a termination is retried for ever; a fault shows as TerminationBlocked",
		"statefulset-rules":            "it has no deadline and no failure condition",
		"strimzipodset-rules":          "it only counts pods; a failed restart shows in the Kafka",
		"vm-export-rules":              "it has no failed phase; one that cannot be served stays Pending or is Skipped",
		"volumeattachment-rules":       "an error is retried for ever, and shows as Failing",
		"volumesnapshot-rules":         "an error is retried for ever, and cleared on success",
	}
}

func TestEachRuleSetHasATimelineOfASuccessAndOfAFailure(t *testing.T) {
	for _, set := range shippedPacks(t).RuleSets() {
		t.Run(set.Name, func(t *testing.T) {
			var outcomes []v1alpha1.Outcome
			for _, document := range suitesOf(t, set) {
				for _, timeline := range document.Items("timelines") {
					for _, step := range timeline.Items("steps") {
						for _, completion := range step.Items("completed") {
							outcomes = append(outcomes, v1alpha1.Outcome(completion.String("outcome")))
						}
					}
				}
			}
			g := NewWithT(t)
			g.Expect(outcomes).To(ContainElement(v1alpha1.OutcomeSucceeded))
			if reason, excused := whyNoFailure()[set.Name]; excused {
				g.Expect(outcomes).NotTo(ContainElement(v1alpha1.OutcomeFailed), "it is excused because %s", reason)
			} else {
				g.Expect(outcomes).To(ContainElement(v1alpha1.OutcomeFailed))
			}
		})
	}
}

// Dumps are trimmed and older API versions lack fields, so a rule may not rely even on a required one.
func TestNoMissingFieldMakesAnExpressionFail(t *testing.T) {
	ours, err := schema.FromPaths([]string{controlplane.Path("testdata", "schemas")})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	schemas, programs := schema.NewCatalog(ours), program.NewCache()

	for _, set := range shippedPacks(t).RuleSets() {
		t.Run(set.Name, func(t *testing.T) {
			t.Parallel()
			everyRule := set.DeepCopy()
			for i := range everyRule.Spec.Rules {
				everyRule.Spec.Rules[i].Disabled = false
			}
			compiled := programs.Compile(everyRule)
			for _, subject := range subjectsOf(t, set, schemas) {
				for path, trimmed := range withoutOneField(subject) {
					if path == ".metadata" || path == ".metadata.name" {
						continue
					}
					result := compiled.Evaluate(trimmed)
					for _, rule := range everyRule.Spec.Rules {
						result.Outcome(rule.Operation)
					}
					if len(result.Failures) > 0 {
						text, _ := json.Marshal(trimmed)
						t.Fatalf("without %s, %s fails: %v\n%s", path, result.Failures[0].Field, result.Failures[0].Err, text)
					}
				}
			}
		})
	}
}

// withoutOneField returns, by the path of each field at any depth, a copy of the object that lacks that field.
func withoutOneField(object map[string]any) map[string]map[string]any {
	copies := map[string]map[string]any{}
	with := func(key string, value any) map[string]any {
		changed := maps.Clone(object)
		changed[key] = value
		return changed
	}
	for key, value := range object {
		copies["."+key] = maps.Clone(object)
		delete(copies["."+key], key)
		switch value := value.(type) {
		case map[string]any:
			for path, trimmed := range withoutOneField(value) {
				copies["."+key+path] = with(key, trimmed)
			}
		case []any:
			for i, item := range value {
				fields, _ := item.(map[string]any)
				for path, trimmed := range withoutOneField(fields) {
					items := slices.Clone(value)
					items[i] = trimmed
					copies[fmt.Sprintf(".%s[%d]%s", key, i, path)] = with(key, items)
				}
			}
		}
	}
	return copies
}

// subjectsOf returns every state that the ruleset's cases and timelines pass through.
func subjectsOf(t *testing.T, set *ruleset.RuleSet, schemas *schema.Catalog) []map[string]any {
	t.Helper()
	var subjects []map[string]any
	for _, document := range suitesOf(t, set) {
		loaded := suite.Load(document, set.OperationRuleSet, schemas)
		NewWithT(t).Expect(loaded.Faults).To(BeEmpty())
		for _, test := range loaded.Tests {
			for _, event := range test.Events {
				if event.Object != nil {
					subjects = append(subjects, event.Object)
				}
			}
		}
	}
	return subjects
}

func suitesOf(t *testing.T, set *ruleset.RuleSet) []*source.Document {
	t.Helper()
	g := NewWithT(t)
	files, err := source.Find(controlplane.Path("testdata", set.Pack), nil)
	g.Expect(err).NotTo(HaveOccurred())
	var suites []*source.Document
	for _, file := range files {
		documents, err := file.Documents()
		g.Expect(err).NotTo(HaveOccurred())
		for _, document := range documents {
			if document.Kind() == suite.Kind && document.String("ruleSet") == set.Name {
				suites = append(suites, document)
			}
		}
	}
	g.Expect(suites).NotTo(BeEmpty())
	return suites
}
