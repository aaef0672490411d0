package maintain

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/kubectl/pkg/drain"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/permit/schedule"
	"github.com/inflightops/inflightops/internal/text"
)

const (
	// evictionRetry is the pause after a refused eviction. The drain package cannot be interrupted during it.
	evictionRetry = 2 * time.Second
	// evictionRound is how long the drain package works before the node and its pods are read again.
	// By itself it would wait for ever for the pods of a node that fails meanwhile.
	evictionRound = 15 * time.Second
)

// DrainOptions are the flags of kubectl drain.
type DrainOptions struct {
	Force, IgnoreDaemonSets, DeleteEmptyDirData, DisableEviction bool
	GracePeriodSeconds, SkipWaitForDeleteTimeoutSeconds          int
	PodSelector                                                  string
	ChunkSize                                                    int64
	// Timeout bounds one node's evictions, and the wait for what they started.
	Timeout time.Duration
}

func (j *job) drainer(ctx context.Context) *drain.Helper {
	o := j.Drain
	return &drain.Helper{
		Ctx: ctx, Client: j.Core, Out: io.Discard, ErrOut: io.Discard, EvictErrorRetryDelay: evictionRetry,
		Force: o.Force, IgnoreAllDaemonSets: o.IgnoreDaemonSets, DeleteEmptyDirData: o.DeleteEmptyDirData, DisableEviction: o.DisableEviction,
		GracePeriodSeconds: o.GracePeriodSeconds, SkipWaitForDeleteTimeoutSeconds: o.SkipWaitForDeleteTimeoutSeconds,
		PodSelector: o.PodSelector, ChunkSize: o.ChunkSize,
	}
}

func anyPod(*corev1.Pod) bool { return true }

func notOperator(pod *corev1.Pod) bool {
	return pod.Labels["app.kubernetes.io/name"] != "inflightops" || pod.Labels["app.kubernetes.io/component"] != "manager"
}

// drain empties the node. It stops if the node is uncordoned or the permit released meanwhile.
//
// The operator's own pod is evicted last: it reports when the evacuations have ended, and may have nowhere else to run.
func (j *job) drain(ctx context.Context) error {
	j.enter(Draining, "cordoned")
	ctx, cancel := poll.WithTimeout(ctx, "--drain-timeout", j.Drain.Timeout)
	defer cancel()
	ctx, lost := context.WithCancelCause(ctx)
	watched := make(chan struct{})
	defer func() {
		lost(nil)
		<-watched
	}()
	go func() {
		defer close(watched)
		lost(poll.Until(ctx, func(string) {}, func() (string, error) {
			_, err := j.stillHeld(ctx)
			return "the end of the drain", err
		}))
	}()

	err := j.empty(ctx)
	if cause := context.Cause(ctx); err != nil && cause != nil && !errors.Is(cause, poll.ErrTimeout) {
		return cause
	}
	return err
}

func (j *job) empty(ctx context.Context) error {
	if j.notes.Step != drained {
		for _, do := range []func(context.Context) error{
			func(ctx context.Context) error { return j.evict(ctx, notOperator) }, j.awaitOperations,
			func(ctx context.Context) error { return j.record(ctx, drained) },
		} {
			if err := do(ctx); err != nil {
				return err
			}
		}
	}
	if err := j.evict(ctx, anyPod); err != nil {
		return err
	}
	return j.awaitDetach(ctx)
}

// podsToEvict fails if the node has a pod that the flags do not allow to be evicted.
func (j *job) podsToEvict(ctx context.Context, wanted func(*corev1.Pod) bool) (pods []corev1.Pod, err error) {
	var objectedBefore bool
	err = poll.Until(ctx, j.waitingFor, func() (string, error) {
		list, problems := j.drainer(ctx).GetPodsForDeletion(j.name)
		switch {
		case list == nil:
			objectedBefore = false
			return "", problems[0]
		case len(problems) == 0:
			pods = slices.DeleteFunc(list.Pods(), func(pod corev1.Pod) bool { return !wanted(&pod) })
			return "", nil
		case objectedBefore && ctx.Err() == nil:
			return "", failure("cannot drain: %w", utilerrors.NewAggregate(problems))
		}
		// A DaemonSet lookup that got no answer is also reported as a pod that cannot be evicted, so only a second report counts.
		objectedBefore = true
		return "looking at the node's pods", nil
	})
	return pods, err
}

// evict returns when the wanted pods are gone. Like a refusal by a PodDisruptionBudget, any error is shown and retried:
// the drain package does not tell a webhook's refusal from an API server that is restarting.
func (j *job) evict(ctx context.Context, wanted func(*corev1.Pod) bool) error {
	var refusal atomic.Value
	refusal.Store("")
	var begun bool
	stillThere := func() string { return cmp.Or(refusal.Load().(string), "pods are still terminating") }
	err := poll.Until(ctx, j.waitingFor, func() (string, error) {
		node, err := j.existingNode(ctx)
		if err != nil {
			return "", err
		}
		pods, err := j.podsToEvict(ctx, wanted)
		if len(pods) == 0 || err != nil {
			return "", err
		}
		if !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil }) {
			refusal.Store("")
		}
		begun = true
		round, cancel := context.WithTimeout(ctx, evictionRound)
		defer cancel()
		drainer := j.drainer(round)
		drainer.ErrOut = &lines{each: func(line string) {
			refusal.Store(line)
			j.waitingFor(line)
		}}
		// No kubelet is there to confirm that a pod has gone from a node that is down.
		if schedule.Down(node, j.Now()) && drainer.SkipWaitForDeleteTimeoutSeconds == 0 {
			drainer.SkipWaitForDeleteTimeoutSeconds = 1
		}
		j.waitingFor("evicting " + text.Count(len(pods), "pod"))
		switch err := drainer.DeleteOrEvictPods(pods); {
		case err == nil:
			return "", nil
		case round.Err() != nil:
			return stillThere(), nil
		default:
			return strings.Trim(err.Error(), "[]"), nil
		}
	})
	if gaveUp, ok := errors.AsType[*poll.GaveUp](err); ok && begun && gaveUp.Pending == "" {
		gaveUp.Pending = stillThere()
	}
	return err
}
