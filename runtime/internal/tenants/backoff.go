package tenants

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/internal/wake"
)

const (
	firstPause = time.Second
	lastPause  = time.Minute
)

// keepTrying repeats try until it succeeds, and logs each failure. It returns false if ctx ends first.
func keepTrying(ctx context.Context, log logr.Logger, message string, try func(context.Context) error) bool {
	return wake.Backoff(firstPause, lastPause).Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		err := try(ctx)
		if err != nil && ctx.Err() == nil {
			log.Error(err, message)
		}
		return err == nil, nil
	}) == nil
}

// attempt is one kind of write in one namespace. A quota that refuses new records must not hold up changes to the others.
type attempt struct {
	namespace string
	verb      verb
}

// backoff pauses all attempts of a kind after one has failed, so that a namespace with
// a thousand operations costs no more refused requests than a namespace with one.
type backoff struct {
	clock clock.PassiveClock

	mutex  sync.Mutex
	paused map[attempt]pause
}

type pause struct {
	length time.Duration
	until  time.Time
}

func newBackoff(clock clock.PassiveClock) *backoff {
	return &backoff{clock: clock, paused: map[attempt]pause{}}
}

// remaining returns how long the attempt must still wait.
func (b *backoff) remaining(a attempt) time.Duration {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return max(b.paused[a].until.Sub(b.clock.Now()), 0)
}

// failed starts a pause twice as long as the last, unless one is running, and returns its length.
func (b *backoff) failed(a attempt) time.Duration {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	now := b.clock.Now()
	for other, p := range b.paused {
		if now.Sub(p.until) > 2*lastPause { // Nothing is left to write there, as in a namespace that is gone.
			delete(b.paused, other)
		}
	}
	p := b.paused[a]
	if !now.Before(p.until) {
		p.length = min(max(2*p.length, firstPause), lastPause)
		p.until = now.Add(p.length)
		b.paused[a] = p
	}
	return p.length
}

func (b *backoff) succeeded(a attempt) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delete(b.paused, a)
}
