package feed

import (
	"context"
	"maps"
	"path"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/runtime/internal/skim"
)

// Source is an API server, and the feeds that are reading from it. It must not be copied.
type Source struct {
	Client rest.Interface
	// Timeout bounds a request for one page, the wait for each object of an unpaged list, and the opening of a watch.
	Timeout time.Duration
	// MaxSilence is how long a watch may send nothing before it is opened again, in case something on the way has dropped it.
	MaxSilence time.Duration

	contact contact

	mutex      sync.Mutex
	running    map[*Feed]struct{}
	round      int64
	dependents []*Source
}

// Dependent returns a source for feeds that must not affect those of s. They take no part in its rounds of proof,
// and never make it list again. They do list again whenever it does.
func (s *Source) Dependent() *Source {
	dependent := &Source{Client: s.Client, Timeout: s.Timeout, MaxSilence: s.MaxSilence}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dependents = append(s.dependents, dependent)
	return dependent
}

// Do makes one request within Timeout, and returns the body of the reply.
func (s *Source) Do(ctx context.Context, request *rest.Request) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	result := request.Do(ctx)
	reply, _ := result.Raw() // Its error lacks the server's own message.
	return reply, result.Error()
}

// Collection is the set of objects that a feed follows.
type Collection struct {
	Resource   schema.GroupVersionResource
	Namespaced bool
	// Namespace is empty for all namespaces.
	Namespace string
	// Name, if set, selects one object. Such a feed takes no part in rounds of proof.
	Name string
	// Skim, if set, has the objects sent as protobuf, and delivered with only the fields that it keeps.
	Skim *skim.Reader
}

// Path returns the collection's URL path.
func (c Collection) Path() string {
	prefix := path.Join("/apis", c.Resource.Group, c.Resource.Version)
	if c.Resource.Group == "" {
		prefix = path.Join("/api", c.Resource.Version)
	}
	if c.Namespace != "" {
		prefix = path.Join(prefix, "namespaces", c.Namespace)
	}
	return path.Join(prefix, c.Resource.Resource)
}

// BeginRound makes every feed prove that it has delivered all that happened before this call. Rounds count upwards from 1.
func (s *Source) BeginRound(round int64) {
	s.mutex.Lock()
	s.round = max(s.round, round)
	s.mutex.Unlock()
	for _, feed := range s.feeds() {
		feed.cursor.require(round)
	}
}

// Round returns the latest round to begin, or 0.
func (s *Source) Round() int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.round
}

// Proving reports whether some live feed has yet to prove itself for the round, and is not Overdue.
func (s *Source) Proving(round int64) bool {
	return slices.ContainsFunc(s.feeds(), func(feed *Feed) bool {
		return feed.collection.Name == "" && feed.Health().Live && feed.Proof().Awaited(round)
	})
}

// Relist makes every feed start again from a list, because the store may have been restored from a backup.
// When it returns, no feed is live until it has listed again.
func (s *Source) Relist() {
	for _, feed := range s.feeds() {
		feed.monitor.restart()
	}
	s.mutex.Lock()
	dependents := s.dependents
	s.mutex.Unlock()
	for _, dependent := range dependents {
		dependent.Relist()
	}
}

// Stuck returns the path of a feed whose handler has been inside one call for longer than limit, or "".
func (s *Source) Stuck(limit time.Duration) string {
	for _, feed := range s.feeds() {
		if since := feed.deliveringSince.Load(); since != nil && time.Since(*since) > limit {
			return feed.collection.Path()
		}
	}
	return ""
}

func (s *Source) feeds() []*Feed {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Collect(maps.Keys(s.running))
}

func (s *Source) register(feed *Feed) (unregister func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.running == nil {
		s.running = map[*Feed]struct{}{}
	}
	s.running[feed] = struct{}{}
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		delete(s.running, feed)
	}
}
