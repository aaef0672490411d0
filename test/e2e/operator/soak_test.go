package operator

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// soakModel says what should be in flight, knowing nothing of CEL or of the lifecycle.
type soakModel struct {
	subjects map[string]*unstructured.Unstructured
	ruleSets map[string]soakRuleSet
}

// soakRuleSet detects each operation when a field of the status has a value.
type soakRuleSet struct {
	object *unstructured.Unstructured
	rules  map[string]soakRule
}

type soakRule struct {
	field string
	value int64
}

// want describes each operation as "uid/operation by rulesets".
func (m soakModel) want() []string {
	want := []string{}
	for _, subject := range m.subjects {
		detectedBy := map[string][]string{}
		for _, name := range slices.Sorted(maps.Keys(m.ruleSets)) {
			for operation, rule := range m.ruleSets[name].rules {
				if value, _, _ := unstructured.NestedInt64(subject.Object, "status", rule.field); value == rule.value {
					detectedBy[operation] = append(detectedBy[operation], name)
				}
			}
		}
		for operation, names := range detectedBy {
			want = append(want, fmt.Sprintf("%s/%s by %v", subject.GetUID(), operation, names))
		}
	}
	return want
}

func TestSoakAgreesWithAnIndependentModel(t *testing.T) {
	for _, seed := range []uint64{1, 2} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := newRig(t)
			writes := r.audit()
			random := rand.New(rand.NewPCG(seed, 0))
			settings := []string{"DEBOUNCE_THRESHOLD=100ms", fmt.Sprint("RETAIN_COMPLETED_IFOS=", seed%2 == 0)}
			manager := r.start(settings...)
			model := soakModel{subjects: map[string]*unstructured.Unstructured{}, ruleSets: map[string]soakRuleSet{}}
			have := func() ([]string, error) {
				operations, err := r.operations()
				have := []string{}
				for _, operation := range operations {
					if operation.Active() {
						have = append(have, fmt.Sprintf("%s/%s by %v", operation.Spec.Subject.UID, operation.Spec.Operation, operation.Status.DetectedBy))
					}
				}
				return have, err
			}

			for step := 1; step <= 900; step++ {
				subject, ruleSet := fmt.Sprint("w", random.IntN(15)), fmt.Sprint("rules-", random.IntN(3))
				switch roll := random.IntN(100); {
				case roll < 1:
					manager.Kill()
					manager = r.SpawnManager(t, options(settings...))
				case roll < 2 && model.ruleSets[ruleSet].object != nil:
					r.delete(model.ruleSets[ruleSet].object)
					delete(model.ruleSets, ruleSet)
				case roll < 6:
					model.ruleSets[ruleSet] = r.randomRuleSet(random, ruleSet)
				case roll < 14 && model.subjects[subject] != nil:
					r.delete(model.subjects[subject])
					delete(model.subjects, subject)
				default:
					model.subjects[subject] = r.widget(subject, fmt.Sprintf("a: %d, b: %d", random.IntN(3), random.IntN(3)))
				}
				if step%100 == 0 {
					// What is missing after such a beat would be a false all-clear. What is extra may be in its grace period.
					if step%200 == 0 {
						manager.Kill()
						manager = r.SpawnManager(t, options(settings...))
						r.awaitTrustedBeat()
						r.Expect(have()).To(ContainElements(model.want()), "after step %d", step)
					}
					r.Eventually(have, 2*reaction, poll).Should(ConsistOf(model.want()), "after step %d", step)
				}
			}
			r.Expect(model.want()).NotTo(BeEmpty())
			r.Expect(len(writes.seen())).To(BeNumerically(">", 100))
			r.expectBeat()
		})
	}
}

func (r *rig) randomRuleSet(random *rand.Rand, name string) soakRuleSet {
	rules, lines := map[string]soakRule{}, []string{}
	for _, index := range random.Perm(3)[:1+random.IntN(3)] {
		operation, rule := fmt.Sprint("Op", index), soakRule{field: []string{"a", "b"}[random.IntN(2)], value: random.Int64N(3)}
		rules[operation] = rule
		lines = append(lines, fmt.Sprintf("- {operation: %s, expression: object.status.%s == %d}", operation, rule.field, rule.value))
	}
	outcome := []v1alpha1.Outcome{"", v1alpha1.OutcomeSucceeded}[random.IntN(2)]
	return soakRuleSet{rules: rules, object: r.ruleSet(name, fmt.Sprintf("%soutcomeExpression: \"'%s'\"\nrules:\n%s", widgets, outcome, strings.Join(lines, "\n")))}
}
