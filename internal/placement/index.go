package placement

import (
	"iter"
	"slices"
)

// scanLimit is the number of pods up to which a namespace is scanned. Larger ones get an index by term.
const scanLimit = 256

// Index holds pods by namespace, and says in which namespaces it has them all. A nil Index knows no pods.
// Reading is safe for concurrent use, and changing is not.
type Index struct {
	namespaces map[string]*namespace
	// known overrides allKnown for single namespaces.
	known    map[string]bool
	allKnown bool
}

type namespace struct {
	byName map[string]*Pod
	// byTerm is nil until the namespace has had more than scanLimit pods.
	byTerm map[bucket][]*Pod
}

// bucket is the top bits of a term. Many terms apply to only one pod, and a list for each would double the memory that pods take.
type bucket uint16

func (t term) bucket() bucket { return bucket(t >> 50) }

// buckets returns, once each, those in which a pod is filed.
func (p *Pod) buckets() []bucket {
	all := make([]bucket, 0, len(p.terms))
	for _, fact := range p.terms {
		if fact.indexed() {
			all = append(all, fact.bucket())
		}
	}
	return slices.Compact(all)
}

// Change is one pod before and after an event. Nil is absent, so the zero value is no change.
type Change struct {
	Before, After *Pod
}

// NewIndex returns an index in which no namespace is known.
func NewIndex() *Index {
	return &Index{namespaces: map[string]*namespace{}, known: map[string]bool{}}
}

// IndexOf returns an index of pods that were read from files: a namespace is known if any of them is in it.
func IndexOf(pods ...*Pod) *Index {
	index := NewIndex()
	for _, pod := range pods {
		index.Put(pod)
		index.known[pod.Namespace] = true
	}
	return index
}

// SetKnown says whether the index has all the pods of a namespace, as they are now. An empty name means every namespace.
func (x *Index) SetKnown(namespace string, known bool) {
	if namespace != "" {
		x.known[namespace] = known
		return
	}
	clear(x.known)
	x.allKnown = known
}

// Known reports whether the index has all the pods of a namespace. No pod in a cluster has an empty namespace,
// so a selector with none is a mistake, and must not read as "no pods".
func (x *Index) Known(namespace string) bool {
	if x == nil {
		return false
	}
	if known, found := x.known[namespace]; found {
		return known
	}
	return x.allKnown && namespace != ""
}

// Len returns the number of pods.
func (x *Index) Len() int {
	total := 0
	for _, pods := range x.namespaces {
		total += len(pods.byName)
	}
	return total
}

// Put adds or updates a pod. It returns the zero Change if nothing that placement reads has changed.
func (x *Index) Put(pod *Pod) Change {
	pods := x.ensureNamespace(pod.Namespace)
	stored := pods.byName[pod.Name]
	if stored == nil || !slices.Equal(stored.terms, pod.terms) {
		pods.remove(stored)
		pods.add(new(*pod))
		return Change{Before: stored, After: pod}
	}
	if stored.state == pod.state {
		return Change{}
	}
	before := *stored
	stored.state = pod.state
	return Change{Before: &before, After: pod}
}

func (x *Index) ensureNamespace(name string) *namespace {
	pods := x.namespaces[name]
	if pods == nil {
		pods = &namespace{byName: map[string]*Pod{}}
		x.namespaces[name] = pods
	}
	return pods
}

// Delete removes a pod, if it is there.
func (x *Index) Delete(namespace, name string) Change {
	pods := x.namespaces[namespace]
	if pods == nil {
		return Change{}
	}
	stored := pods.byName[name]
	if pods.remove(stored); len(pods.byName) == 0 {
		delete(x.namespaces, namespace)
	}
	return Change{Before: stored}
}

// Replace makes a list's pods the only ones in a namespace, or in all if its name is empty. It does not change what is known.
// Unlike Put, it makes no copies: the pods belong to the index from then on.
func (x *Index) Replace(namespace string, listed []*Pod) {
	if namespace == "" {
		clear(x.namespaces)
	}
	delete(x.namespaces, namespace)
	for _, pod := range listed {
		pods := x.ensureNamespace(pod.Namespace)
		pods.remove(pods.byName[pod.Name])
		pods.add(pod)
	}
}

// selected yields each pod that a selector matches, once and in no particular order.
func (x *Index) selected(selector Selector) iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		pods := x.namespaces[selector.namespace]
		if pods == nil {
			return
		}
		for pod := range pods.candidates(selector) {
			if selector.matches(pod) && !yield(pod) {
				return
			}
		}
	}
}

func (n *namespace) candidates(selector Selector) iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		terms := selector.narrowest(func(wanted term) int { return len(n.byTerm[wanted.bucket()]) })
		if n.byTerm == nil || terms == nil {
			for _, pod := range n.byName {
				if !yield(pod) {
					return
				}
			}
			return
		}
		// The terms of one requirement are values of one label, so no pod has two of them.
		for _, wanted := range terms {
			for _, pod := range n.byTerm[wanted.bucket()] {
				if pod.has(wanted) && !yield(pod) {
					return
				}
			}
		}
	}
}

func (n *namespace) add(pod *Pod) {
	n.byName[pod.Name] = pod
	if n.byTerm != nil {
		n.index(pod)
	} else if len(n.byName) > scanLimit {
		n.byTerm = map[bucket][]*Pod{}
		for _, each := range n.byName {
			n.index(each)
		}
	}
}

func (n *namespace) index(pod *Pod) {
	for _, filed := range pod.buckets() {
		n.byTerm[filed] = append(n.byTerm[filed], pod)
	}
}

func (n *namespace) remove(pod *Pod) {
	if pod == nil {
		return
	}
	delete(n.byName, pod.Name)
	for _, filed := range pod.buckets() {
		removeEntry(n.byTerm, filed, pod)
	}
}

// removeEntry takes one entry out of an index, without keeping the order of the others.
func removeEntry[K, V comparable](index map[K][]V, key K, entry V) {
	entries := index[key]
	at, last := slices.Index(entries, entry), len(entries)-1
	if at < 0 {
		return
	}
	if last == 0 {
		delete(index, key)
		return
	}
	entries[at] = entries[last]
	index[key] = slices.Delete(entries, last, last+1)
}
