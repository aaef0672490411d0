package tenants

import (
	"strings"
	"sync"
	"time"
	"unique"

	"github.com/go-logr/logr"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
)

const (
	// maxHeld bounds the records that wait in memory to be written. Beyond it, an operation is read again when its turn comes.
	maxHeld = 500
	// settleTime lets the watch on records catch up with our own writes before a difference is acted on.
	settleTime = time.Second
)

// state is what the two watches have delivered, as digests.
type state struct {
	queue workqueue.TypedDelayingInterface[types.NamespacedName]
	log   logr.Logger

	mutex sync.Mutex
	// wanted has, by name, the operations whose subject has a namespace.
	wanted map[string]wanted
	stored map[types.NamespacedName]stored
	// held is kept after its operation is deleted, so that a tenant sees how the operation ended even if it was deleted at once.
	held map[types.NamespacedName]*record
}

type wanted struct {
	namespace unique.Handle[string]
	digest    digest
	// list is the number of the last list, so that objects which a list did not include can be found at its end.
	list int
}

type stored struct {
	digest digest
	list   int
}

func newState(log logr.Logger) *state {
	return &state{
		queue:  workqueue.NewTypedDelayingQueue[types.NamespacedName](),
		log:    log,
		wanted: map[string]wanted{},
		stored: map[types.NamespacedName]stored{},
		held:   map[types.NamespacedName]*record{},
	}
}

type verb string

const (
	nothing verb = ""
	create  verb = "create"
	update  verb = "update"
	remove  verb = "delete"
)

// next returns the write that a record needs and, if it is at hand, the content. The caller takes that content over.
func (s *state) next(key types.NamespacedName) (verb, *record) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	content := s.held[key]
	delete(s.held, key)
	want, isWanted := s.wantedAt(key)
	if content != nil {
		want = content.digest()
	}
	have, exists := s.stored[key]
	switch needed := isWanted || content != nil; {
	case needed && !exists:
		return create, content
	case needed && have.digest != want:
		return update, content
	case !isWanted && exists:
		return remove, nil
	}
	return nothing, nil
}

// leftOver reports whether a record is stored that no operation accounts for.
func (s *state) leftOver(key types.NamespacedName) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, exists := s.stored[key]
	_, isWanted := s.wantedAt(key)
	return exists && !isWanted
}

// wantedAt needs the mutex held, as forget does.
func (s *state) wantedAt(key types.NamespacedName) (digest, bool) {
	want, found := s.wanted[key.Name]
	return want.digest, found && want.namespace.Value() == key.Namespace
}

func (s *state) forget(name string) {
	if want, found := s.wanted[name]; found {
		delete(s.wanted, name)
		s.queue.Add(types.NamespacedName{Namespace: want.namespace.Value(), Name: name})
	}
}

// listing counts the lists of one feed, and tells when the first has ended.
type listing struct {
	list   int
	once   sync.Once
	listed chan struct{}
}

func (l *listing) BeginList() { l.list++ }

func (l *listing) end() { l.once.Do(func() { close(l.listed) }) }

// operations takes the feed of InFlightOperations.
type operations struct {
	*state
	listing
}

func (o *operations) Put(data string) {
	content, err := recordOf(data)
	if err != nil {
		// It was edited by hand, and the operator is about to put it back.
		o.log.V(1).Info("Skipping an operation", "name", keyOf(data).Name, "error", err.Error())
		return
	}
	key, sum := content.key(), content.digest()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	before, known := o.wanted[key.Name]
	if known && before.namespace.Value() != key.Namespace {
		delete(o.held, types.NamespacedName{Namespace: before.namespace.Value(), Name: key.Name})
		o.forget(key.Name)
	}
	if key.Namespace == "" {
		return
	}
	o.wanted[key.Name] = wanted{namespace: unique.Make(key.Namespace), digest: sum, list: o.list}
	if known && before.digest == sum {
		return
	}
	if delete(o.held, key); len(o.held) < maxHeld && o.stored[key].digest != sum {
		o.held[key] = content
	}
	o.queue.Add(key)
}

func (o *operations) Delete(data string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.forget(keyOf(data).Name)
}

func (o *operations) EndList(string) {
	defer o.end()
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for name, want := range o.wanted {
		if want.list != o.list {
			o.forget(name)
		}
	}
}

// records takes the feed of NamespacedInFlightOperations.
type records struct {
	*state
	listing
}

func (r *records) Put(data string) {
	key, have := keyOf(data), stored{list: r.list}
	if content, err := recordOf(data); err == nil {
		have.digest = content.digest()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.stored[key] = have
	if want, isWanted := r.wantedAt(key); !isWanted || want != have.digest {
		r.queue.AddAfter(key, settleTime)
	}
}

func (r *records) Delete(data string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.drop(keyOf(data))
}

func (r *records) EndList(string) {
	defer r.end()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for key, have := range r.stored {
		if have.list != r.list {
			r.drop(key)
		}
	}
}

func (r *records) drop(key types.NamespacedName) {
	delete(r.stored, key)
	if _, isWanted := r.wantedAt(key); isWanted {
		r.queue.AddAfter(key, settleTime)
	}
}

// keyOf copies the names, which would otherwise keep the feed's whole buffer alive.
func keyOf(data string) types.NamespacedName {
	metadata := gjson.Get(data, "metadata")
	return types.NamespacedName{Namespace: strings.Clone(metadata.Get("namespace").Str), Name: strings.Clone(metadata.Get("name").Str)}
}
