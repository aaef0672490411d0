package history_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/internal/history"
)

type operations = []*v1alpha1.InFlightOperation

var rollout = history.Type{Group: "apps", Kind: "Deployment", Operation: "Rollout"}

func rollouts(outcome v1alpha1.Outcome, seconds ...int) (all operations) {
	for _, took := range seconds {
		op := gatetest.Operation("Deployment/shop/web", "Rollout")
		op.Status.Phase, op.Status.Outcome = v1alpha1.PhaseCompleted, outcome
		op.Status.Completed = &metav1.Time{Time: op.StartTime().Add(time.Duration(took) * time.Second)}
		all = append(all, op)
	}
	return all
}

func TestDurations(t *testing.T) {
	var hundred []int
	for i := 100; i > 0; i-- {
		hundred = append(hundred, i)
	}
	for name, c := range map[string]struct {
		seconds []int
		want    history.Durations
	}{
		"one":                           {[]int{7}, history.Durations{Count: 1, Median: 7, P95: 7, Longest: 7}},
		"an even number":                {[]int{40, 10, 21, 30}, history.Durations{Count: 4, Median: 25.5, P95: 40, Longest: 40}},
		"a hundred":                     {hundred, history.Durations{Count: 100, Median: 50.5, P95: 95, Longest: 100}},
		"one that began after it ended": {[]int{-5}, history.Durations{Count: 1}},
	} {
		NewWithT(t).Expect(history.Stats(rollouts(v1alpha1.OutcomeEnded, c.seconds...))).To(Equal([]history.Stat{{Type: rollout, Durations: c.want}}), name)
	}
}

func TestStatsGoByGroupKindAndOperation(t *testing.T) {
	all := append(rollouts(v1alpha1.OutcomeSucceeded, 10, 20, 30, 40, 50, 60, 70), rollouts(v1alpha1.OutcomeFailed, 80)...)
	all[0].Spec.Subject.APIVersion = "apps/v1beta1"
	all[1].Spec.Subject.APIVersion = "example.com/v1"
	all[2].Spec.Operation = "Scaling"
	all[3].Status.Phase = v1alpha1.PhaseActive
	all[4].Status.Completed = nil
	NewWithT(t).Expect(history.Stats(all)).To(HaveExactElements(
		history.Stat{Type: rollout, Durations: history.Durations{Count: 4, Median: 65, P95: 80, Longest: 80}, Failed: 1, FailureRate: 0.25},
		HaveField("Operation", "Scaling"),
		HaveField("Group", "example.com"),
	))
}

func TestAnEstimateNeedsFiveThatRanTheirCourse(t *testing.T) {
	g := NewWithT(t)
	all := append(rollouts(v1alpha1.OutcomeSucceeded, 10, 20, 30, 40, 900), rollouts(v1alpha1.OutcomeFailed, 1, 1)...)
	all = append(all, rollouts(v1alpha1.OutcomeUntracked, 1)...)
	all[4].Spec.Subject.APIVersion = "example.com/v1"
	_, found := history.EstimateFor(rollout, all)
	g.Expect(found).To(BeFalse())

	estimate, _ := history.EstimateFor(rollout, append(all, rollouts(v1alpha1.OutcomeEnded, 50)...))
	g.Expect(estimate.Durations).To(Equal(history.Durations{Count: 5, Median: 30, P95: 50, Longest: 50}))
}
