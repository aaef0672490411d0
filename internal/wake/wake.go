// Package wake holds the ways in which the loops of the operator and the plugin wait. Each gives up when its context ends.
package wake

import (
	"context"
	"math"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// Signal is received from by one loop. Raises that come while the loop is busy count as one.
type Signal chan struct{}

// New returns a signal that is not raised.
func New() Signal {
	return make(Signal, 1)
}

// Raise makes the next receive succeed. It never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Clear takes back a raise that has not been received. It never blocks.
func (s Signal) Clear() {
	select {
	case <-s:
	default:
	}
}

// Wait returns true once the signal is raised, or false when ctx ends.
func (s Signal) Wait(ctx context.Context) bool {
	select {
	case <-s:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Sleep returns true after the duration, or false when ctx ends.
func Sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Backoff returns the delays between retries, which double from first to last.
func Backoff(first, last time.Duration) wait.DelayFunc {
	return wait.Backoff{Duration: first, Factor: 2, Steps: math.MaxInt, Cap: last}.DelayFunc()
}

// Await returns true as soon as done does, or false when ctx ends. It is for conditions that
// hold at once or soon, and would cost more to signal on every event than to poll.
func Await(ctx context.Context, done func() bool) bool {
	const interval = 20 * time.Millisecond
	return done() || wait.PollUntilContextCancel(ctx, interval, false, func(context.Context) (bool, error) { return done(), nil }) == nil
}
