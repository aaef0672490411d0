// Package poll repeats an attempt until it succeeds. It outlasts an API server that goes away,
// as one does when its own node reboots.
package poll

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/wake"
)

const (
	interval = 500 * time.Millisecond
	// startUp is how long after an outage a refusal is retried. An API server that has just started
	// refuses requests until it has loaded its roles.
	startUp = 30 * time.Second
)

// Attempt returns what it is still waiting for, or "" when it has succeeded. It must be safe to repeat.
type Attempt func() (pending string, err error)

// Until repeats attempt, and passes show what it waits for. It fails on a Final error or a refusal by the API server,
// and with a *GaveUp when ctx ends.
func Until(ctx context.Context, show func(pending string), attempt Attempt) error {
	var last GaveUp
	var lastOutage time.Time
	for ctx.Err() == nil {
		pending, err := attempt()
		_, final := errors.AsType[finalError](err)
		switch {
		case err == nil && pending == "":
			return nil
		case final:
			return err
		case ctx.Err() != nil:
			continue
		case err == nil:
			last = GaveUp{Pending: pending}
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
			// Someone else wrote first. The next attempt reads what they wrote.
		case !refused(err):
			lastOutage = time.Now()
			last = GaveUp{Pending: "the API server does not answer: " + text.WithoutURL(err).Error(), Unsure: true}
		case time.Since(lastOutage) > startUp || !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err):
			return err
		}
		if last.Pending != "" {
			show(last.Pending)
		}
		wake.Sleep(ctx, interval)
	}
	last.Cause = context.Cause(ctx)
	return &last
}

// Do is Until for a request that waits for nothing but an answer.
func Do(ctx context.Context, show func(pending string), request func() error) error {
	return Until(ctx, show, func() (string, error) { return "", request() })
}

// refused reports whether the API server gave an answer that asking again would not change.
func refused(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && status.Status().Code < http.StatusInternalServerError && !apierrors.IsTooManyRequests(err)
}

// GaveUp says that the context ended first.
type GaveUp struct { //nolint:errname // It reads as what happened.
	// Cause is the context's.
	Cause error
	// Pending is what the wait was for at the end.
	Pending string
	// Unsure is true if the last attempt could not determine whether the wait was over.
	Unsure bool
}

func (g *GaveUp) Error() string {
	if g.Pending == "" {
		return g.Cause.Error()
	}
	return fmt.Sprintf("%v: %s", g.Cause, g.Pending)
}

func (g *GaveUp) Unwrap() error { return g.Cause }

type finalError struct{ error }

func (f finalError) Unwrap() error { return f.error }

// Final marks an error as permanent; Until would otherwise retry it like a broken connection. Final(nil) is nil.
func Final(err error) error {
	if err == nil {
		return nil
	}
	return finalError{err}
}

// ErrTimeout is the cause of a context from WithTimeout.
var ErrTimeout = errors.New("timed out")

// WithTimeout is context.WithTimeout where 0 means never. The cause names the flag that set the limit.
func WithTimeout(ctx context.Context, flag string, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w after %s %s", ErrTimeout, flag, limit))
}

// Overtime is how long a context from WithOvertime outlasts its parent.
const Overtime = 10 * time.Second

// WithOvertime returns a context for a write that should still be tried after a timeout or an interrupt.
func WithOvertime(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(Overtime, func() { cancel(context.Cause(ctx)) }) })
	return longer, func() {
		stop()
		cancel(nil)
	}
}
