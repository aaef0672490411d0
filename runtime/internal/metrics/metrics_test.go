package metrics

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
)

func TestAnEvaluationThatOutlastsItsRuleSetLeavesNoSeries(t *testing.T) {
	g := NewWithT(t)
	registry := prometheus.NewRegistry()
	m := New(registry)
	labelled := func() (names []string) {
		families, err := registry.Gather()
		g.Expect(err).NotTo(HaveOccurred())
		for _, family := range families {
			for _, series := range family.GetMetric() {
				for _, label := range series.GetLabel() {
					names = append(names, label.GetValue())
				}
			}
		}
		return names
	}

	m.SetRuleSets(map[string]RuleSetState{"kept": {}, "deleted": {}}, 1, 2)
	m.SetRuleSets(map[string]RuleSetState{"kept": {}}, 1, 1)
	m.Evaluated("deleted", time.Millisecond, 1)
	m.Evaluated("never-reported", time.Millisecond, 1)
	g.Expect(labelled()).To(ContainElements("deleted", "never-reported"))

	m.SetRuleSets(map[string]RuleSetState{"kept": {}}, 1, 1)
	g.Expect(labelled()).To(HaveEach("kept"))
}
