package diff

import (
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
)

// AccessChange is a resource that the operator may read in more places, or in fewer.
type AccessChange struct {
	// Change is Added where RBAC widens, and Removed where it narrows.
	Change   Change `json:"change"`
	Resource string `json:"resource"`
	// Namespace is empty for the whole cluster.
	Namespace string `json:"namespace,omitempty"`
	// Environments are those in which it happens; none unless both revisions are projects.
	Environments []string `json:"environments,omitempty"`
}

// wholeCluster is the namespace of a grant that is not limited to one.
const wholeCluster = ""

// grants holds, by resource, the namespaces in which the RBAC that `ifoctl build` writes lets the operator read it.
type grants map[string][]string

func (g grants) add(set environment.RuleSet) {
	resource, namespaces := set.Spec.Target.GroupVersionResource().GroupResource().String(), set.Spec.Namespaces
	if set.ClusterWideAccess() {
		namespaces = []string{wholeCluster}
	}
	g[resource] = append(g[resource], namespaces...)
	if set.NeedsPods() {
		g["pods"] = append(g["pods"], wholeCluster)
	}
}

func (r *Revision) grants() grants {
	all := grants{}
	for _, set := range r.ruleSets {
		all.add(set.RuleSet)
	}
	return all
}

// compareAccess goes by environment, since one may gain what another has had all along.
func compareAccess(before, after *Revision) []AccessChange {
	if before.bare || after.bare {
		return compareGrants(before.grants(), after.grants())
	}
	changes := []AccessChange{}
	for _, name := range keysOfBoth(before.overlays, after.overlays) {
		for _, change := range compareGrants(before.overlays[name].grants, after.overlays[name].grants) {
			at := slices.IndexFunc(changes, func(c AccessChange) bool {
				return c.Change == change.Change && c.Resource == change.Resource && c.Namespace == change.Namespace
			})
			if at < 0 {
				at, changes = len(changes), append(changes, change)
			}
			changes[at].Environments = append(changes[at].Environments, name)
		}
	}
	return changes
}

func compareGrants(old, current grants) []AccessChange {
	changes := []AccessChange{}
	for _, resource := range keysOfBoth(old, current) {
		for _, namespace := range beyond(current[resource], old[resource]) {
			changes = append(changes, AccessChange{Change: Added, Resource: resource, Namespace: namespace})
		}
		for _, namespace := range beyond(old[resource], current[resource]) {
			changes = append(changes, AccessChange{Change: Removed, Resource: resource, Namespace: namespace})
		}
	}
	return changes
}

// beyond returns what one list of namespaces grants that another does not.
func beyond(granted, other []string) []string {
	switch {
	case slices.Contains(other, wholeCluster):
		return nil
	case slices.Contains(granted, wholeCluster):
		return []string{wholeCluster}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(granted))), func(namespace string) bool { return slices.Contains(other, namespace) })
}
