package simnodes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Report is what a Judge found.
type Report struct {
	// Rebooted holds a node's name once for each new boot ID, in order.
	Rebooted []string
	// UnsafeDrains began on a node that held a running Job, or a replica that a workload already short of replicas
	// could not spare: one without which fewer than a majority would be ready. Going down undrained counts as a drain.
	UnsafeDrains []string
	// LostQuorum has an entry for each time that fewer than a majority of a Database's replicas were ready.
	LostQuorum []string
	// MostOut is the largest set of nodes that were out at once. A node is out from its first eviction, or from going
	// down, until it is up, Ready and schedulable. A cordon alone does not take it out.
	MostOut []string
	// Waits are those that the Judge was told of.
	Waits []JudgedWait
}

// JudgedWait is a Wait, and how much of it had a cause.
type JudgedWait struct {
	Wait
	// Causes held the node at some time during the wait.
	Causes []string
	// Idle is the longest stretch of the wait in which nothing held the node.
	Idle time.Duration
}

// Harm returns the unsafe drains and the losses of quorum.
func (r Report) Harm() []string { return slices.Concat(r.UnsafeDrains, r.LostQuorum) }

// String gives the figures, and a line for each harm and each wait.
func (r Report) String() string {
	lines := append([]string{fmt.Sprintf("%d reboots, %d unsafe drains, %d losses of quorum, at most %d nodes out at once",
		len(r.Rebooted), len(r.UnsafeDrains), len(r.LostQuorum), len(r.MostOut))}, r.Harm()...)
	for _, w := range r.Waits {
		lines = append(lines, fmt.Sprintf("%s waited %.1f s, at most %.1f s on end without a cause; causes: %q",
			w.Node, w.Ended.Sub(w.Began).Seconds(), w.Idle.Seconds(), w.Causes))
	}
	return strings.Join(lines, "\n")
}

// span is a time for which a cause held without a break.
type span struct {
	cause
	from, to time.Time
}

// replay is the state of the cluster at one point in the history.
type replay struct {
	report Report
	waits  []Wait
	now    time.Time

	nodes     map[string]*corev1.Node
	off, out  sets.Set[string]
	workloads map[string]*workload
	holding   map[*workload]map[cause]time.Time // since when
	spans     []span
}

func judge(history []change, waits []Wait, end time.Time) Report {
	r := &replay{
		waits: waits, nodes: map[string]*corev1.Node{}, off: sets.New[string](), out: sets.New[string](),
		workloads: map[string]*workload{}, holding: map[*workload]map[cause]time.Time{},
	}
	for _, c := range history {
		if c.at.After(r.now) {
			r.now = c.at
		}
		switch object := c.object.(type) {
		case *corev1.Node:
			r.nodeChanged(object, c.deleted)
		case *corev1.Pod:
			r.podChanged(object, c.deleted)
		}
	}
	r.now = end
	for w := range r.holding {
		r.setCauses(w, nil)
	}
	slices.SortFunc(r.spans, func(a, b span) int { return a.from.Compare(b.from) })
	for _, wait := range waits {
		r.judgeWait(wait)
	}
	return r.report
}

func (r *replay) nodeChanged(node *corev1.Node, deleted bool) {
	old := r.nodes[node.Name]
	r.nodes[node.Name] = node
	if old == nil {
		old = node
	}
	if before := old.Status.NodeInfo.BootID; before != "" && before != node.Status.NodeInfo.BootID {
		r.report.Rebooted = append(r.report.Rebooted, node.Name)
	}
	switch {
	case deleted || !poweredOff(node) && nodeReady(node) && !node.Spec.Unschedulable:
		r.out.Delete(node.Name)
	case poweredOff(node) || nodeReady(old) && !nodeReady(node):
		r.takeOut(node.Name)
	}
	if poweredOff(node) == r.off.Has(node.Name) {
		return
	}
	r.off = r.off.SymmetricDifference(sets.New(node.Name))
	for _, key := range slices.Sorted(maps.Keys(r.workloads)) {
		r.update(r.workloads[key])
	}
}

