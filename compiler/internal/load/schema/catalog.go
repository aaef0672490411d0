package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

// API is a resource, in whatever version.
type API struct {
	Group, Plural, Kind string
	Namespaced          bool

	shortNames []string
	versions   versions
}

// versions holds the served versions. One that is published without a schema yields nil.
type versions map[string]func() (*Node, error)

// String returns the name as kubectl takes it, such as deployments.apps.
func (a *API) String() string {
	return kschema.GroupResource{Group: a.Group, Resource: a.Plural}.String()
}

// Resource is one version of an API.
type Resource struct {
	*API
	Root *Node
}

// Source yields APIs: at least those whose definition holds all the words.
type Source func(words ...string) ([]*API, error)

// Catalog answers from the first source that knows a resource. It is safe for concurrent use.
type Catalog struct {
	sources []Source
	byName  sync.Map // GroupResource to func() (*API, error)
}

// NewCatalog returns a catalog of the sources and, after them, of Kubernetes' own kinds.
func NewCatalog(sources ...Source) *Catalog {
	builtin := sync.OnceValue(builtinAPIs)
	return &Catalog{sources: append(slices.Clip(sources), func(...string) ([]*API, error) { return builtin(), nil })}
}

// TargetError says that the schemas contradict a target.
type TargetError struct {
	// Field is the part of the target at fault: group, version or resource.
	Field   string
	Message string
}

func (e *TargetError) Error() string { return e.Message }

// API returns the resource of that name, or nil if no source knows it.
func (c *Catalog) API(name kschema.GroupResource) (*API, error) {
	find, _ := c.byName.LoadOrStore(name, sync.OnceValues(func() (*API, error) {
		return c.first(func(api *API) bool { return api.Group == name.Group && api.Plural == name.Resource }, name.String())
	}))
	return find.(func() (*API, error))()
}

// Lookup returns a target's schema, or nil if there is none. The error is
// a *TargetError for a version that is not served and for a misspelt name.
func (c *Catalog) Lookup(target kschema.GroupVersionResource) (*Resource, error) {
	api, err := c.API(target.GroupResource())
	if err != nil {
		return nil, err
	}
	if api == nil {
		return nil, c.misspelling(target.GroupResource())
	}
	return api.resource(target.Version)
}

// LookupKind returns the schema of objects of a kind, or nil if there is none for that version.
func (c *Catalog) LookupKind(kind kschema.GroupVersionKind) (*Resource, error) {
	api, err := c.first(func(api *API) bool { return api.Group == kind.Group && api.Kind == kind.Kind }, kind.Group, kind.Kind)
	if api == nil || api.versions[kind.Version] == nil {
		return nil, err
	}
	return api.resource(kind.Version)
}

// HasKind reports whether objects of the kind belong to the resource. Without a schema it goes by English plurals.
func (c *Catalog) HasKind(name kschema.GroupResource, kind kschema.GroupKind) (bool, error) {
	if name.Group != kind.Group {
		return false, nil
	}
	api, err := c.API(name)
	if api == nil {
		return isPluralOf(name.Resource, kind.Kind), err
	}
	return strings.EqualFold(api.Kind, kind.Kind), nil
}

// isPluralOf accepts every regular plural, since projects disagree: there are gateways, policies, dnses, cdis and endpoints.
func isPluralOf(resource, kind string) bool {
	kind = strings.ToLower(kind)
	stem, endsInY := strings.CutSuffix(kind, "y")
	return resource == kind || resource == kind+"s" || resource == kind+"es" || endsInY && resource == stem+"ies"
}

func (c *Catalog) first(matches func(*API) bool, words ...string) (*API, error) {
	for _, source := range c.sources {
		apis, err := source(words...)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(apis, matches); i >= 0 {
			return apis[i], nil
		}
	}
	return nil, nil
}

func (a *API) resource(version string) (*Resource, error) {
	load, served := a.versions[version]
	if !served {
		others := "nor in any other"
		if len(a.versions) > 0 {
			others = "only in " + strings.Join(slices.Sorted(maps.Keys(a.versions)), ", ")
		}
		return nil, &TargetError{"version", fmt.Sprintf("%s is not served in version %q, %s", a, version, others)}
	}
	root, err := load()
	if root == nil {
		return nil, err
	}
	return &Resource{API: a, Root: root}, nil
}

// misspelling distinguishes a wrong name from one that merely has no schema. A user may have only some of a group's CRDs,
// so outside Kubernetes' own groups a name is wrong only if it is close to a known one.
func (c *Catalog) misspelling(name kschema.GroupResource) error {
	resource := strings.ToLower(name.Resource)
	meant, err := c.first(func(api *API) bool {
		return api.Group == name.Group && (isNear(resource, api.Plural) || isPluralOf(resource, api.Kind) || slices.Contains(api.shortNames, resource))
	}, name.Group)
	if meant != nil {
		return &TargetError{"resource", fmt.Sprintf("there is no resource %s; did you mean %q?", name, meant.Plural)}
	}
	if err != nil {
		return err
	}
	// A custom resource's group has a dot in it.
	builtin := scheme.Scheme.IsGroupRegistered(name.Group) || !strings.Contains(name.Group, ".")
	meant, err = c.first(func(api *API) bool {
		return api.Plural == resource && len(api.versions) > 0 && (builtin || isNear(name.Group, api.Group) || isNested(name.Group, api.Group))
	}, resource+".")
	switch {
	case meant != nil:
		return &TargetError{"group", fmt.Sprintf("there is no resource %s; did you mean group %q?", name, meant.Group)}
	case err == nil && builtin:
		return &TargetError{"resource", fmt.Sprintf("Kubernetes has no resource %q in group %q", name.Resource, name.Group)}
	}
	return err
}

func isNear(a, b string) bool {
	return levenshtein.ComputeDistance(a, b) <= min(2, (len(b)+1)/5)
}

// isNested reports whether one group lies within the other, as snapshot.kubevirt.io does in kubevirt.io.
func isNested(a, b string) bool {
	return strings.HasSuffix(a, "."+b) || strings.HasSuffix(b, "."+a)
}
