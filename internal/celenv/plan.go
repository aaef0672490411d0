package celenv

import (
	"fmt"
	"slices"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"
)

// plan makes a program that charges the meter for each loop iteration, and for each call whose work depends on its arguments.
func plan(checked *ast.AST) (cel.Program, error) {
	rounds := roundCosts(checked.Expr())
	if len(rounds) > 0 {
		checked = withMeteredKeys(checked)
	}
	return Untyped().PlanProgram(checked, cel.EvalOptions(cel.OptOptimize),
		cel.CustomDecoratorV2(func(step interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
			if cost, found := rounds[step.ID()]; found {
				return &meteredValue{InterpretableV2: step, charge: func(m *meter, _ ref.Val) { m.spend(cost) }}, nil
			}
			if call, ok := step.(interpreter.InterpretableCall); ok {
				return meterCall(call)
			}
			return step, nil
		}))
}

// roundCosts returns the cost of one iteration of each loop, by the ID of its condition.
// It covers the steps that are not charged individually.
func roundCosts(root ast.Expr) map[int64]work {
	costs := map[int64]work{}
	ast.PreOrderVisit(root, ast.NewExprVisitor(func(expr ast.Expr) {
		if expr.Kind() != ast.ComprehensionKind {
			return
		}
		loop, steps := expr.AsComprehension(), 0
		ast.PreOrderVisit(loop.LoopStep(), ast.NewExprVisitor(func(ast.Expr) { steps++ }))
		costs[loop.LoopCondition().ID()] = perCall * work(2+steps/16)
	}))
	return costs
}

// withMeteredKeys returns a copy in which each computed key passes through dyn(). Indexing is not a call,
// yet it hashes the key, and copies it into the error if there is no such entry.
func withMeteredKeys(checked *ast.AST) *ast.AST {
	tree, factory, nextID := ast.Copy(checked), ast.NewExprFactory(), ast.MaxID(checked)
	metered := func(key ast.Expr) ast.Expr {
		if key.Kind() == ast.LiteralKind {
			return key
		}
		nextID++
		return factory.NewCall(nextID, overloads.TypeConvertDyn, key)
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(expr ast.Expr) {
		if call := expr.AsCall(); call.FunctionName() == operators.Index || call.FunctionName() == operators.OptIndex {
			call.Args()[1] = metered(call.Args()[1])
		}
		entries := expr.AsMap().Entries()
		for i, entry := range entries {
			pair := entry.AsMapEntry()
			entries[i] = factory.NewMapEntry(entry.ID(), metered(pair.Key()), pair.Value(), pair.IsOptional())
		}
	}))
	return tree
}

// meteredValue charges for a value before anything is done with it.
type meteredValue struct {
	interpreter.InterpretableV2
	charge func(*meter, ref.Val)
}

func (v *meteredValue) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	value := v.InterpretableV2.Exec(frame)
	v.charge(meterOf(frame), value)
	return value
}

func (v *meteredValue) Eval(activation interpreter.Activation) ref.Val {
	return v.Exec(interpreter.AsFrame(activation))
}

// meteredCall evaluates a call's arguments, charges for the call, and only then makes it.
type meteredCall struct {
	interpreter.InterpretableCall
	args []interpreter.InterpretableV2
	// price is nil for a call that is free.
	price price
	bound *functions.Overload
	// optimizable is args, with the first charged for by itself. See Args.
	optimizable []interpreter.InterpretableV2
}

func meterCall(call interpreter.InterpretableCall) (interpreter.InterpretableV2, error) {
	function, args := call.Function(), call.Args()
	cost, classified := prices()[function]
	if !classified {
		return nil, fmt.Errorf("the function %s has no price", function)
	}
	if slices.Contains(comparisons, function) && slices.ContainsFunc(args, isShortConstant) {
		cost = nil
	}
	if cost == nil && !slices.Contains(orderings, function) {
		return call, nil
	}
	bound, found := bindings()[call.OverloadID()]
	if !found {
		bound = bindings()[function]
	}
	if bound == nil {
		return nil, fmt.Errorf("the function %s has no implementation", function)
	}
	first := func(m *meter, value ref.Val) { m.spend(length(value) * perComparedByte) }
	if search, isRegex := regexSearches[function]; isRegex {
		if constant, ok := args[1].(interpreter.InterpretableConst); ok {
			size := regexSize(text(constant.Value()))
			first = func(m *meter, value ref.Val) { m.spend(perCall + search(length(value), size)) }
		}
	}
	optimizable := slices.Clone(args)
	if len(args) > 1 {
		optimizable[0] = &meteredValue{InterpretableV2: args[0], charge: first}
	}
	return &meteredCall{InterpretableCall: call, args: args, price: cost, bound: bound, optimizable: optimizable}, nil
}

// isShortConstant reports whether comparing anything with a value takes no time.
func isShortConstant(step interpreter.InterpretableV2) bool {
	constant, ok := step.(interpreter.InterpretableConst)
	return ok && items(constant.Value()) == 0 && length(constant.Value()) < 256
}

// Args is for CEL's optimizers, which replace a call that has a constant pattern or a constant
// list with one of their own. That one takes these arguments, so it is still charged for.
func (c *meteredCall) Args() []interpreter.InterpretableV2 { return c.optimizable }

func (c *meteredCall) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	values := make([]ref.Val, len(c.args))
	for i, arg := range c.args {
		if values[i] = arg.Exec(frame); types.IsUnknownOrError(values[i]) {
			return values[i]
		}
	}
	if c.price != nil {
		m := meterOf(frame)
		m.spend(perCall)
		c.price(m, values)
	}
	return types.LabelErrNode(c.ID(), c.invoke(values))
}

func (c *meteredCall) Eval(activation interpreter.Activation) ref.Val {
	return c.Exec(interpreter.AsFrame(activation))
}

func (c *meteredCall) invoke(values []ref.Val) ref.Val {
	switch bound := c.bound; {
	case bound.OperandTrait != 0 && !values[0].Type().HasTrait(bound.OperandTrait):
		return types.NewErr("no such overload: %s", c.Function())
	case len(values) == 1 && bound.Unary != nil:
		return bound.Unary(values[0])
	case len(values) == 2 && bound.Binary != nil:
		return bound.Binary(values[0], values[1])
	default:
		return bound.Function(values...)
	}
}

// bindings has the implementations by overload ID and by function name, as CEL's planner looks them up.
var bindings = sync.OnceValue(func() map[string]*functions.Overload {
	byName := map[string]*functions.Overload{}
	for _, function := range Untyped().Functions() {
		// An error here also fails every compilation.
		all, _ := function.Bindings()
		for _, binding := range all {
			byName[binding.Operator] = binding
		}
	}
	for _, function := range orderings {
		byName[function] = refusingNaN(byName[function])
	}
	// The planner has these two built in.
	byName[operators.Equals] = &functions.Overload{Binary: types.Equal}
	byName[operators.NotEquals] = &functions.Overload{Binary: func(a, b ref.Val) ref.Val { return types.Bool(types.Equal(a, b) != types.True) }}
	return byName
})
