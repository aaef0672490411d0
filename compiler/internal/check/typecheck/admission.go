package typecheck

import (
	"sync"

	"github.com/google/cel-go/cel"
	celcommon "github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/celenv"
)

// Input is a name that expressions can read.
type Input struct {
	Shape *schema.Node
	// Absent, if set, says why the name is null for every request.
	Absent string
}

// Admission checks the expressions of one admission policy. It is not safe for concurrent use.
type Admission struct{ *Checker }

// NewAdmission returns a checker for expressions over the inputs. The names are those that Declare will be called with.
func NewAdmission(inputs map[string]Input, variableNames []string) Admission {
	c := New(schema.Untyped(), variableNames)
	c.inputs = inputs
	return Admission{c}
}

// admissionParser has CEL's own has(), which tests only the last step of a path, in the form that the walker knows.
var admissionParser = sync.OnceValues(func() (*cel.Env, error) {
	return celenv.Base().Extend(cel.Macros(cel.GlobalMacro(operators.Has, 1,
		func(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *celcommon.Error) {
			path := args[0]
			if path.Kind() != ast.SelectKind {
				return nil, factory.NewError(path.ID(), "has() takes a field selection")
			}
			step := path.AsSelect()
			path.SetKindCase(factory.NewCall(operators.OptSelect, step.Operand(), factory.NewLiteral(types.String(step.FieldName()))))
			return factory.NewMemberCall(celenv.HasValueFunction, path), nil
		})))
})

// Declare checks a variable and declares it. Variables are lazy, so its reads are judged where it is used.
func (a Admission) Declare(name, field, source string) {
	a.variables[name] = anything()
	if w, v := a.parse(field, source); w != nil {
		a.declare(name, v)
	}
}

// Conflict checks a guard's expression, and returns what is known when it refuses.
func (a Admission) Conflict(field, source string) Premise {
	w, result := a.parse(field, source)
	switch {
	case w == nil:
		return Premise{}
	case !result.kinds.may(kindBool):
		w.wrongResult("the expression gives %s, not a bool%s", result.typeName(), hintFor(result))
		return Premise{}
	case result.constant == types.False:
		a.report(place{field: field}, diag.Warning, diag.ConstantRule, "the guard never refuses")
	}
	a.reportRisks(result.risks)
	return Premise{result.whenTrue}
}

// Message checks a guard's message, which matters only when it refuses.
func (a Admission) Message(field, source string, refusing Premise) {
	if w, result := a.parse(field, source); w != nil {
		if !result.kinds.may(kindString) {
			w.wrongResult("the expression gives %s, not a string", result.typeName())
		}
		a.reportRisks(result.assuming(refusing.known).risks)
	}
}

// parse walks an expression. It returns no walker for one that does not parse, which is the API server's compiler's to report.
func (a Admission) parse(field, source string) (*walker, value) {
	parser, err := admissionParser()
	if err != nil {
		return nil, value{}
	}
	tree, issues := parser.Parse(source)
	if issues.Err() != nil {
		return nil, value{}
	}
	return a.walkTree(field, tree)
}

func (w *walker) input(expr ast.Expr, name string, input Input) value {
	if input.Absent != "" {
		return w.fail(expr, diag.WrongType, "%s", input.Absent)
	}
	v := fromSchema(input.Shape)
	v.path, v.label = name, name
	return v
}
