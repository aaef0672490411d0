package lifecycle

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/clip"
)

// Kubernetes limits neither the number of owner references nor the length of their fields, and some kinds have
// names of any length. These bounds keep a record small enough to store, whatever its subject holds.
const (
	maxOwners     = 16
	maxFieldBytes = 512
)

// boundedOwners returns the first owners, with the controller among them, and their fields cut short.
func boundedOwners(owners []metav1.OwnerReference) []metav1.OwnerReference {
	kept := slices.Clone(owners[:min(len(owners), maxOwners)])
	if at := slices.IndexFunc(owners, func(o metav1.OwnerReference) bool { return ptr.Deref(o.Controller, false) }); at >= maxOwners {
		kept[maxOwners-1] = owners[at]
	}
	for i := range kept {
		owner := &kept[i]
		owner.APIVersion, owner.Kind, owner.Name, owner.UID = bounded(owner.APIVersion), bounded(owner.Kind), bounded(owner.Name), bounded(owner.UID)
	}
	return kept
}

// storedSubject cuts a subject's own fields short. The tracker keeps them whole, since it tells subjects apart by them.
// The UID is left alone: the API server assigns it, and a stored record is matched to its subject by it.
func storedSubject(s v1alpha1.Subject) v1alpha1.Subject {
	s.APIVersion, s.Kind, s.Name, s.Namespace = bounded(s.APIVersion), bounded(s.Kind), bounded(s.Name), bounded(s.Namespace)
	return s
}

func bounded[T string | types.UID](text T) T {
	return T(clip.String(string(text), maxFieldBytes))
}
