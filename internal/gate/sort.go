package gate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

type comparison = func(a, b *v1alpha1.InFlightOperation) int

func by[T cmp.Ordered](key func(*v1alpha1.InFlightOperation) T) comparison {
	return func(a, b *v1alpha1.InFlightOperation) int { return cmp.Compare(key(a), key(b)) }
}

func comparisons() map[string]comparison {
	type op = v1alpha1.InFlightOperation
	classes := v1alpha1.Classes()
	return map[string]comparison{
		"age":       by(func(o *op) int64 { return o.StartTime().Unix() }),
		"class":     by(func(o *op) int { return slices.Index(classes, o.EffectiveClass()) }),
		"component": by(func(o *op) string { return o.Spec.Component }),
		"kind":      by(func(o *op) string { return o.Spec.Subject.Kind }),
		"name":      by(func(o *op) string { return o.Spec.Subject.Name }),
		"namespace": by(func(o *op) string { return o.Spec.Subject.Namespace }),
		"operation": by(func(o *op) string { return o.Spec.Operation }),
		"progress":  by(func(o *op) int32 { return ptr.Deref(o.Status.Progress, -1) }),
	}
}

// SortKeys returns the keys that Sort takes.
func SortKeys() []string {
	return slices.Sorted(maps.Keys(comparisons()))
}

// Sort orders operations by one of SortKeys, then by subject. By age, the oldest comes first.
func Sort(operations []*v1alpha1.InFlightOperation, key string) {
	first := comparisons()[key]
	slices.SortFunc(operations, func(a, b *v1alpha1.InFlightOperation) int {
		if order := first(a, b); order != 0 {
			return order
		}
		x, y := &a.Spec.Subject, &b.Spec.Subject
		return cmp.Or(strings.Compare(x.Namespace, y.Namespace), strings.Compare(x.Kind, y.Kind), strings.Compare(x.Name, y.Name),
			a.StartTime().Compare(b.StartTime()), strings.Compare(a.Name, b.Name))
	})
}
