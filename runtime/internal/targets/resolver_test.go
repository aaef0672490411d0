package targets_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/targets"
)

var (
	widgets = schema.GroupVersionResource{Group: "test", Version: "v1", Resource: "widgets"}
	things  = schema.GroupVersionResource{Group: "other", Version: "v1", Resource: "things"}

	isDefinitionRead = apitest.Is("customresourcedefinitions", "get")
)

// world is a resolver on a server that serves widgets, and not things.
type world struct {
	*apitest.Server
	*WithT
	*targets.Resolver
	reads, changes atomic.Int64

	mutex sync.Mutex
	err   error
}

func (w *world) Read(context.Context) (kinds.Catalog, bool, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return apitest.Catalog(), w.reads.Add(1) == 1, w.err
}

func (w *world) failDiscovery(err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.err = err
}

func (w *world) of(target schema.GroupVersionResource) targets.Resolution {
	wanted := []schema.GroupVersionResource{widgets, things}
	return w.Resolve(wanted)[slices.Index(wanted, target)]
}

func run(t *testing.T, prepare, body func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{Server: apitest.New(t), WithT: NewWithT(t)}
		w.Resolver = targets.NewResolver(targets.Options{Discovery: w, Client: w.Client(), Timeout: 30 * time.Second}, func() { w.changes.Add(1) })
		prepare(w)
		w.Expect(w.of(things).State).To(Equal(targets.Pending))
		apitest.Go(t, w.Run)
		apitest.Pass(time.Second)
		w.Expect(w.of(widgets)).To(Equal(targets.Resolution{State: targets.Served, Kind: "Widget", Namespaced: true}))
		body(w)
	})
}

func healthy(*world) {}

func TestAnAbsenceIsConfirmedOnceInEachRound(t *testing.T) {
	run(t, healthy, func(w *world) {
		apitest.Pass(time.Minute)
		w.Expect(w.Count(isDefinitionRead)).To(Equal(1))
		w.Expect(w.Proving(1)).To(BeTrue())
		w.BeginRound(1)
		apitest.Pass(0)
		w.Expect(w.of(things)).To(Equal(targets.Resolution{State: targets.Absent, Round: 1}))
		w.Expect(w.Proving(1)).To(BeFalse())
		w.Expect(w.changes.Load()).To(BeEquivalentTo(2), "one for each target")

		// This server's discovery has yet to show a CRD that was created through another.
		w.Put("customresourcedefinitions", "metadata: {name: things.other}\nspec: {versions: [{served: false}, {served: true}]}")
		w.BeginRound(2)
		apitest.Pass(0)
		w.Expect(w.of(things)).To(And(HaveField("State", targets.Unknown), HaveField("Detail", ContainSubstring("CRD things.other exists"))))
	})
}

func TestNothingIsAbsentOnAServerThatIsNotReady(t *testing.T) {
	run(t, func(w *world) { w.Refuse(apitest.Is("readyz", "get"), apierrors.NewServiceUnavailable("starting")) }, func(w *world) {
		w.Expect(w.of(things).State).To(Equal(targets.Unknown))
		w.SetFault(nil)
		apitest.Pass(2 * time.Second)
		w.Expect(w.of(things).State).To(Equal(targets.Absent))
	})
}

func TestFailedDiscoveryLeavesOnlyServedTargetsKnown(t *testing.T) {
	run(t, healthy, func(w *world) {
		w.failDiscovery(errors.New("down"))
		apitest.Pass(2 * time.Second)
		w.Expect(w.of(things).State).To(Equal(targets.Unknown))
		w.Expect(w.of(widgets).State).To(Equal(targets.Served))
	})
}

func TestThrottledDiscoveryBacksOffAndKeepsWhatIsProven(t *testing.T) {
	for retryAfter, wantReads := range map[int]int64{0: 6, 45: 2} {
		run(t, healthy, func(w *world) {
			w.failDiscovery(apierrors.NewTooManyRequests("later", retryAfter))
			w.reads.Store(1)
			changes := w.changes.Load()
			for round := range int64(80) {
				apitest.Pass(time.Second)
				w.BeginRound(round + 1)
			}
			apitest.Pass(0)
			w.Expect(w.reads.Load() - 1).To(Equal(wantReads))
			w.Expect(w.of(things)).To(Equal(targets.Resolution{State: targets.Absent, Round: 80}))
			w.Expect(w.changes.Load()).To(Equal(changes))

			w.Put("apiservices", "metadata: {name: v1.other}\nspec: {service: {name: other}}")
			w.BeginRound(81)
			apitest.Pass(0)
			w.Expect(w.of(things).State).To(Equal(targets.Unknown))
		})
	}
}

func TestAnAbsenceThatCannotBeConfirmedFallsBehind(t *testing.T) {
	run(t, healthy, func(w *world) {
		w.Refuse(isDefinitionRead, apierrors.NewTooManyRequests("later", 1))
		w.BeginRound(1)
		apitest.Pass(time.Minute)
		w.Expect(w.of(things)).To(Equal(targets.Resolution{State: targets.Absent}))
		w.Expect(w.Proving(1)).To(BeTrue())
	})
}

func TestAnAggregatedAPIThatDiscoveryHasYetToShowIsNotAbsent(t *testing.T) {
	run(t, healthy, func(w *world) {
		w.Put("apiservices", "metadata: {name: v1.other}\nspec: {service: {name: backend}}")
		w.BeginRound(1)
		apitest.Pass(0)
		w.Expect(w.of(things)).To(And(HaveField("State", targets.Unknown), HaveField("Detail", ContainSubstring("APIService v1.other exists"))))
	})
}

func TestAnAPIServiceIsReadOnceForAllItsTargetsAndNotIfDiscoveryShowsIt(t *testing.T) {
	run(t, healthy, func(w *world) {
		w.Put("apiservices", "metadata: {name: v1.test}\nspec: {service: {name: backend}}")
		wanted := []schema.GroupVersionResource{things, things.GroupVersion().WithResource("items"), widgets.GroupVersion().WithResource("items")}
		w.Resolve(wanted)
		apitest.Pass(0)
		reads := w.Count(apitest.Is("apiservices", "get"))
		w.BeginRound(1)
		apitest.Pass(0)
		w.Expect(w.Resolve(wanted)).To(HaveEach(targets.Resolution{State: targets.Absent, Round: 1}))
		w.Expect(w.Count(apitest.Is("apiservices", "get"))).To(Equal(reads + 1))
	})
}
