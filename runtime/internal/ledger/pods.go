package ledger

import (
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// SetPodsKnown says whether the ledger's set of pods is complete.
// While it is not, the nodes of operations that need pods are unknown.
func (l *Ledger) SetPodsKnown(known bool) {
	l.track(func() []lifecycle.Record {
		l.pods.SetKnown("", known)
		return l.tracker.SetPods(l.pods)
	})
}

// ReplacePods takes the result of a list.
func (l *Ledger) ReplacePods(listed []*placement.Pod) {
	l.track(func() []lifecycle.Record {
		l.pods.Replace("", listed)
		return l.tracker.SetPods(l.pods)
	})
}

// PutPod takes a pod that was added or changed.
func (l *Ledger) PutPod(pod *placement.Pod) {
	l.track(func() []lifecycle.Record { return l.tracker.PodChanged(l.pods.Put(pod)) })
}

// DeletePod takes a pod that is gone.
func (l *Ledger) DeletePod(namespace, name string) {
	l.track(func() []lifecycle.Record { return l.tracker.PodChanged(l.pods.Delete(namespace, name)) })
}
