package feed_test

import (
	"errors"
	"maps"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// follower is a handler that keeps the names of the objects.
type follower struct {
	*feed.Feed
	mutex sync.Mutex
	seen  map[string]bool
	lists int
	// hold, if set, blocks each Put until it is closed.
	hold chan struct{}
}

func (f *follower) locked(do func()) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	do()
}

func (f *follower) BeginList()     { f.locked(func() { f.seen = map[string]bool{} }) }
func (f *follower) EndList(string) { f.locked(func() { f.lists++ }) }
func (f *follower) Delete(object string) {
	f.locked(func() { delete(f.seen, gjson.Get(object, "metadata.name").Str) })
}

func (f *follower) Put(object string) {
	var hold chan struct{}
	if f.locked(func() { hold = f.hold }); hold != nil {
		<-hold
	}
	f.locked(func() { f.seen[gjson.Get(object, "metadata.name").Str] = true })
}

func (f *follower) names() (names []string) {
	f.locked(func() { names = slices.Sorted(maps.Keys(f.seen)) })
	return names
}

func (f *follower) listCount() (lists int) {
	f.locked(func() { lists = f.lists })
	return lists
}

type world struct {
	*apitest.Server
	*WithT
	t      *testing.T
	source *feed.Source
}

func run(t *testing.T, body func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		server := apitest.New(t)
		body(&world{Server: server, WithT: NewWithT(t), t: t, source: &feed.Source{Client: server.Client(), Timeout: 30 * time.Second, MaxSilence: 75 * time.Second}})
	})
}

func (w *world) follow(resource string) *follower { return w.followWith(resource, &follower{}) }

func (w *world) followWith(resource string, f *follower) *follower {
	f.Feed = w.source.New(feed.Collection{Resource: schema.GroupVersionResource{Group: "test", Version: "v1", Resource: resource}, Namespaced: true}, f, func() {})
	apitest.Go(w.t, f.Run)
	apitest.Pass(time.Second)
	return f
}

func (w *world) put(resource, name string) {
	w.Put(resource, "metadata: {namespace: ns, name: "+name+"}")
}

// beginRound first writes elsewhere, as the heartbeat does, so that the server's version is past every feed's.
func (w *world) beginRound(round int64) {
	w.Put("leases", "metadata: {name: heartbeat}\nspec: {renewed: '"+time.Now().String()+"'}")
	w.source.BeginRound(round)
}

func isSnapshot(request apitest.Request) bool { return request.MetadataOnly }

func TestAQuietWatchIsProvenByABookmark(t *testing.T) {
	run(t, func(w *world) {
		f := w.follow("widgets")
		w.beginRound(1)
		apitest.Pass(500 * time.Millisecond)
		w.Expect(f.Proof().Round).To(BeZero(), "silence proves nothing")
		w.Expect(w.source.Proving(1)).To(BeTrue())
		apitest.Pass(600 * time.Millisecond)
		w.Expect(f.Proof().Round).To(BeEquivalentTo(1))
		w.Expect(w.source.Proving(1)).To(BeFalse())

		apitest.Pass(time.Minute)
		w.Expect(f.Health().Since).To(BeTemporally("<", time.Now().Add(-time.Minute)), "it was live throughout")
		w.Expect(f.listCount()).To(Equal(1))
		w.Expect(w.Count(isSnapshot)).To(BeZero())
		w.Expect(w.Count(apitest.Is("widgets", "watch"))).To(Equal(3), "long, short, long")
		w.Expect(w.Count(func(r apitest.Request) bool { return r.Query.Has("fieldSelector") && r.Namespace != "" && !isExact(r) })).To(Equal(1))
	})
}

func TestRoundsThatOverlapAreEachProven(t *testing.T) {
	run(t, func(w *world) {
		f := w.follow("widgets")
		for round := range int64(20) {
			w.beginRound(round + 1)
			apitest.Pass(700 * time.Millisecond)
			w.Expect(f.Proof().Round).To(BeNumerically(">=", round-1))
		}
		apitest.Pass(2 * time.Second)
		w.Expect(f.Proof().Round).To(BeEquivalentTo(20))
	})
}

