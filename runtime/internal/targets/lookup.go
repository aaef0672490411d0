package targets

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// lookUp says what discovery alone shows of a target.
func lookUp(catalog kinds.Catalog, target schema.GroupVersionResource) Resolution {
	if kind, served := catalog.Get(target); served {
		return describe(kind)
	}
	if version, err := catalog.Failure(target.Group); err != nil {
		return Resolution{State: Unknown, Detail: fmt.Sprintf("the server behind %s/%s does not answer", target.Group, version)}
	}
	others := catalog.Versions(target.GroupResource())
	if len(others) == 0 {
		return absentUnlessMisnamed(catalog, target)
	}
	versions := make([]string, len(others))
	for i, other := range others {
		versions[i] = other.Version
	}
	found := describe(others[0])
	found.State, found.Detail = VersionNotServed, "it is served as "+strings.Join(versions, ", ")
	return found
}

// absentUnlessMisnamed keeps a typo in an optional target from reading as an API that is not installed.
func absentUnlessMisnamed(catalog kinds.Catalog, target schema.GroupVersionResource) Resolution {
	for _, kind := range catalog.Group(target.Group) {
		if kind.IsCalled(target.Resource) {
			return Resolution{State: Misnamed, Detail: fmt.Sprintf("did you mean %q?", kind.Resource)}
		}
	}
	if len(validation.IsDNS1123Label(target.Resource)) > 0 || target.Group != "" && len(validation.IsDNS1123Subdomain(target.Group)) > 0 {
		return Resolution{State: Misnamed, Detail: "a group and a resource are lower-case DNS names"}
	}
	return Resolution{State: Absent}
}

func describe(kind kinds.Kind) Resolution {
	found := Resolution{State: Served, Kind: kind.Kind, Namespaced: kind.Namespaced}
	switch {
	case !slices.Contains(kind.Verbs, "list") || !slices.Contains(kind.Verbs, "watch"):
		found.State, found.Detail = NotWatchable, "it supports only "+strings.Join(kind.Verbs, ", ")
	case kind.Group == v1alpha1.Group && kind.Resource == v1alpha1.InFlightOperationResource:
		found.State, found.Detail = NotWatchable, "each InFlightOperation would cause another to be created"
	}
	return found
}
