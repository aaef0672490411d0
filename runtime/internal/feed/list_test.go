package feed_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

const (
	// pagedWidgets fill three pages.
	pagedWidgets = 1000
	// manyWidgets are too many for pages.
	manyWidgets = 1100
)

func (w *world) putWidgets(count int) {
	for i := range count {
		w.put("widgets", fmt.Sprint("w", i))
	}
}

func isLaterPage(request apitest.Request) bool { return request.Query.Has("continue") }

func isUnpaged(request apitest.Request) bool {
	return request.Query.Get("resourceVersionMatch") == "NotOlderThan"
}

func TestAListReadsOnePageAheadOfItsHandlerAndNoMore(t *testing.T) {
	run(t, func(w *world) {
		w.putWidgets(pagedWidgets)
		f := w.followWith("widgets", &follower{hold: make(chan struct{})})
		pagesRead := w.Count(func(r apitest.Request) bool { return r.Query.Has("limit") })
		close(f.hold)
		w.Expect(pagesRead).To(Equal(2))

		apitest.Pass(time.Second)
		w.Expect(f.names()).To(HaveLen(pagedWidgets))
		w.Expect(f.listCount()).To(Equal(1))
	})
}

func TestAListWithAFailedPageNeverEnds(t *testing.T) {
	run(t, func(w *world) {
		w.putWidgets(pagedWidgets)
		w.Refuse(isLaterPage, apierrors.NewInternalError(errors.New("down")))
		f := w.follow("widgets")
		w.beginRound(1)
		apitest.Pass(time.Minute)
		w.Expect(f.names()).NotTo(BeEmpty())
		w.Expect(f.listCount()).To(BeZero())
		w.Expect(f.Proof().Round).To(BeNumerically("<", 0))
	})
}

func TestALargeCollectionIsListedWithOneRequestAfterItsFirstPage(t *testing.T) {
	run(t, func(w *world) {
		w.putWidgets(manyWidgets)
		w.source.BeginRound(1)
		f := w.follow("widgets")
		w.Expect(f.names()).To(HaveLen(manyWidgets))
		w.Expect(f.Proof().Round).To(BeEquivalentTo(1))
		w.Expect(w.Count(isUnpaged)).To(Equal(1))
		w.Expect(w.Count(isLaterPage)).To(BeZero())

		// With no bookmarks, a proof needs the list's version and its count.
		w.StopBookmarks()
		w.Delete("widgets", "ns", "w0")
		w.beginRound(2)
		apitest.Pass(feed.ProofPatience)
		w.Expect(f.Proof().Round).To(BeEquivalentTo(2))
		w.Expect(f.names()).To(HaveLen(manyWidgets - 1))
		w.Expect(f.listCount()).To(Equal(1))
	})
}

func TestAnUnpagedListThatCannotBeBelievedGivesWayToPages(t *testing.T) {
	runWithMany := func(name string, body func(*world)) {
		t.Run(name, func(t *testing.T) {
			run(t, func(w *world) { w.putWidgets(manyWidgets); body(w) })
		})
	}
	runWithMany("refused", func(w *world) {
		w.expectPagesAfter(func(func()) error { return apierrors.NewTimeoutError("Too large resource version", 1) })
	})
	runWithMany("too slow", func(w *world) {
		w.expectPagesAfter(func(func()) error { time.Sleep(31 * time.Second); return nil })
	})
	runWithMany("stalls the server", func(w *world) {
		w.expectPagesAfter(func(func()) error { w.source.Relist(); return nil })
	})
	runWithMany("older than the first page", func(w *world) {
		goBack := w.Backup()
		w.Put("widgets", "{metadata: {namespace: ns, name: w0}, spec: {changed: true}}")
		goOn := w.Backup()
		w.expectPagesAfter(func(serve func()) error {
			goBack()
			serve()
			goOn()
			return nil
		})
	})
	runWithMany("from before a restore", func(w *world) {
		restore := w.Backup()
		w.expectPagesAfter(func(serve func()) error {
			w.Delete("widgets", "ns", "w0")
			serve()
			restore()
			return nil
		})
	})
}

func TestABusyServerDoesNotEndUnpagedListsForGood(t *testing.T) {
	busy := apierrors.NewTooManyRequests("storage is (re)initializing", 1)
	t.Run("the list is refused", func(t *testing.T) {
		run(t, func(w *world) {
			w.putWidgets(manyWidgets)
			w.Refuse(isUnpaged, busy)
			f := w.follow("widgets")
			w.Expect(f.names()).To(HaveLen(manyWidgets))
			w.Expect(f.listCount()).To(Equal(1))
			pages := w.Count(isLaterPage)

			w.SetFault(nil)
			w.source.Relist()
			apitest.Pass(time.Second)
			w.Expect(f.listCount()).To(Equal(2))
			w.Expect(w.Count(isLaterPage)).To(Equal(pages))
		})
	})
	t.Run("its confirmation is refused", func(t *testing.T) {
		run(t, func(w *world) {
			w.putWidgets(manyWidgets)
			w.Refuse(func(r apitest.Request) bool { return isExact(r) && w.Count(isExact) == 2 }, busy)
			f := w.follow("widgets")
			apitest.Pass(2 * time.Second)
			w.Expect(f.listCount()).To(Equal(1))
			w.Expect(w.Count(isUnpaged)).To(Equal(1), "only the confirmation is tried again")
			w.Expect(w.Count(isLaterPage)).To(BeZero())
		})
	})
	t.Run("its confirmation is refused for long", func(t *testing.T) {
		run(t, func(w *world) {
			w.putWidgets(manyWidgets)
			w.Refuse(func(r apitest.Request) bool { return isExact(r) && w.Count(isExact) > 1 }, busy)
			f := w.follow("widgets")
			apitest.Pass(time.Minute)
			w.Expect(f.listCount()).To(BeZero())
			w.Expect(f.Health().Err).To(MatchError(apierrors.IsTooManyRequests, "429"))

			w.SetFault(nil)
			apitest.Pass(5 * time.Second)
			w.Expect(f.listCount()).To(Equal(1))
			w.Expect(w.Count(isLaterPage)).To(BeZero())
		})
	})
}

// expectPagesAfter follows widgets, with a fault in every unpaged list.
func (w *world) expectPagesAfter(fault func(serve func()) error) {
	w.SetFault(func(request apitest.Request, serve func()) error {
		if isUnpaged(request) {
			return fault(serve)
		}
		return nil
	})
	f := w.follow("widgets")
	w.Expect(f.Health().Err).NotTo(HaveOccurred())
	apitest.Pass(2 * time.Minute)
	w.Expect(f.Health().Live).To(BeTrue())
	w.Expect(f.names()).To(HaveLen(manyWidgets))
	w.Expect(f.listCount()).To(Equal(1))
	w.Expect(w.Count(isLaterPage)).NotTo(BeZero())

	w.source.Relist()
	apitest.Pass(time.Second)
	w.Expect(f.listCount()).To(Equal(2))
	w.Expect(w.Count(isUnpaged)).To(Equal(1), "it is not tried again")
}
