package placement

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/selection"
)

// Selector picks pods in one namespace. It is immutable.
type Selector struct {
	namespace    string
	requirements []requirement
	// keep is how many Ready pods must stay on other nodes, or keepAll.
	keep int
	text string
	// foreign says that the namespace is not the subject's.
	foreign bool
	// wanted is how many Ready pods there should be. It counts only if wants is set.
	wants  bool
	wanted int32
}

// keepAll blocks the node of every pod that is working.
const keepAll = -1

// requirement is met by a pod that has any of the terms, or, if it is negated, none of them.
type requirement struct {
	anyOf   []term
	negated bool
}

// indexed reports whether the pods that meet the requirement can be looked up by its terms.
func (r requirement) indexed() bool {
	return !r.negated && r.anyOf[0].indexed()
}

// ByName selects the pod of that name.
func ByName(namespace, name string) Selector {
	return byTerm(namespace, nameTerm(name), "name "+name)
}

// ByOwner selects the pods that have an owner reference to that object.
// A Deployment or an Argo Rollout owns the pods of its ReplicaSets.
func ByOwner(namespace, kind, name string) Selector {
	return byTerm(namespace, ownerTerm(kind, name), "owner "+kind+"/"+name)
}

// ByClaim selects the pods that mount that PersistentVolumeClaim.
func ByClaim(namespace, name string) Selector {
	return byTerm(namespace, claimTerm(name), "claim "+name)
}

func byTerm(namespace string, wanted term, text string) Selector {
	return Selector{namespace: namespace, requirements: []requirement{{anyOf: []term{wanted}}}, keep: keepAll, text: text}
}

// ByLabels selects the pods that match a label selector. As everywhere in Kubernetes, an empty one matches every pod.
func ByLabels(namespace string, labels metav1.LabelSelector) (Selector, error) {
	parsed, err := metav1.LabelSelectorAsSelector(&labels)
	if err != nil {
		return Selector{}, err
	}
	selector := Selector{namespace: namespace, keep: keepAll, text: "selector {" + parsed.String() + "}"}
	requirements, _ := parsed.Requirements()
	for _, source := range requirements {
		added := requirement{negated: source.Operator() == selection.NotIn || source.Operator() == selection.DoesNotExist}
		for _, value := range source.ValuesUnsorted() {
			added.anyOf = append(added.anyOf, labelTerm(source.Key(), value))
		}
		if len(added.anyOf) == 0 {
			added.anyOf = []term{labelKeyTerm(source.Key())}
		}
		// A value that is given twice must not count its pods twice.
		slices.Sort(added.anyOf)
		added.anyOf = slices.Compact(added.anyOf)
		selector.requirements = append(selector.requirements, added)
	}
	return selector, nil
}

// ErrNoReplicas is the error for `keep` or `wanted` with an empty selector, which would count every pod in the namespace as a replica.
var ErrNoReplicas = errors.New("an empty selector does not say which pods are replicas")

// Keeping returns a selector that counts only Ready pods, and names a node only if fewer than count of them are on other nodes.
func (s Selector) Keeping(count int) (Selector, error) {
	if count < 0 {
		return Selector{}, fmt.Errorf("keep is %d, and cannot be negative", count)
	}
	if len(s.requirements) == 0 {
		return Selector{}, ErrNoReplicas
	}
	s.keep = count
	return s, nil
}

// For returns the selector as a subject in that namespace uses it. A cause names the namespace of a pod that is in another.
func (s Selector) For(namespace string) Selector {
	s.foreign = s.namespace != namespace
	return s
}

// Namespace returns the namespace whose pods the selector needs.
func (s Selector) Namespace() string { return s.namespace }

func (s Selector) String() string {
	text := s.text
	if s.namespace != "" {
		text += " in " + s.namespace
	}
	if s.keep != keepAll {
		text += fmt.Sprintf(", keep %d", s.keep)
	}
	if s.wants {
		text += fmt.Sprintf(", wanted %d", s.wanted)
	}
	return text
}

func (s Selector) equal(other Selector) bool {
	return s.namespace == other.namespace && s.keep == other.keep && s.text == other.text && s.wants == other.wants && s.wanted == other.wanted
}

func (s Selector) matches(pod *Pod) bool {
	return pod.Namespace == s.namespace && !slices.ContainsFunc(s.requirements, func(r requirement) bool {
		return slices.ContainsFunc(r.anyOf, pod.has) == r.negated
	})
}

// narrowest returns the terms of the indexed requirement that has the fewest entries in some index, or nil if none is indexed.
func (s Selector) narrowest(entries func(term) int) []term {
	var best []term
	fewest := 0
	for _, candidate := range s.requirements {
		if !candidate.indexed() {
			continue
		}
		total := 0
		for _, wanted := range candidate.anyOf {
			total += entries(wanted)
		}
		if best == nil || total < fewest {
			best, fewest = candidate.anyOf, total
		}
	}
	return best
}