func TestALateWatchIsProvenOnlyOnceItHasDelivered(t *testing.T) {
	for name, change := range map[string]struct {
		make func(*world)
		want []string
	}{
		"addition":    {func(w *world) { w.put("widgets", "new") }, []string{"new", "old"}},
		"deletion":    {func(w *world) { w.Delete("widgets", "ns", "old") }, nil},
		"replacement": {func(w *world) { w.Delete("widgets", "ns", "old"); w.put("widgets", "new") }, []string{"new"}},
	} {
		for _, bookmarks := range []bool{true, false} {
			t.Run(name+map[bool]string{false: " with no bookmarks"}[bookmarks], func(t *testing.T) {
				run(t, func(w *world) {
					if !bookmarks {
						w.StopBookmarks()
					}
					w.put("widgets", "old")
					f := w.follow("widgets")
					w.Delay("widgets", 20*time.Second)
					change.make(w)
					w.beginRound(1)

					apitest.Pass(19 * time.Second)
					w.Expect(f.Proof()).To(Equal(feed.Proof{Overdue: true}))
					w.Expect(w.source.Proving(1)).To(BeFalse(), "a round does not wait for ever")
					apitest.Pass(2 * time.Second)
					w.Expect(f.Proof()).To(Equal(feed.Proof{Round: 1}))
					w.Expect(f.names()).To(Equal(change.want))
					w.Expect(w.Count(isSnapshot)).To(Equal(1))
				})
			})
		}
	}
}

func TestWithNoBookmarksLaterProofsGoStraightToAList(t *testing.T) {
	run(t, func(w *world) {
		w.StopBookmarks()
		w.put("widgets", "a")
		f := w.follow("widgets")
		w.beginRound(1)
		apitest.Pass(feed.ProofPatience - time.Second)
		w.Expect(f.Proof().Round).To(BeEquivalentTo(1))
		w.beginRound(2)
		apitest.Pass(0)
		w.Expect(f.Proof().Round).To(BeEquivalentTo(2))
	})
}

func TestAListIsAProofOnlyForTheRoundInWhichItBegan(t *testing.T) {
	run(t, func(w *world) {
		w.beginRound(1)
		w.put("widgets", "a")
		w.SetFault(func(request apitest.Request, serve func()) error {
			if request.Query.Has("limit") {
				serve()
				time.Sleep(5 * time.Second)
			}
			return nil
		})
		w.Delay("widgets", 8*time.Second)
		f := w.follow("widgets")
		w.put("widgets", "b")
		w.beginRound(2)
		apitest.Pass(5 * time.Second)
		w.Expect(f.Health().Live).To(BeTrue())
		w.Expect(f.Proof().Round).To(BeEquivalentTo(1))
		apitest.Pass(5 * time.Second)
		w.Expect(f.Proof().Round).To(BeEquivalentTo(2))
		w.Expect(f.names()).To(ConsistOf("a", "b"))
	})
}

func TestAnEventCountsOnlyOnceItsHandlerHasReturned(t *testing.T) {
	run(t, func(w *world) {
		f := w.follow("widgets")
		hold := make(chan struct{})
		f.locked(func() { f.hold = hold })
		w.put("widgets", "a")
		w.source.BeginRound(1)
		apitest.Pass(59 * time.Second)
		w.Expect(f.Proof().Round).To(BeZero())
		w.Expect(f.CaughtUp(time.Now())).To(BeFalse())
		w.Expect(w.source.Stuck(time.Minute)).To(BeEmpty())
		apitest.Pass(2 * time.Second)
		w.Expect(w.source.Stuck(time.Minute)).To(Equal("/apis/test/v1/widgets"))

		close(hold)
		apitest.Pass(time.Second)
		w.Expect(f.Proof().Round).To(BeEquivalentTo(1))
		w.Expect(w.source.Stuck(0)).To(BeEmpty())
	})
}

func TestAVersionThatGoesBackMakesEveryFeedListAgain(t *testing.T) {
	run(t, func(w *world) {
		widgets, gadgets := w.follow("widgets"), w.follow("gadgets")
		restore := w.Backup()
		w.put("gadgets", "lost")
		for _, name := range []string{"a", "b", "c", "d"} {
			w.put("widgets", name)
		}
		apitest.Pass(time.Second)
		restore()
		w.put("gadgets", "unheard")
		w.beginRound(1)
		apitest.Pass(time.Second)
		w.Expect(widgets.names()).To(BeEmpty())
		w.Expect(gadgets.names()).To(ConsistOf("unheard"), "its own version did not go back")
		w.Expect(gadgets.Proof().Round).To(BeEquivalentTo(1))
	})
}

