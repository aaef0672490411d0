// Package eval tries one expression on objects, exactly as a rule would see them.
package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/google/cel-go/common/types/ref"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/check/lint"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Result is an expression's value for one object, or why it has none.
type Result struct {
	Subject v1alpha1.Subject
	Value   ref.Val
	Err     error
	// Placed is set by Place.
	Placed *lifecycle.Record

	object map[string]any
}

// Variables returns the variables of the project's ruleset of that name or, failing that, of the shipped one.
func Variables(p *project.Project, name string) ([]v1alpha1.Variable, error) {
	if name == "" {
		return nil, nil
	}
	shipped, err := ruleset.Load([]string{ruleset.AllBuiltin}, nil)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, set := range slices.Concat(p.Packs, shipped).RuleSets() {
		if set.Name == name {
			return set.Spec.Variables, nil
		}
		names = append(names, set.Name)
	}
	return nil, fmt.Errorf("there is no ruleset %q%s", name, text.DidYouMean(name, names))
}

// ReadObjects returns the JSON of every object in files, folders and standard input.
func ReadObjects(paths []string, stdin io.Reader) ([][]byte, error) {
	var objects [][]byte
	for _, path := range paths {
		files, err := source.Find(path, stdin)
		if err != nil {
			return nil, err
		}
		before := len(objects)
		for _, file := range files {
			documents, err := file.Objects()
			if errors.Is(err, source.ErrNoObjects) && file.Named {
				documents, err = file.Documents() // A scrap with only a status is enough to try an expression on.
			}
			if err != nil && !errors.Is(err, source.ErrNoObjects) {
				return nil, err
			}
			for _, document := range documents {
				objects = append(objects, document.JSON())
			}
		}
		if len(objects) == before {
			return nil, fmt.Errorf("%s: %w", source.DisplayName(path), source.ErrNoObjects)
		}
	}
	return objects, nil
}

// Run evaluates the expression on each object. The findings are what lint says of it for the
// objects' kinds: has() of a misspelt field is false like any other. If one is an error, nothing is evaluated.
func Run(p *project.Project, expression string, variables []v1alpha1.Variable, objects [][]byte) ([]Result, diag.List, error) {
	compiled := p.Programs.Compile(&v1alpha1.OperationRuleSet{Spec: v1alpha1.OperationRuleSetSpec{Variables: variables}})
	var results []Result
	var findings diag.List
	checked := map[kschema.GroupVersionKind]bool{}
	for _, data := range objects {
		object, err := program.Decode(data)
		if err != nil {
			return nil, nil, fmt.Errorf("the input is %w", err)
		}
		result := Result{Subject: lifecycle.SubjectOf(object).Subject, object: object}
		if kind := kschema.FromAPIVersionAndKind(result.Subject.APIVersion, result.Subject.Kind); !checked[kind] {
			checked[kind] = true
			shape, err := shapeOf(p.Schemas, kind)
			if err != nil {
				return nil, nil, err
			}
			findings = append(findings, lint.ForRunning(lint.Expression(expression, variables, shape, p.Programs))...)
			if findings.Fails(false) {
				return nil, findings, nil
			}
		}
		code, err := p.Programs.Expression(expression)
		if err != nil {
			return nil, nil, err
		}
		result.Value, result.Err = code.Eval(compiled.Activation(object))
		results = append(results, result)
	}
	return results, findings, nil
}

func shapeOf(schemas *schema.Catalog, kind kschema.GroupVersionKind) (*schema.Node, error) {
	if kind.Kind == "" {
		return schema.Untyped(), nil
	}
	resource, err := schemas.LookupKind(kind)
	return cmp.Or(resource, &schema.Resource{Root: schema.Untyped()}).Root, err
}
