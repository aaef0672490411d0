// Package pods watches every pod, and passes on the few fields of each that placement needs.
package pods

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/skim"
)

// Ledger takes the pods.
type Ledger interface {
	ReplacePods(listed []*placement.Pod)
	PutPod(pod *placement.Pod)
	DeletePod(namespace, name string)
}

// New returns a feed of all pods into the ledger. onChange, which must not block, is called when its health changes.
func New(source *feed.Source, ledger Ledger, onChange func()) *feed.Feed {
	all := feed.Collection{Resource: corev1.SchemeGroupVersion.WithResource("pods"), Namespaced: true, Skim: skim.NewReader(&corev1.Pod{}, placement.PodFields()...)}
	return source.New(all, &handler{ledger: ledger}, onChange)
}

type handler struct {
	ledger Ledger
	// listed is not nil during a list. The ledger gets the whole list at once, so that no operation's nodes come from only
	// some of its pods.
	listed []*placement.Pod
}

func (h *handler) BeginList() {
	h.listed = []*placement.Pod{}
}

func (h *handler) EndList(string) {
	h.ledger.ReplacePods(h.listed)
	h.listed = nil
}

func (h *handler) Put(data string) {
	if pod := placement.Decode(data); h.listed != nil {
		h.listed = append(h.listed, pod)
	} else {
		h.ledger.PutPod(pod)
	}
}

func (h *handler) Delete(data string) {
	pod := placement.Decode(data)
	h.ledger.DeletePod(pod.Namespace, pod.Name)
}
