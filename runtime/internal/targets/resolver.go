// Package targets finds out whether and how the API server serves the resources that
// rulesets name. It calls one absent only on positive evidence: failed discovery is unknown.
package targets

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/internal/wake"
)

const (
	refreshInterval = 2 * time.Second
	// maxBackoff bounds our own back-off after a 429. A longer Retry-After is honoured.
	maxBackoff = 30 * time.Second
	// confirmers is how many absences are confirmed at once.
	confirmers = 8
)

// State is what is known of a target.
type State int

// The states. The zero value is a target that has not been looked up yet.
const (
	Pending State = iota
	Served
	// Absent means served in no version at all.
	Absent
	VersionNotServed
	NotWatchable
	// Misnamed means that no resource can have this name, or that it is another name for one that is served.
	Misnamed
	Unknown
)

// Resolution is the answer for one target.
type Resolution struct {
	State State
	// Kind and Namespaced are set if the resource is served in some version.
	Kind       string
	Namespaced bool
	// Detail says, for people, what is wrong.
	Detail string
	// Round is, for an absent target, the latest round of proof that had begun before its absence was confirmed.
	Round int64
}

// Discovery reads what the API server serves, and says whether that may differ from the last read.
type Discovery interface {
	Read(ctx context.Context) (catalog kinds.Catalog, changed bool, err error)
}

// Options say how to reach the API server.
type Options struct {
	Discovery Discovery
	Client    rest.Interface
	Timeout   time.Duration
}

// Resolver holds the resolutions of a set of targets. It is safe for concurrent use.
type Resolver struct {
	onChange func()
	due      wake.Signal

	// Only Run's goroutine uses these.
	server server
	// throttled is the last 429 error. It is returned in place of a new request until retryAt.
	throttled error
	retryAt   time.Time
	backoff   wait.Backoff

	mutex       sync.Mutex
	wanted      []schema.GroupVersionResource
	resolutions map[schema.GroupVersionResource]Resolution
	round       int64
}

// NewResolver returns a resolver that calls onChange, which must not block, when a target's state changes.
func NewResolver(options Options, onChange func()) *Resolver {
	return &Resolver{onChange: onChange, due: wake.New(), server: server{Options: options}}
}

// Resolve returns what is known of each target in turn, and makes them the ones that Run looks up. It makes no request.
func (r *Resolver) Resolve(wanted []schema.GroupVersionResource) []Resolution {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.Equal(wanted, r.wanted) {
		kept := make(map[schema.GroupVersionResource]Resolution, len(wanted))
		for _, target := range wanted {
			kept[target] = r.resolutions[target]
		}
		r.wanted, r.resolutions = slices.Clone(wanted), kept
	}
	known := make([]Resolution, len(wanted))
	for i, target := range wanted {
		if known[i] = r.resolutions[target]; known[i].State == Pending {
			r.due.Raise()
		}
	}
	return known
}

// BeginRound has every absence confirmed again.
func (r *Resolver) BeginRound(round int64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.round = max(r.round, round)
	r.due.Raise()
}

// Proving reports whether some absence has yet to be confirmed for the round.
func (r *Resolver) Proving(round int64) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, known := range r.resolutions {
		if known.State == Absent && known.Round < round {
			return true
		}
	}
	return false
}

// Run keeps the resolutions current until ctx ends. While nothing changes, that is one request with an empty reply every two seconds.
func (r *Resolver) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.due:
		case <-time.After(refreshInterval):
		}
		r.refresh(ctx)
	}
}

func (r *Resolver) refresh(parent context.Context) {
	ctx, cancel := context.WithTimeout(parent, r.server.Timeout)
	defer cancel()
	r.mutex.Lock()
	before, round := maps.Clone(r.resolutions), r.round
	r.mutex.Unlock()
	targets := slices.Collect(maps.Keys(before))

	err := r.discover(ctx, before)
	r.server.forgetAggregated(ctx, targets)
	workqueue.ParallelizeUntil(parent, confirmers, len(targets), func(i int) {
		r.store(targets[i], r.server.resolve(ctx, targets[i], before[targets[i]], round, err))
	})
}

// discover reads discovery, unless the server has asked for a pause.
func (r *Resolver) discover(ctx context.Context, before map[schema.GroupVersionResource]Resolution) error {
	if r.throttled != nil && time.Now().Before(r.retryAt) {
		return r.throttled
	}
	err := r.server.discover(ctx, before)
	if !apierrors.IsTooManyRequests(err) {
		r.throttled = nil
		return err
	}
	if r.throttled == nil {
		r.backoff = wait.Backoff{Duration: refreshInterval, Factor: 2, Steps: 5, Cap: maxBackoff}
	}
	seconds, _ := apierrors.SuggestsClientDelay(err)
	r.throttled, r.retryAt = err, time.Now().Add(max(r.backoff.Step(), time.Duration(seconds)*time.Second))
	return err
}

func (r *Resolver) store(target schema.GroupVersionResource, after Resolution) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	before, wanted := r.resolutions[target]
	// While discovery is failing, the watch on a served target still shows whether that target works.
	if !wanted || after.State == Unknown && before.State == Served {
		return
	}
	r.resolutions[target] = after
	if before.Round = after.Round; before != after {
		r.onChange()
	}
}
