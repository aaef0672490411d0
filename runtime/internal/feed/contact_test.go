package feed_test

import (
	"errors"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/runtime/internal/apitest"
)

func TestEveryFeedListsAgainAfterAGapInContact(t *testing.T) {
	run(t, func(w *world) {
		config := w.Config()
		config.Wrap(w.source.WatchContact)
		client, err := rest.UnversionedRESTClientFor(config)
		w.Expect(err).NotTo(HaveOccurred())
		w.source.Client = client
		f := w.follow("widgets")
		beatAfter := func(pause time.Duration) {
			apitest.Pass(pause)
			client.Get().AbsPath("/readyz").MaxRetries(0).Do(t.Context())
		}
		for range 10 {
			beatAfter(2 * time.Second)
		}
		w.Expect(f.listCount()).To(Equal(1))

		beatAfter(6 * time.Second)
		w.Expect(f.Health().Live).To(BeFalse(), "as soon as a paused process has its first answer")
		beatAfter(2 * time.Second)
		w.Expect(f.listCount()).To(Equal(2))

		w.Refuse(func(apitest.Request) bool { return true }, apierrors.NewInternalError(errors.New("a load balancer has no backend")))
		beatAfter(2 * time.Second)
		beatAfter(2 * time.Second)
		w.SetFault(nil)
		beatAfter(2 * time.Second)
		beatAfter(2 * time.Second)
		w.Expect(f.listCount()).To(Equal(3))
	})
}

func TestADependentSourceListsAgainWithItsParentAndNeverHoldsItUp(t *testing.T) {
	run(t, func(w *world) {
		parent, dependent := w.source, w.source.Dependent()
		widgets := w.follow("widgets")
		w.source = dependent
		gadgets := w.follow("gadgets")

		w.Delay("gadgets", time.Hour)
		w.put("gadgets", "late")
		parent.BeginRound(1)
		apitest.Pass(2 * time.Second)
		w.Expect(parent.Proving(1)).To(BeFalse())

		dependent.Relist()
		apitest.Pass(time.Second)
		w.Expect([]int{widgets.listCount(), gadgets.listCount()}).To(Equal([]int{1, 2}))
		parent.Relist()
		apitest.Pass(time.Second)
		w.Expect([]int{widgets.listCount(), gadgets.listCount()}).To(Equal([]int{2, 3}))
	})
}
