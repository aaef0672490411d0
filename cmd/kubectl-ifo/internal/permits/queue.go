package permits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

const (
	// answerWithin is how long to wait for a running operator to write any permit's status, before concluding that permits are off.
	answerWithin = 30 * time.Second
	// troubleInterval is the operator's heartbeat.
	troubleInterval = 2 * time.Second
)

// The ways in which a request ends without a grant, other than by its context.
var (
	ErrOff = fmt.Errorf("no operator has answered the request in %s. Permits are off unless the operator has the component `permits`, "+
		"which sets PERMITS=true", answerWithin)
	ErrNoSuchNode = errors.New("there is no such node")
	ErrWithdrawn  = errors.New("someone else withdrew the request")
)

// Trouble says why the operator cannot answer now, as when its own node is being drained. It is "" if nothing is known to be wrong.
type Trouble func(context.Context) string

// Queue follows one holder's permits with one watch, however many are waited for.
type Queue struct {
	client *Client
	store  cache.Store

	mutex   sync.Mutex
	trouble string
	// excused is the last time at which the operator answered a request, or was known to be unable to.
	excused time.Time
}

// Follow starts to watch the holder's permits, until ctx ends.
func (c *Client) Follow(ctx context.Context, holder string, trouble Trouble) *Queue {
	q := &Queue{client: c}
	selector := permit.Selector("", holder).String()
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &Permit{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				options.FieldSelector = selector
				return c.api.List(ctx, options)
			},
			WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
				// The server must end the watch before the client's own deadline breaks it.
				options.FieldSelector, options.TimeoutSeconds = selector, new(int64(requestTimeout.Seconds()*2/3))
				return c.api.Watch(ctx, options)
			},
		},
		Handler: cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
			if !answered(before.(*Permit)) && answered(after.(*Permit)) {
				q.note("", true)
			}
		}},
	})
	q.store = store
	go informer.RunWithContext(ctx)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		if why := trouble(ctx); ctx.Err() == nil {
			q.note(why, why != "")
		}
	}, troubleInterval)
	return q
}

func (q *Queue) note(trouble string, excused bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.trouble = trouble; excused {
		q.excused = time.Now()
	}
}

func (q *Queue) operator() (trouble string, excused time.Time) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.trouble, q.excused
}

func answered(p *Permit) bool { return p.Status.Phase != "" }

// Reason returns why the permit is in its phase, as one of the reasons of its condition Granted.
func Reason(p *Permit) string {
	return schedule.Reason(p.Status)
}

// Show is told what a permit is waiting for. The reason is empty if the message is not the operator's.
type Show func(reason, message string)

// AwaitGrant returns the permit once it is granted. With an error it returns the permit as last seen.
func (q *Queue) AwaitGrant(ctx context.Context, p *Permit, show Show) (*Permit, error) {
	return q.await(ctx, p, show, func(p *Permit) (bool, error) {
		switch {
		case p == nil:
			return false, ErrWithdrawn
		case permit.Granted(p):
			return true, nil
		case Reason(p) == v1alpha1.ReasonNodeNotFound, Reason(p) == v1alpha1.ReasonNodeDeleted:
			return false, ErrNoSuchNode
		case permit.Released(p), permit.Phase(p) != v1alpha1.PermitWaiting:
			return false, ErrWithdrawn
		}
		return false, nil
	})
}

// AwaitCompletion returns the permit once it is Completed, or as last seen if it is deleted first.
func (q *Queue) AwaitCompletion(ctx context.Context, p *Permit, show Show) (*Permit, error) {
	return q.await(ctx, p, show, func(p *Permit) (bool, error) {
		return p == nil || permit.Phase(p) == v1alpha1.PermitCompleted, nil
	})
}

func (q *Queue) await(ctx context.Context, p *Permit, show Show, over func(*Permit) (bool, error)) (*Permit, error) {
	began := time.Now()
	var reason string
	err := poll.Until(ctx, func(message string) { show(reason, message) }, func() (string, error) {
		current, err := q.latest(ctx, p)
		if reason = ""; err != nil {
			return "", err
		}
		p = cmp.Or(current, p)
		if done, err := over(current); done || err != nil {
			return "", poll.Final(err)
		}
		switch trouble, excused := q.operator(); {
		case trouble != "":
			return trouble, nil
		case p.Status.ObservedGeneration == p.Generation:
			reason = Reason(p)
			return cmp.Or(p.Status.Message, string(permit.Phase(p))), nil
		case min(time.Since(began), time.Since(excused)) > answerWithin:
			return "", poll.Final(ErrOff)
		}
		return "asking the operator", nil
	})
	if gaveUp, ok := errors.AsType[*poll.GaveUp](err); ok {
		gaveUp.Unsure = reason == "" || reason == v1alpha1.ReasonCannotTell || reason == v1alpha1.ReasonInvalidPolicy
	}
	return p, err
}

// latest asks the API server only if the watch has nothing as new as p.
func (q *Queue) latest(ctx context.Context, p *Permit) (*Permit, error) {
	if item, found, _ := q.store.GetByKey(p.Name); found { // The store returns no errors.
		if watched := item.(*Permit); watched.UID == p.UID && watched.Generation >= p.Generation {
			return watched, nil
		}
	}
	return q.client.Reread(ctx, p)
}
