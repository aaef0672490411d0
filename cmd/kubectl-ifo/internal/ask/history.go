package ask

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

// mirror holds the objects of one resource as a watch has left them.
type mirror[T metav1.Object] struct {
	byUID   map[types.UID]T
	version string
	// bookmarked is true once a bookmark has advanced version. Not every server sends bookmarks that do.
	bookmarked bool
}

func mirrorOf[T metav1.Object](objects []T, version string) *mirror[T] {
	m := &mirror[T]{byUID: map[types.UID]T{}, version: version}
	for _, object := range objects {
		m.byUID[object.GetUID()] = object
	}
	return m
}

func (m *mirror[T]) apply(event cluster.Event[T]) {
	version := event.Object.GetResourceVersion()
	switch event.Type {
	case watch.Bookmark:
		if m.reached(version) {
			return
		}
		m.bookmarked = true
	case watch.Deleted:
		delete(m.byUID, event.Object.GetUID())
	default:
		m.byUID[event.Object.GetUID()] = event.Object
	}
	m.version = version
}

func (m *mirror[T]) objects() []T {
	return slices.Collect(maps.Values(m.byUID))
}

func (m *mirror[T]) reached(version string) bool {
	order, err := resourceversion.CompareResourceVersion(m.version, version)
	return err == nil && order >= 0
}

// past reports whether the mirror is ahead of a list that was read later, as after a restore from a backup.
func (m *mirror[T]) past(version string) bool {
	return m.version != version && m.reached(version)
}

// replay applies one short watch to the mirror, and calls inspect after each change. It stops early on reaching version.
func (m *mirror[T]) replay(ctx context.Context, version string, open func(context.Context, string, func(cluster.Event[T])) error, inspect func(T)) error {
	if m.reached(version) {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err := open(ctx, m.version, func(event cluster.Event[T]) {
		if m.apply(event); event.Type != watch.Bookmark {
			inspect(event.Object)
		}
		if m.reached(version) {
			stop()
		}
	})
	if m.reached(version) {
		return nil
	}
	return err
}

// sameVersions reports whether both hold the same versions of the same objects.
func sameVersions[T metav1.Object](a, b []T) bool {
	return maps.EqualFunc(mirrorOf(a, "").byUID, mirrorOf(b, "").byUID, func(x, y T) bool { return x.GetResourceVersion() == y.GetResourceVersion() })
}

// history is what a wait's watches have delivered.
type history struct {
	operations *mirror[*v1alpha1.InFlightOperation]
	ruleSets   *mirror[*v1alpha1.OperationRuleSet]
}

func historyFrom(r reading) history {
	return history{mirrorOf(r.evidence.Operations, r.operationsVersion), mirrorOf(r.evidence.RuleSets, r.ruleSetsVersion)}
}

var errWatchBehind = &cluster.Error{Reason: gate.NotProven, Message: "the API server's watches are behind its lists, so a brief operation may have gone unseen",
	Remedy: "Try again, or use another API server."}

// catchUp advances a history from the reading `from` to the reading `to`.
// It returns what interrupted the quiet period in between, if anything, or an error if it cannot show that no event was missed.
func (a *Asker) catchUp(ctx context.Context, h history, from, to reading) (disturbance string, err error) {
	if h.operations.past(to.operationsVersion) || h.ruleSets.past(to.ruleSetsVersion) {
		return "the API server's resource versions went backwards, as after an etcd restore", nil
	}
	// One stray bookmark long ago does not show that the server sends them when they are needed.
	h.operations.bookmarked, h.ruleSets.bookmarked = false, false
	blocks := gate.Blocks(a.question, to.evidence)
	for attempt := range maxAttempts {
		var (
			replays      sync.WaitGroup
			ruleSetsErr  error
			rulesChanged bool
		)
		replays.Go(func() {
			ruleSetsErr = h.ruleSets.replay(ctx, to.ruleSetsVersion, a.client.ReplayRuleSets, func(*v1alpha1.OperationRuleSet) {
				rulesChanged = rulesChanged || !a.sameRules(from, h.ruleSets.objects())
			})
		})
		err = h.operations.replay(ctx, to.operationsVersion, a.client.ReplayOperations, func(op *v1alpha1.InFlightOperation) {
			if op.Active() && blocks(op) {
				disturbance = op.Spec.Operation + " was in flight meanwhile"
			}
		})
		replays.Wait()
		if rulesChanged {
			return becauseRulesChanged, nil
		}
		// Bookmarks are best effort, so one span without any does not show that there are none.
		if err = cmp.Or(err, ruleSetsErr); disturbance != "" || err != nil || h.covers(to, attempt > 0) {
			return disturbance, err
		}
	}
	return "", errWatchBehind
}

// covers reports whether the history has every change up to the reading.
//
// An event or a bookmark at or past the list's version proves that. Some servers send no such bookmark, as on etcd 3.4. The fallback
// is that fresh watches, open for their whole span, left the same objects as the list. A watch cache that is late can look
// the same, so the fallback is refused once the server has sent a bookmark on either resource.
func (h history) covers(r reading, mayFallBack bool) bool {
	fallBack := mayFallBack && !h.operations.bookmarked && !h.ruleSets.bookmarked
	active := slices.DeleteFunc(h.operations.objects(), func(op *v1alpha1.InFlightOperation) bool { return !op.Active() })
	return (h.operations.reached(r.operationsVersion) || fallBack && sameVersions(active, r.evidence.Operations)) &&
		(h.ruleSets.reached(r.ruleSetsVersion) || fallBack && sameVersions(h.ruleSets.objects(), r.evidence.RuleSets))
}

// sameRules reports whether the rulesets that the question depends on, and their health, are the same as in r.
func (a *Asker) sameRules(r reading, ruleSets []*v1alpha1.OperationRuleSet) bool {
	later := r.evidence
	later.RuleSets = ruleSets
	return gate.SameRules(a.question, r.evidence, later)
}
