package schema

import (
	"encoding/json"
	"fmt"
	"path"
	"sync"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/openapi"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// FromCluster returns the schemas of what a cluster serves, aggregated APIs included.
// It reads only OpenAPI, which every authenticated user may.
func FromCluster(served kinds.Catalog, client openapi.Client) (Source, error) {
	published, err := client.Paths()
	if err != nil {
		return nil, fmt.Errorf("asking the cluster for its schemas: %w", err)
	}
	var apis []*API
	byName := map[kschema.GroupResource]*API{}
	components := map[kschema.GroupVersion]func() (map[string]*openAPI, error){}
	for _, kind := range served.All() {
		gv, name := kind.GroupVersionResource().GroupVersion(), kind.GroupVersionResource().GroupResource()
		if components[gv] == nil {
			components[gv] = sync.OnceValues(func() (map[string]*openAPI, error) { return fetchComponents(published, gv) })
		}
		api := byName[name]
		if api == nil {
			api = &API{Group: gv.Group, Plural: kind.Resource, Kind: kind.Kind, Namespaced: kind.Namespaced, shortNames: kind.ShortNames, versions: versions{}}
			byName[name], apis = api, append(apis, api)
		}
		api.versions[gv.Version] = sync.OnceValues(func() (*Node, error) {
			all, err := components[gv]()
			return componentFor(all, api, gv.Version), err
		})
	}
	return func(...string) ([]*API, error) { return apis, nil }, nil
}

func fetchComponents(published map[string]openapi.GroupVersion, gv kschema.GroupVersion) (map[string]*openAPI, error) {
	root := "apis"
	if gv.Group == "" {
		root = "api"
	}
	endpoint, ok := published[path.Join(root, gv.String())]
	if !ok {
		return nil, nil
	}
	var document struct {
		Components struct {
			Schemas map[string]*openAPI `json:"schemas"`
		} `json:"components"`
	}
	data, err := endpoint.Schema("application/json")
	if err == nil {
		err = json.Unmarshal(data, &document)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the cluster's schema of %s: %w", gv, err)
	}
	return document.Components.Schemas, nil
}

func componentFor(components map[string]*openAPI, api *API, version string) *Node {
	for name, component := range components {
		for _, gvk := range component.Kinds {
			if gvk.Group == api.Group && gvk.Version == version && gvk.Kind == api.Kind {
				c := converter{components: components, named: map[string]*Node{}}
				return asResource(c.component(name), api.Namespaced, countsGenerations(api.Group))
			}
		}
	}
	return nil
}
