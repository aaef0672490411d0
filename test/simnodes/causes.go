package simnodes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// cause is a real reason not to drain a node.
type cause struct {
	node, what string
	// harmful is set if a drain would lose work or replicas. Other causes only excuse a wait.
	harmful bool
}

// workload is what the Judge knows of a Deployment, a Database, a DaemonSet or a Job.
type workload struct {
	name, kind string
	wanted     int
	pods       map[types.UID]*corev1.Pod
	// settled is unset from the first sight of a workload, or of a second revision, until all its pods are ready and alike.
	settled bool
	// quorate is set once all replicas have been ready, and unset when fewer than a majority are.
	quorate bool
}

func (w *workload) majority() int { return w.wanted/2 + 1 }

// readyPods counts the pods that are ready on each node. Those of a node that is off are not, whatever their status says.
func (w *workload) readyPods(off sets.Set[string]) (byNode map[string]int, total int) {
	byNode = map[string]int{}
	for _, pod := range w.pods {
		if podReady(pod) && !off.Has(pod.Spec.NodeName) {
			byNode[pod.Spec.NodeName]++
			total++
		}
	}
	return byNode, total
}

// update takes in a change to the pods or to the nodes that are off, and reports whether it cost a database its quorum.
func (w *workload) update(off sets.Set[string]) (lostQuorum bool) {
	revisions, live := sets.New[string](), 0
	for _, pod := range w.pods {
		if pod.DeletionTimestamp == nil && !finished(pod) {
			revisions.Insert(revision(pod))
			live++
		}
	}
	_, ready := w.readyPods(off)
	whole := ready >= max(w.wanted, live, 1)
	w.settled = revisions.Len() <= 1 && (w.settled || whole)
	lostQuorum = w.kind == "StatefulSet" && w.quorate && ready < w.majority()
	w.quorate = whole || w.quorate && !lostQuorum
	return lostQuorum
}

func (w *workload) causes(off sets.Set[string]) []cause {
	var causes []cause
	for _, pod := range w.pods {
		node := pod.Spec.NodeName
		switch {
		case node == "" || finished(pod) || stuck(pod):
		case w.kind == "Job" && containerRunning(pod) && !off.Has(node):
			causes = append(causes, cause{node: node, what: "the running Job pod " + pod.Name, harmful: true})
		case w.kind == "Job":
			causes = append(causes, cause{node: node, what: "the starting Job pod " + pod.Name})
		case !w.settled:
			causes = append(causes, cause{node: node, what: "the rollout of " + w.name})
		}
	}
	byNode, ready := w.readyPods(off)
	for node, here := range byNode {
		if ready < w.wanted && ready-here < w.majority() {
			causes = append(causes, cause{node: node, what: "a replica that " + w.name + " cannot spare", harmful: true})
		}
	}
	return causes
}

func stuck(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Waiting != nil })
}
