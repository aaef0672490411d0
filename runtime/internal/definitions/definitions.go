// Package definitions checks that the installed CRDs can store all that this version writes and reads.
// The API server drops a field that its CRD does not know, and says nothing.
package definitions

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// ErrUnusable is wrapped by each error that only a change of the CRDs can fix.
var ErrUnusable = errors.New("apply this release's CRDs with `kubectl apply --server-side --force-conflicts -k kustomize/crd`")

// Kinds maps the names of resources to their Go types.
type Kinds map[string]reflect.Type

// Core returns the kinds that every manager needs.
func Core() Kinds {
	return Kinds{
		v1alpha1.InFlightOperationResource: reflect.TypeFor[v1alpha1.InFlightOperation](),
		v1alpha1.OperationRuleSetResource:  reflect.TypeFor[v1alpha1.OperationRuleSet](),
	}
}

// Check fails if a CRD is missing, is the reference operator's, or is older than this version.
func (k Kinds) Check(ctx context.Context, client rest.Interface) error {
	for _, resource := range slices.Sorted(maps.Keys(k)) {
		name := resource + "." + v1alpha1.Group
		result := client.Get().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", name).Do(ctx)
		if err := result.Error(); apierrors.IsNotFound(err) {
			return fmt.Errorf("the CRDs of %s are not installed (%s is missing): %w", v1alpha1.GroupVersion, name, ErrUnusable)
		} else if err != nil {
			return fmt.Errorf("reading the CRD %s: %w", name, err)
		}
		definition, _ := result.Raw()
		if !gjson.ValidBytes(definition) {
			return fmt.Errorf("reading the CRD %s: the reply is not JSON", name)
		}
		version := gjson.GetBytes(definition, `spec.versions.#(name=="`+v1alpha1.GroupVersion.Version+`")`)
		if resource == v1alpha1.InFlightOperationResource && version.Get("subresources.status").Exists() {
			return fmt.Errorf("the InFlightOperation CRD has a status subresource, as the reference operator's does, and would drop every status; "+
				"to upgrade, stop that operator and %w, which keeps the stored objects", ErrUnusable)
		}
		if missing := missingFields(k[resource], version.Get("schema.openAPIV3Schema"), ""); len(missing) > 0 {
			return fmt.Errorf("the CRD %s is older than this manager, and would drop %s: %w", name, strings.Join(missing, ", "), ErrUnusable)
		}
	}
	return nil
}

// missingFields returns the paths of the fields of our API's types that a schema lacks.
func missingFields(goType reflect.Type, schema gjson.Result, prefix string) (missing []string) {
	switch goType.Kind() {
	case reflect.Pointer:
		return missingFields(goType.Elem(), schema, prefix)
	case reflect.Slice:
		return missingFields(goType.Elem(), schema.Get("items"), prefix)
	}
	if goType.Kind() != reflect.Struct || goType.PkgPath() != reflect.TypeFor[v1alpha1.Target]().PkgPath() {
		return nil
	}
	properties := schema.Get("properties").Map()
	for field := range goType.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch property, found := properties[name]; {
		case name == "":
			missing = append(missing, missingFields(field.Type, schema, prefix)...)
		case found:
			missing = append(missing, missingFields(field.Type, property, prefix+name+".")...)
		default:
			missing = append(missing, prefix+name)
		}
	}
	return missing
}
