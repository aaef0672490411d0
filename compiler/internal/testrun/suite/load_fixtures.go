package suite

import (
	"cmp"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// state is one state of a subject, with the documents that it was made from: a fixture, then its patches.
type state struct {
	json   []byte
	layers []*source.Document
}

// position returns where the field was last written.
func (s *state) position(field string) diag.Position {
	for _, layer := range slices.Backward(s.layers) {
		if layer.Has(field) {
			return layer.KeyPosition(field)
		}
	}
	return s.layers[0].Position(field)
}

// readFixture returns the item's file or object. It returns nil if there is neither, and after reporting a fault.
func (l *loader) readFixture(item *source.Document, fixture Fixture) *state {
	switch {
	case item.Has("file") && item.Has("object"):
		l.errorf(item.KeyPosition("object"), diag.InvalidValue, "give a file or an object, not both")
	case fixture.File != "":
		return l.readFile(item, fixture.File)
	case fixture.Object != nil:
		object := item.Sub("object")
		return &state{json: object.JSON(), layers: []*source.Document{object}}
	case item.Has("file"):
		l.errorf(item.KeyPosition("file"), diag.InvalidValue, "file is empty")
	case item.Has("object"):
		l.errorf(item.KeyPosition("object"), diag.InvalidValue, "object is empty")
	}
	return nil
}

// fixtureFile resolves a path against the suite's file, and notes it among the suite's inputs. It returns false after reporting a fault.
func (l *loader) fixtureFile(item *source.Document, name string) (source.File, bool) {
	file, err := item.Beside(name)
	if err != nil {
		l.errorf(item.Position("file"), diag.Unreadable, "%v", err)
	} else if !slices.Contains(l.Fixtures, file.Name) {
		l.Fixtures = append(l.Fixtures, file.Name)
	}
	return file, err == nil
}

func (l *loader) readFile(item *source.Document, name string) *state {
	file, found := l.fixtureFile(item, name)
	if !found {
		return nil
	}
	name = file.Name
	if known := l.files[name]; known != nil {
		return known
	}
	documents, err := file.Documents()
	switch {
	case err != nil:
		l.errorf(item.Position("file"), diag.Unreadable, "%v", err)
	case len(documents) != 1:
		l.errorf(item.Position("file"), CodeInvalidFixture, "%s holds %d objects; a fixture is one", name, len(documents))
	default:
		l.files[name] = &state{json: documents[0].JSON(), layers: documents}
	}
	return l.files[name]
}

// patched applies the item's patch, if it has one.
func (l *loader) patched(base *state, item *source.Document) *state {
	return l.patchedBy(base, item, "patch")
}

func (l *loader) patchedBy(base *state, item *source.Document, key string) *state {
	patch := item.Sub(key)
	if base == nil || patch == nil {
		return base
	}
	if string(patch.JSON()) == null {
		l.errorf(item.KeyPosition(key), diag.InvalidValue, "%s is empty; write {} for no change", key)
		return nil
	}
	merged, err := jsonpatch.MergePatch(base.json, patch.JSON())
	if err != nil {
		l.errorf(item.KeyPosition(key), CodeInvalidFixture, "the patch does not apply: %v", err)
		return nil
	}
	return &state{json: merged, layers: append(slices.Clip(base.layers), patch)}
}

// decode returns the subject as the operator would see it, and reports whatever an API server would not serve.
func (l *loader) decode(s *state) map[string]any {
	if s == nil {
		return nil
	}
	object, err := program.Decode(s.json)
	if err != nil {
		l.errorf(s.position(""), CodeInvalidFixture, "the fixture is %v", err)
		return nil
	}
	if l.checkType(s, lifecycle.SubjectOf(object)) {
		l.checkSchema(s, object, l.ruleSet.Spec.Target.GroupVersionResource())
	}
	return object
}

func (l *loader) checkSchema(s *state, object map[string]any, target kschema.GroupVersionResource) {
	// Lint reports a schema that cannot be had.
	if resource, _ := l.schemas.Lookup(target); resource != nil {
		for _, violation := range resource.Validate(object) {
			l.errorf(s.position(violation.Field), CodeInvalidFixture, "%s %s: %s", resource.Kind, violation.Field, violation.Message)
		}
	}
}

func (l *loader) checkType(s *state, subject lifecycle.Subject) bool {
	target := l.ruleSet.Spec.Target.GroupVersionResource()
	kind := kschema.FromAPIVersionAndKind(subject.APIVersion, subject.Kind)
	isTarget, err := l.schemas.HasKind(target.GroupResource(), kind.GroupKind())
	switch {
	case err != nil:
		l.Faults = append(l.Faults, diag.FromError(err)...)
	case !isTarget || kind.Version != target.Version:
		field := "kind"
		if kind.GroupVersion() != target.GroupVersion() {
			field = "apiVersion"
		}
		l.errorf(s.position(field), CodeInvalidFixture, "the fixture is %s %s, but %s targets %s %s",
			cmp.Or(subject.APIVersion, "(no apiVersion)"), cmp.Or(subject.Kind, "(no kind)"), l.ruleSet.Name, target.GroupVersion(), target.Resource)
	default:
		return true
	}
	return false
}
