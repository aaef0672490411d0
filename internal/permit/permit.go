// Package permit holds what the operator and its clients must agree on about permits and policies. It needs no cluster.
package permit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// maxNodeInName leaves room for the hash and the number in a name of 253 characters.
const maxNodeInName = 200

// Ask returns the open permit that the holder in spec has for the node, or else a new one for the caller to create.
//
// existing must come from a consistent list of at least Selector(spec.Node, spec.Holder). A new permit's name is
// NODE-HASH-N, with N one above the highest that exists. Callers that race therefore choose the same name:
// the one whose create fails with AlreadyExists lists and asks again.
func Ask(existing []v1alpha1.MaintenancePermit, spec v1alpha1.MaintenancePermitSpec) (permit *v1alpha1.MaintenancePermit, isNew bool) {
	if open := Open(existing, spec.Node, spec.Holder); len(open) > 0 {
		return open[0], false
	}
	prefix := namePrefix(spec.Node, spec.Holder)
	var highest uint64
	for i := range existing {
		if suffix, ok := strings.CutPrefix(existing[i].Name, prefix); ok {
			if n, err := strconv.ParseUint(suffix, 10, 63); err == nil {
				highest = max(highest, n)
			}
		}
	}
	return &v1alpha1.MaintenancePermit{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.MaintenancePermitKind},
		ObjectMeta: metav1.ObjectMeta{Name: prefix + strconv.FormatUint(highest+1, 10)},
		Spec:       spec,
	}, true
}

func namePrefix(node, holder string) string {
	sum := sha256.Sum256([]byte(node + "/" + holder))
	return strings.TrimRight(node[:min(len(node), maxNodeInName)], ".-") + "-" + hex.EncodeToString(sum[:5]) + "-"
}

// Selector is the field selector for the permits of one node and holder. An empty argument selects any.
func Selector(node, holder string) fields.Selector {
	var terms []fields.Selector
	if node != "" {
		terms = append(terms, fields.OneTermEqualSelector("spec.node", node))
	}
	if holder != "" {
		terms = append(terms, fields.OneTermEqualSelector("spec.holder", holder))
	}
	return fields.AndSelectors(terms...)
}

// Open returns the permits for the node that are Waiting or Granted and not released: the Granted first, then by age.
// An empty holder means any. One holder can have several if some were created without Ask, so a release must cover all.
func Open(permits []v1alpha1.MaintenancePermit, node, holder string) []*v1alpha1.MaintenancePermit {
	var granted, waiting []*v1alpha1.MaintenancePermit
	for i := range permits {
		switch p := &permits[i]; {
		case p.Spec.Node != node || holder != "" && p.Spec.Holder != holder || Released(p):
		case Phase(p) == v1alpha1.PermitGranted:
			granted = append(granted, p)
		case Phase(p) == v1alpha1.PermitWaiting:
			waiting = append(waiting, p)
		}
	}
	slices.SortFunc(granted, OldestFirst)
	slices.SortFunc(waiting, OldestFirst)
	return append(granted, waiting...)
}

// Finished reports whether the holder has completed its work on the node, which lets a second run skip it.
func Finished(permits []v1alpha1.MaintenancePermit, node, holder string) bool {
	return slices.ContainsFunc(permits, func(p v1alpha1.MaintenancePermit) bool {
		return p.Spec.Node == node && p.Spec.Holder == holder && p.Annotations[v1alpha1.AnnotationFinished] == "true"
	})
}

// Granted reports whether the permit lets its holder take the node down now.
func Granted(p *v1alpha1.MaintenancePermit) bool {
	return p.Status.Phase == v1alpha1.PermitGranted && !Released(p)
}

// Released reports whether the holder has given the permit up, even if the operator has not seen that yet.
func Released(p *v1alpha1.MaintenancePermit) bool {
	return p.Spec.Released || p.DeletionTimestamp != nil
}

// Phase returns the permit's phase, which is Waiting until the operator has written one.
func Phase(p *v1alpha1.MaintenancePermit) v1alpha1.PermitPhase {
	return cmp.Or(p.Status.Phase, v1alpha1.PermitWaiting)
}

// Duration returns how long after its grant the permit becomes Overdue.
func Duration(p *v1alpha1.MaintenancePermit) time.Duration {
	// The empty string is the only value that the CRD admits and that fails to parse.
	if duration, err := time.ParseDuration(p.Spec.Duration); err == nil {
		return duration
	}
	return v1alpha1.DefaultPermitDuration
}

// LastEviction returns when the eviction gate last saw an eviction on the permit's node.
func LastEviction(p *v1alpha1.MaintenancePermit) time.Time {
	if noted, err := time.Parse(time.RFC3339, p.Annotations[v1alpha1.AnnotationLastEviction]); err == nil && noted.After(p.CreationTimestamp.Time) {
		return noted
	}
	return p.CreationTimestamp.Time
}

// OldestFirst is the order of the queue.
func OldestFirst(a, b *v1alpha1.MaintenancePermit) int {
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
}
