package program

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inflightops/inflightops/internal/celenv"
)

// activation gives expressions the subject, and each variable when it is first read.
type activation struct {
	program *Program
	object  map[string]any
	values  []ref.Val
	// namespace is the subject's. The cost of evaluation is charged to it.
	namespace string
}

// Activation returns what the program's expressions see of a subject, for evaluating others beside them.
// It is not safe for concurrent use.
func (p *Program) Activation(object map[string]any) cel.Activation {
	return p.activation(object)
}

func (p *Program) activation(object map[string]any) *activation {
	namespace := (&unstructured.Unstructured{Object: object}).GetNamespace()
	return &activation{program: p, object: object, namespace: namespace, values: make([]ref.Val, len(p.variables))}
}

func (a *activation) Parent() cel.Activation { return nil }

func (a *activation) ResolveName(name string) (any, bool) {
	if name == celenv.ObjectName {
		return a.object, true
	}
	at := a.program.variableIndex(name)
	if at < 0 {
		return nil, false
	}
	if a.values[at] == nil {
		value, err := a.program.variables[at].value.evalVariable(a)
		if err != nil {
			value = types.WrapErr(fmt.Errorf("%s: %w", name, err))
		}
		a.values[at] = value
	}
	return a.values[at], true
}
