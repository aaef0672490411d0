package gate

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/internal/text"
)

// Ref names an operation as NAME, or a subject as KIND/NAME or KIND/NAMESPACE/NAME.
type Ref struct {
	Kind, Namespace, Name string
}

// ParseRef reads a Ref.
func ParseRef(s string) (Ref, error) {
	parts := strings.Split(s, "/")
	switch {
	case len(parts) > 3 || slices.Contains(parts, ""):
		return Ref{}, fmt.Errorf("%q is none of NAME, KIND/NAME and KIND/NAMESPACE/NAME", s)
	case len(parts) == 3:
		return Ref{Kind: parts[0], Namespace: parts[1], Name: parts[2]}, nil
	case len(parts) == 2:
		return Ref{Kind: parts[0], Name: parts[1]}, nil
	}
	return Ref{Name: s}, nil
}

// SubjectRef returns the full Ref of op's subject.
func SubjectRef(op *v1alpha1.InFlightOperation) Ref {
	return Ref{Kind: op.Spec.Subject.Kind, Namespace: op.Spec.Subject.Namespace, Name: op.Spec.Subject.Name}
}

func (r Ref) String() string {
	return strings.Join(slices.DeleteFunc([]string{r.Kind, r.Namespace, r.Name}, func(part string) bool { return part == "" }), "/")
}

// Resolve looks the kind up in catalog.
func (r Ref) Resolve(catalog kinds.Catalog) ResolvedRef {
	return ResolvedRef{Ref: r, kinds: catalog.Resolve(r.Kind)}
}

// ResolvedRef is a Ref that can be matched.
type ResolvedRef struct {
	Ref
	kinds kinds.Set
}

// Names reports whether the Ref names op or its subject.
func (r ResolvedRef) Names(op *v1alpha1.InFlightOperation) bool {
	if r.Kind == "" {
		return r.Name == op.Name
	}
	subject := &op.Spec.Subject
	return r.NamesObject(kinds.Of(subject.APIVersion, subject.Kind), subject.Namespace, subject.Name)
}

// NamesObject reports whether the Ref names that object. The name may have the escapes with which the operator stores it.
func (r ResolvedRef) NamesObject(kind schema.GroupKind, namespace, name string) bool {
	return (r.Name == name || text.Storable(r.Name) == name) && (r.Namespace == "" || r.Namespace == namespace) && r.kinds.Has(kind)
}
