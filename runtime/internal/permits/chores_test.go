package permits

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/time/rate"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

func TestARequestIsAnsweredBeforeTheRestOfAnotherHoldersQueue(t *testing.T) {
	note := func(name, holder string, observed int64) schedule.Update {
		return schedule.Update{Permit: &v1alpha1.MaintenancePermit{
			ObjectMeta: metav1.ObjectMeta{Name: name, Generation: 1},
			Spec:       v1alpha1.MaintenancePermitSpec{Holder: holder},
			Status:     v1alpha1.MaintenancePermitStatus{ObservedGeneration: observed},
		}}
	}
	notes := []schedule.Update{note("answered", "day", 1), note("n1", "night", -1), note("n2", "night", -1), note("n3", "night", -1), note("disk", "day", -1)}
	sortNotes(notes)
	var order []string
	for _, n := range notes {
		order = append(order, n.Permit.Name)
	}
	NewWithT(t).Expect(order).To(Equal([]string{"n1", "disk", "n2", "n3", "answered"}))
}

func TestOnlyFirstAnswersThatSucceedPassTheLimitAndOnlyBriefly(t *testing.T) {
	const queue, writeTime = 1000, 5 * time.Millisecond
	for name, c := range map[string]struct {
		firstAnswer bool
		err         error
		want        int
	}{
		"first answers":   {true, nil, int(answerTime/writeTime) + choreBurst},
		"refused answers": {true, errors.New("refused"), 1 + choreBurst},
		"other messages":  {false, nil, choreBurst},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				writes := 0
				write := chore{firstAnswer: c.firstAnswer, do: func() error {
					writes++
					time.Sleep(writeTime)
					return c.err
				}}
				controller := &Controller{chores: rate.NewLimiter(choresPerSecond, choreBurst)}
				NewWithT(t).Expect(controller.doChores(slices.Repeat([]chore{write}, queue))).To(BeTrue())
				NewWithT(t).Expect(writes).To(Equal(c.want))
			})
		})
	}
}
