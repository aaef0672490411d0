package live

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/wake"
)

const (
	// relistAfter is how long a watch may go without showing that it is current. A list then takes its place.
	relistAfter = 8 * time.Second
	// behindAfter is how old a copy may be before it is a doubt. It leaves time for that list.
	behindAfter = 20 * time.Second
	// retryPause follows a failure or a refusal.
	retryPause = 3 * time.Second
)

var errWentBack = &cluster.Error{Reason: gate.NotProven, Message: "the API server's resource versions went backwards, as after an etcd restore", Remedy: "Everything is being read again."}

// freshness says how far a copy can be trusted.
type freshness struct {
	resource string
	// asOf is a time such that the copy has every earlier change. After a refusal, it is the time of the refused request.
	asOf time.Time
	// listed says that the copy has been filled. It stays so through a fault, unless that is a refusal.
	listed bool
	fault  *gate.Doubt
}

// refused reports whether the resource is not served, or is forbidden to this user.
func (f freshness) refused() bool {
	return f.fault != nil && f.fault.Lasting()
}

// contents is a copy of a resource at one moment.
type contents[T metav1.Object] struct {
	freshness
	// objects are sorted by name. An object that has not changed keeps its pointer.
	objects []T
	// replaced has the versions that were changed or deleted since the last take, however briefly they lasted.
	replaced []T
	changed  bool
}

// mirror keeps a copy of a resource. Unlike an informer, it knows how old that copy may be: a quiet watch proves nothing,
// so it keeps asking the server for its current version, and waits for an event or a bookmark at or past that.
type mirror[T metav1.Object] struct {
	source cluster.Source[T]
	// slim drops what is not needed of an object.
	slim func(T) T

	mutex  sync.Mutex
	byName map[string]T
	next   contents[T]
}

func newMirror[T metav1.Object](source cluster.Source[T]) *mirror[T] {
	m := &mirror[T]{source: source, slim: func(object T) T { return object }, byName: map[string]T{}}
	m.next.resource = source.Name()
	return m
}

// take returns the contents. It is for one caller, since it resets what has changed.
func (m *mirror[T]) take() contents[T] {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.next.changed {
		m.next.objects = slices.SortedFunc(maps.Values(m.byName), func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	}
	taken := m.next
	m.next.replaced, m.next.changed = nil, false
	return taken
}

func (m *mirror[T]) run(ctx context.Context) {
	for ctx.Err() == nil {
		asked := time.Now()
		listed, err := m.source.List(ctx)
		if err == nil {
			m.reset(listed.Items, freshness{asOf: asked, listed: true})
			err = m.follow(ctx, listed.Version, asked)
		}
		if err == nil {
			continue
		}
		doubt := cluster.DoubtOf(err)
		if doubt.Lasting() {
			m.reset(nil, freshness{asOf: asked, fault: &doubt})
		} else {
			m.locked(func() { m.next.fault = &doubt })
		}
		wake.Sleep(ctx, retryPause)
	}
}

// follow applies one short watch after another, since each ends with a bookmark. It returns nil when a new list is due:
// the watches are behind, the server sends no bookmarks, or the user may list but not watch.
func (m *mirror[T]) follow(ctx context.Context, version string, asOf time.Time) error {
	var wanted string
	var asked time.Time
	confirm := func() {
		if wanted != "" && reached(version, wanted) {
			wanted, asOf = "", asked
			m.locked(func() { m.next.asOf = asOf })
		}
	}
	for {
		if wanted == "" {
			var err error
			asked = time.Now()
			if wanted, err = m.source.Version(ctx); err != nil {
				return err
			}
			if wanted != version && reached(version, wanted) {
				return errWentBack
			}
			confirm()
		}
		err := m.source.Replay(ctx, version, func(event cluster.Event[T]) {
			version = event.Object.GetResourceVersion()
			m.apply(event)
			confirm()
		})
		if err != nil && cluster.DoubtOf(err).Reason == gate.AccessDenied {
			wake.Sleep(ctx, retryPause)
			return nil
		}
		if err != nil || elapsed(asOf, time.Now()) > relistAfter {
			return err
		}
	}
}

func reached(version, wanted string) bool {
	order, err := resourceversion.CompareResourceVersion(version, wanted)
	return err == nil && order >= 0
}

func (m *mirror[T]) apply(event cluster.Event[T]) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	switch event.Type {
	case watch.Bookmark:
	case watch.Deleted:
		m.remove(event.Object.GetName())
	default:
		m.put(event.Object)
	}
}

func (m *mirror[T]) reset(objects []T, f freshness) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	gone := maps.Clone(m.byName)
	for _, object := range objects {
		m.put(object)
		delete(gone, object.GetName())
	}
	for name := range gone {
		m.remove(name)
	}
	f.resource = m.next.resource
	m.next.freshness = f
}

// put compares whole objects, because a store that was restored uses its resourceVersions again.
func (m *mirror[T]) put(object T) {
	name := object.GetName()
	if object = m.slim(object); !reflect.DeepEqual(m.byName[name], object) {
		m.remove(name)
		m.byName[name], m.next.changed = object, true
	}
}

func (m *mirror[T]) remove(name string) {
	if old, found := m.byName[name]; found {
		m.next.replaced, m.next.changed = append(m.next.replaced, old), true
		delete(m.byName, name)
	}
}

func (m *mirror[T]) locked(change func()) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	change()
}