func (r *replay) podChanged(pod *corev1.Pod, deleted bool) {
	node := r.nodes[pod.Spec.NodeName]
	leaving := hasCondition(pod, corev1.DisruptionTarget, "EvictionByEvictionAPI") && !finished(pod)
	// The eviction gate lets the operator's own pod go before the node's turn, so that is not yet a drain.
	if leaving && node != nil && node.Spec.Unschedulable && pod.Labels["app.kubernetes.io/name"] != "inflightops" {
		r.takeOut(node.Name)
	}

	kind, name := ownerKind(pod), pod.Labels[appLabel]
	if kind == "Job" {
		name = pod.Name
	} else if name == "" {
		return
	}
	key := pod.Namespace + "/" + kind + "/" + name
	w := r.workloads[key]
	if w == nil {
		w = &workload{name: name, kind: kind, wanted: wantedReplicas(pod), pods: map[types.UID]*corev1.Pod{}}
		r.workloads[key] = w
	}
	w.pods[pod.UID] = pod
	if deleted {
		delete(w.pods, pod.UID)
	}
	r.update(w)
}

func (r *replay) update(w *workload) {
	if w.update(r.off) {
		r.report.LostQuorum = append(r.report.LostQuorum, fmt.Sprintf("%s lost its quorum with %v out", w.name, sets.List(r.out)))
	}
	r.setCauses(w, w.causes(r.off))
}

func (r *replay) setCauses(w *workload, causes []cause) {
	before, after := r.holding[w], map[cause]time.Time{}
	for _, c := range causes {
		after[c] = r.now
	}
	for c, since := range before {
		if _, still := after[c]; still {
			after[c] = since
		} else {
			r.spans = append(r.spans, span{cause: c, from: since, to: r.now})
		}
	}
	r.holding[w] = after
}

// takeOut marks the start of a node's drain, and judges it unless it follows a wait, which judgeWait covers.
func (r *replay) takeOut(node string) {
	if r.out.Has(node) {
		return
	}
	if r.out.Insert(node); r.out.Len() > len(r.report.MostOut) {
		r.report.MostOut = sets.List(r.out)
	}
	if i := slices.IndexFunc(r.waits, func(w Wait) bool { return w.Node == node && !w.Ended.After(r.now) }); i >= 0 {
		r.waits = slices.Delete(slices.Clone(r.waits), i, i+1)
		return
	}
	harmful := sets.New[string]()
	for _, causes := range r.holding {
		for c := range causes {
			if c.node == node && c.harmful {
				harmful.Insert(c.what)
			}
		}
	}
	r.unsafeDrain(node, harmful)
}

// judgeWait takes the drain to begin at the answer, so that work which ends before the first eviction excuses nothing.
func (r *replay) judgeWait(wait Wait) {
	judged, free := JudgedWait{Wait: wait}, wait.Began
	causes, harmful := sets.New[string](), sets.New[string]()
	for _, s := range r.spans {
		if s.node != wait.Node || s.to.Before(wait.Began) || s.from.After(wait.Ended) {
			continue
		}
		causes.Insert(s.what)
		if s.harmful && s.from.Before(wait.LastCheck) && s.to.After(wait.Ended) {
			harmful.Insert(s.what)
		}
		judged.Idle = max(judged.Idle, s.from.Sub(free))
		if s.to.After(free) {
			free = s.to
		}
	}
	judged.Idle, judged.Causes = max(judged.Idle, wait.Ended.Sub(free)), sets.List(causes)
	r.report.Waits = append(r.report.Waits, judged)
	r.unsafeDrain(wait.Node, harmful)
}

func (r *replay) unsafeDrain(node string, harmful sets.Set[string]) {
	if harmful.Len() > 0 {
		r.report.UnsafeDrains = append(r.report.UnsafeDrains, node+" was drained while it held "+strings.Join(sets.List(harmful), ", and "))
	}
}