func TestAnAggregatedAPIWhoseVersionGoesBackIsListedAgainAlone(t *testing.T) {
	run(t, func(w *world) {
		w.Put("apiservices", "{metadata: {name: v1.test}, spec: {service: {namespace: ns, name: extension}}}")
		widgets, gadgets := w.follow("widgets"), w.follow("gadgets")
		restore := w.Backup()
		for _, name := range []string{"a", "b", "c", "d"} {
			w.put("widgets", name)
		}
		apitest.Pass(time.Second)
		restore()
		w.beginRound(1)
		apitest.Pass(2 * time.Second)
		w.Expect(widgets.names()).To(BeEmpty())
		w.Expect(widgets.Proof().Round).To(BeEquivalentTo(1))
		w.Expect(gadgets.listCount()).To(Equal(1))
	})
}

func TestAServerThatWasUnreachableMakesEveryFeedListAgain(t *testing.T) {
	run(t, func(w *world) {
		w.follow("widgets")
		gadgets := w.follow("gadgets")
		w.Refuse(apitest.Is("widgets", "watch"), &net.OpError{Op: "dial", Err: errors.New("connection refused")})
		w.beginRound(1)
		apitest.Pass(5 * time.Second)
		w.Expect(gadgets.listCount()).To(BeNumerically(">", 1))
	})
}

func TestAThrottledWatchWaitsAndResumesWithNoList(t *testing.T) {
	run(t, func(w *world) {
		w.Refuse(apitest.Is("widgets", "watch"), apierrors.NewTooManyRequests("later", 7))
		f := w.follow("widgets")
		w.Expect(f.Health().Err).To(MatchError(apierrors.IsTooManyRequests, "429"))
		w.SetFault(nil)
		w.put("widgets", "a")
		apitest.Pass(5 * time.Second)
		w.Expect(f.names()).To(BeEmpty())
		apitest.Pass(2 * time.Second)
		w.Expect(f.names()).To(ConsistOf("a"))
		w.Expect(f.Health().Live).To(BeTrue())
		w.Expect(f.listCount()).To(Equal(1))
	})
}

func TestAProofThatCannotReadTheVersionSaysWhyAndRetries(t *testing.T) {
	run(t, func(w *world) {
		f := w.follow("widgets")
		w.Refuse(apitest.Is("widgets", "list"), apierrors.NewInternalError(errors.New("injected")))
		w.beginRound(1)
		apitest.Pass(feed.ProofPatience)
		w.Expect(f.Proof()).To(And(HaveField("Round", BeZero()), HaveField("Overdue", true), HaveField("Err", MatchError(ContainSubstring("injected")))))
		w.SetFault(nil)
		apitest.Pass(4 * time.Second)
		w.Expect(f.Proof()).To(Equal(feed.Proof{Round: 1}))
	})
}

func TestAnOpenWatchDoesNotOutliveItsPermission(t *testing.T) {
	run(t, func(w *world) {
		f := w.follow("widgets")
		w.Refuse(apitest.Is("widgets", "list"), apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("revoked")))
		w.beginRound(1)
		apitest.Pass(time.Second)
		w.Expect(f.Health()).To(And(HaveField("Live", false), HaveField("Err", MatchError(apierrors.IsForbidden, "403"))))
	})
}

func TestADistrustedFeedProvesItselfAgain(t *testing.T) {
	run(t, func(w *world) {
		f := w.follow("widgets")
		w.put("leases", "other")
		f.Distrust()
		w.Expect(f.Proof()).To(And(HaveField("Round", BeNumerically("<", 0)), HaveField("Overdue", true)))
		apitest.Pass(2 * time.Second)
		w.Expect(f.Proof()).To(Equal(feed.Proof{}))
	})
}

func TestAServerThatTakesNoFieldSelectorCanStillBeProven(t *testing.T) {
	run(t, func(w *world) {
		f := w.follow("widgets")
		w.Refuse(func(r apitest.Request) bool { return r.Query.Has("fieldSelector") }, apierrors.NewBadRequest("field label not supported"))
		w.Delay("widgets", 5*time.Second)
		w.put("widgets", "late")
		w.beginRound(1)
		apitest.Pass(4 * time.Second)
		w.Expect(f.Proof().Round).To(BeZero())
		apitest.Pass(4 * time.Second)
		w.Expect(f.Proof()).To(Equal(feed.Proof{Round: 1}))
	})
}
