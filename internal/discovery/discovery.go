// Package discovery asks an API server which resources it serves. It is the only place that does,
// and it never uses kubectl's cache on disk, which may be hours old.
package discovery

import (
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// Read returns what the server serves now. Kinds come in the server's order of preference, the core group first.
// A group version that is stale or cannot be read is no error: the catalog records it as a failure.
func Read(ctx context.Context, client *discovery.DiscoveryClient) (kinds.Catalog, error) {
	groups, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, client)
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return kinds.Catalog{}, err
	}
	// A reply that a proxy made up must not be mistaken for a server that serves nothing.
	if !slices.ContainsFunc(groups, isCore) || !slices.ContainsFunc(groups, isNamed) {
		return kinds.Catalog{}, errors.New("the answer lacks the API groups that every cluster has")
	}
	return kinds.NewCatalog(byPreference(groups, lists)).WithFailures(failed), nil
}

func isCore(group *metav1.APIGroup) bool { return group.Name == "" && len(group.Versions) > 0 }

func isNamed(group *metav1.APIGroup) bool { return group.Name != "" }

// byPreference sorts the lists, which client-go returns in no order, as the groups name them.
func byPreference(groups []*metav1.APIGroup, lists []*metav1.APIResourceList) []*metav1.APIResourceList {
	rank := map[string]int{}
	for _, group := range groups {
		for _, version := range group.Versions {
			rank[version.GroupVersion] = len(rank)
		}
	}
	slices.SortFunc(lists, func(a, b *metav1.APIResourceList) int { return rank[a.GroupVersion] - rank[b.GroupVersion] })
	return lists
}
