package permits

import (
	"context"
	"maps"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/kubectl/pkg/util/podutils"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

const (
	parallelReads = 8
	// restFactor sets how long facts are cached, as a multiple of the time that they took to read.
	// It keeps the polling of a large cluster a small part of the load.
	restFactor = 10
	// maxFactAge bounds that, since one slow read must not hold up the queue for long.
	maxFactAge = 10 * time.Second
)

// recentFacts are facts with their age and cost.
type recentFacts struct {
	schedule.Facts
	since time.Time
	cost  time.Duration
}

func (r recentFacts) expired() bool {
	return time.Since(r.since) >= min(max(pollInterval, restFactor*r.cost), maxFactAge)
}

// decide asks the scheduler for a plan, and reads whatever facts it turns out to need.
func (c *Controller) decide(ctx context.Context, input schedule.Input) schedule.Plan {
	if c.recent.expired() {
		c.recent = recentFacts{Facts: schedule.NewFacts(), since: time.Now()}
	}
	input.Facts = c.recent.Facts
	for {
		plan := schedule.Decide(input)
		if plan.Missing.Empty() {
			plan.Taints = slices.DeleteFunc(plan.Taints, func(taint schedule.Taint) bool { return c.failedTaints[taint.Node.Name].lasts() })
			return plan
		}
		began := time.Now()
		readAll(ctx, input.Facts.Pods, plan.Missing.Pods, c.readPods)
		readAll(ctx, input.Facts.Leases, plan.Missing.Leases, c.readLease)
		readAll(ctx, input.Facts.DaemonPodsDue, plan.Missing.DaemonPodsDue, c.readDaemonPodDue)
		maps.Copy(input.Facts.Verdicts, c.readVerdicts(ctx, input, plan.Missing.Verdicts))
		c.recent.cost += time.Since(began)
	}
}

// readAll adds a fact for every key, even if ctx has ended.
func readAll[T any](ctx context.Context, facts map[string]schedule.Fact[T], missing sets.Set[string], read func(context.Context, string) (T, error)) {
	keys := missing.UnsortedList()
	results := make([]schedule.Fact[T], len(keys))
	workqueue.ParallelizeUntil(context.WithoutCancel(ctx), parallelReads, len(keys), func(i int) {
		if value, err := read(ctx, keys[i]); err != nil {
			results[i].Err = err
		} else {
			results[i].Value = value
		}
	})
	for i, key := range keys {
		facts[key] = results[i]
	}
}

func (c *Controller) readPods(ctx context.Context, node string) (schedule.Pods, error) {
	// The list has no limit, or a server that pages from etcd would go through every pod of the cluster.
	var pods corev1.PodList
	err := c.live.List(ctx, &pods, client.MatchingFieldsSelector{Selector: fields.OneTermEqualSelector("spec.nodeName", node)})
	summary := schedule.Pods{DaemonSets: map[string]bool{}}
	for i := range pods.Items {
		pod := &pods.Items[i]
		summary.Evictable = summary.Evictable || permit.Evictable(pod)
		if name := permit.DaemonSetOf(pod); name != "" {
			key := pod.Namespace + "/" + name
			summary.DaemonSets[key] = summary.DaemonSets[key] || podReady(pod)
		}
	}
	return summary, err
}

func podReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && podutils.IsPodReady(pod)
}

func (c *Controller) readLease(ctx context.Context, node string) (string, error) {
	var lease coordinationv1.Lease
	err := c.live.Get(ctx, client.ObjectKey{Namespace: corev1.NamespaceNodeLease, Name: node}, &lease)
	if lease.Spec.RenewTime == nil {
		return "", client.IgnoreNotFound(err)
	}
	return lease.Spec.RenewTime.UTC().Format(time.RFC3339Nano), nil
}
