// Package kinds is the pure form of an API server's discovery: which resources it serves, and
// the names by which kubectl knows them, such as vm or Deployments.apps. It imports no client.
package kinds

import (
	"errors"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is one resource that the API server serves, in one version.
type Kind struct {
	schema.GroupKind
	Version    string
	Resource   string
	Singular   string
	ShortNames []string
	Namespaced bool
	Verbs      []string
	// Subresources are names such as status and scale.
	Subresources []string
}

// GroupVersionResource returns the address of the kind's objects.
func (k Kind) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: k.Group, Version: k.Version, Resource: k.Resource}
}

// IsCalled reports whether name, in any letter case, is the kind's own name, its plural, its singular or a short name.
func (k Kind) IsCalled(name string) bool {
	name = strings.ToLower(name)
	return name != "" && (name == strings.ToLower(k.Kind) || name == k.Resource || name == k.Singular || slices.Contains(k.ShortNames, name))
}

// Catalog holds what discovery reported. The zero value knows no kind.
type Catalog struct {
	kinds  []Kind
	failed map[schema.GroupVersion]error
}

// NewCatalog indexes a discovery result, keeping its order. Unavailable names groups whose discovery failed as a whole.
func NewCatalog(lists []*metav1.APIResourceList, unavailable ...string) Catalog {
	catalog := Catalog{failed: map[schema.GroupVersion]error{}}
	for _, group := range unavailable {
		catalog.failed[schema.GroupVersion{Group: group}] = errUnavailable
	}
	for _, list := range lists {
		served := schema.FromAPIVersionAndKind(list.GroupVersion, "")
		subresources := map[string][]string{}
		for _, resource := range list.APIResources {
			if parent, name, isSubresource := strings.Cut(resource.Name, "/"); isSubresource {
				subresources[parent] = append(subresources[parent], name)
			}
		}
		for _, resource := range list.APIResources {
			if strings.Contains(resource.Name, "/") {
				continue
			}
			catalog.kinds = append(catalog.kinds, Kind{
				GroupKind:    schema.GroupKind{Group: served.Group, Kind: resource.Kind},
				Version:      served.Version,
				Resource:     resource.Name,
				Singular:     resource.SingularName,
				ShortNames:   resource.ShortNames,
				Namespaced:   resource.Namespaced,
				Verbs:        resource.Verbs,
				Subresources: subresources[resource.Name],
			})
		}
	}
	return catalog
}

var errUnavailable = errors.New("discovery failed")

// WithFailures returns the catalog with these as the group versions that are stale or could not be read.
func (c Catalog) WithFailures(failed map[schema.GroupVersion]error) Catalog {
	c.failed = maps.Clone(failed)
	return c
}

// All returns every kind, once for each version. The caller must not change them.
func (c Catalog) All() []Kind {
	return c.kinds
}

// Group returns the kinds of one API group, once for each version.
func (c Catalog) Group(group string) []Kind {
	return c.where(func(kind Kind) bool { return kind.Group == group })
}

// Versions returns the resource in each version that serves it.
func (c Catalog) Versions(resource schema.GroupResource) []Kind {
	return c.where(func(kind Kind) bool { return kind.Group == resource.Group && kind.Resource == resource.Resource })
}

// Get returns the kind that is served as resource, in exactly that version.
func (c Catalog) Get(resource schema.GroupVersionResource) (Kind, bool) {
	at := slices.IndexFunc(c.kinds, func(kind Kind) bool { return kind.GroupVersionResource() == resource })
	if at < 0 {
		return Kind{}, false
	}
	return c.kinds[at], true
}

func (c Catalog) where(wanted func(Kind) bool) []Kind {
	var found []Kind
	for _, kind := range c.kinds {
		if wanted(kind) {
			found = append(found, kind)
		}
	}
	return found
}

// Failure returns the first version of a group, by name, whose resources are not known, and why.
// The error is nil if there is none. A resource that is missing from such a group may still exist.
func (c Catalog) Failure(group string) (version string, err error) {
	for failed, cause := range c.failed {
		if failed.Group == group && (err == nil || failed.Version < version) {
			version, err = failed.Version, cause
		}
	}
	return version, err
}

// Serving returns the kind that is served as resource, in any version.
func (c Catalog) Serving(resource schema.GroupResource) (Kind, bool) {
	for _, kind := range c.kinds {
		if kind.Resource == resource.Resource && kind.Group == resource.Group {
			return kind, true
		}
	}
	return Kind{}, false
}

// Unavailable reports whether the API server failed to say what a group holds.
func (c Catalog) Unavailable(group string) bool {
	_, err := c.Failure(group)
	return err != nil
}

// Names returns the name of every kind.
func (c Catalog) Names() []string {
	names := make([]string, len(c.kinds))
	for i, kind := range c.kinds {
		names[i] = kind.Kind
	}
	return names
}
