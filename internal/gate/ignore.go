package gate

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/text"
)

// PolicySelectors has one list of selectors for each policy that applies. All the policies must agree, so an operation is
// selected only if it matches a selector in every list. With no lists, nothing is selected.
type PolicySelectors [][]labels.Selector

// Matches reports whether an operation with these labels is selected.
func (p PolicySelectors) Matches(set labels.Set) bool {
	return p.agree(func(selector labels.Selector) bool { return selector.Matches(set) })
}

// matchesAllOf reports whether every operation on a subject in the namespace is selected, whatever its other labels.
func (p PolicySelectors) matchesAllOf(namespace string) bool {
	return p.agree(func(selector labels.Selector) bool {
		all := requirementsOf(selector)
		return len(onKey(all, v1alpha1.LabelSubjectNamespace)) == len(all) && selector.Matches(labels.Set{v1alpha1.LabelSubjectNamespace: namespace})
	})
}

func (p PolicySelectors) agree(selects func(labels.Selector) bool) bool {
	return len(p) > 0 && !slices.ContainsFunc(p, func(selectors []labels.Selector) bool { return !slices.ContainsFunc(selectors, selects) })
}

func (j judge) ignores(op *v1alpha1.InFlightOperation) bool {
	return slices.ContainsFunc(j.ignore, func(ref ResolvedRef) bool { return ref.Names(op) }) || j.question.IgnoreSelectors.Matches(op.Labels)
}

// meant returns the Active operations that ref names, blocking or not.
// If some are in the namespaces asked about, it returns only those.
func (j judge) meant(ref ResolvedRef) []*v1alpha1.InFlightOperation {
	var named, inside []*v1alpha1.InFlightOperation
	for _, op := range j.evidence.Operations {
		if !op.Active() || !ref.Names(op) {
			continue
		}
		named = append(named, op)
		if op.Status.ClusterWide || slices.Contains(j.question.Filter.Namespaces, op.Spec.Subject.Namespace) {
			inside = append(inside, op)
		}
	}
	if len(j.question.Filter.Namespaces) > 0 && len(inside) > 0 {
		return inside
	}
	return named
}

// ambiguousIgnores finds each --ignore that could exclude a subject other than the one that the user intends.
func (j judge) ambiguousIgnores() []Doubt {
	var doubts []Doubt
	for _, ref := range j.ignore {
		var subjects []string
		for _, op := range j.meant(ref) {
			subjects = append(subjects, SubjectRef(op).String()+" ("+op.Spec.Subject.APIVersion+")")
		}
		slices.Sort(subjects)
		if subjects = slices.Compact(subjects); len(subjects) > 1 {
			doubts = append(doubts, Doubt{Reason: AmbiguousName,
				Message: fmt.Sprintf("--ignore %s names %s, among them %s", ref, text.Count(len(subjects), "subject"), strings.Join(subjects[:2], " and ")),
				Remedy:  "Name one as KIND/NAMESPACE/NAME, or by the operation's own name."})
		}
	}
	return doubts
}

// unusedIgnores finds each --ignore that names nothing, which suggests a typo or the wrong cluster.
func (j judge) unusedIgnores() []Doubt {
	var doubts []Doubt
	for _, ref := range j.ignore {
		if !slices.ContainsFunc(j.evidence.Operations, ref.Names) {
			doubts = append(doubts, Doubt{Reason: UnknownName,
				Message: fmt.Sprintf("--ignore %s names no operation in flight", ref),
				Remedy:  "Drop it if that operation has ended; `kubectl ifo list -o wide` shows the names."})
		}
	}
	return doubts
}

// pinnedIgnores adds to each --ignore the namespace that it resolves to now, so that a subject of the same name in another
// namespace still blocks.
func (j judge) pinnedIgnores() []Ref {
	pinned := make([]Ref, len(j.ignore))
	for i, ref := range j.ignore {
		pinned[i] = ref.Ref
		if meant := j.meant(ref); ref.Kind != "" && len(meant) > 0 {
			pinned[i].Namespace = meant[0].Spec.Subject.Namespace
		}
	}
	return pinned
}
