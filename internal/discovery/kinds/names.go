package kinds

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Resolve takes a kind, a plural or a short name in any letter case, with an optional .GROUP or
// .VERSION.GROUP. Where kubectl would pick one of several groups it keeps all, so as to miss nothing.
func (c Catalog) Resolve(name string) Set {
	set := Set{name: name}
	short, suffix, _ := strings.Cut(strings.ToLower(name), ".")
	for _, kind := range c.kinds {
		inGroup := suffix == "" || suffix == kind.Group || suffix == kind.Version+"."+kind.Group
		if inGroup && kind.IsCalled(short) {
			set.served = append(set.served, kind.GroupKind)
		}
	}
	return set
}

// Set holds the kinds that one name stands for.
type Set struct {
	name   string
	served []schema.GroupKind
}

// Served reports whether the API server serves any of the kinds.
func (s Set) Served() bool {
	return len(s.served) > 0
}

// Has reports whether the name stands for kind. A kind's own name does so even if it is no longer served.
func (s Set) Has(kind schema.GroupKind) bool {
	return slices.Contains(s.served, kind) || strings.EqualFold(s.name, kind.Kind)
}

// InGroup reports whether any of the kinds is in group.
func (s Set) InGroup(group string) bool {
	return slices.ContainsFunc(s.served, func(kind schema.GroupKind) bool { return kind.Group == group })
}

// Of returns the group and kind of an object with the given apiVersion.
func Of(apiVersion, kind string) schema.GroupKind {
	return schema.FromAPIVersionAndKind(apiVersion, kind).GroupKind()
}
