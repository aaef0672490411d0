package celenv

import (
	"errors"
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
	kubecel "k8s.io/apiserver/pkg/cel"
)

// CostLimit bounds one evaluation of one expression. A unit is about one call on small arguments.
const CostLimit = 100_000

var (
	// ErrCostLimit is the error of an evaluation that would have passed CostLimit.
	ErrCostLimit = fmt.Errorf("cost limit of %d exceeded", CostLimit)
	// ErrRefused is wrapped beside ErrCostLimit if a call was refused before the evaluation had done much work.
	ErrRefused = errors.New("a call's arguments are too large")
)

// work is cost in hundredths of a unit: one is about what copying a byte takes. It is a float so that products cannot overflow.
type work = float64

const (
	perCall work = 100
	// perItem is for visiting one entry of a list or a map.
	perItem work = 25
	// perComparedByte is for comparing, hashing or counting bytes, which is faster than copying or parsing them.
	perComparedByte work = 1.0 / 16
	budget               = CostLimit * perCall
)

// meterName is how calls find their evaluation's meter. Rule authors cannot refer to it.
const meterName = "@meter"

// meter counts the cost of one evaluation, and charges before each call. CEL's own cost tracking charges only after a call
// has returned, which is too late for one that runs for hours, and its overhead is quadratic in a loop's length.
type meter struct {
	cel.Activation
	spent work
}

func (m *meter) ResolveName(name string) (any, bool) {
	if name == meterName {
		return m, true
	}
	return m.Activation.ResolveName(name)
}

// meterOf returns a fresh meter for the conversions of constants that are done during compilation.
func meterOf(frame *interpreter.ExecutionFrame) *meter {
	found, _ := frame.ResolveName(meterName)
	if m, ok := found.(*meter); ok {
		return m
	}
	return &meter{}
}

// spend charges for work that is about to be done, or ends the evaluation. It panics, as CEL's own limit
// does, since `||` and `exists` would pass over an error value and go on.
func (m *meter) spend(amount work) {
	if m.spent+amount > budget {
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
	}
	m.spent += amount
}

// exceeded returns the error of an evaluation that spend has ended.
func (m *meter) exceeded() error {
	if m.spent < budget/100 {
		return fmt.Errorf("%w: %w", ErrCostLimit, ErrRefused)
	}
	return ErrCostLimit
}

// traverse charges for one pass over all of a value, and returns what that came to.
// A part that is shared counts each time that it is reached, as it would for the call.
func (m *meter) traverse(value ref.Val, perByte work) work {
	before := m.spent
	m.visit(value, perByte, 0)
	return m.spent - before
}

func (m *meter) visit(value ref.Val, perByte work, depth int) {
	// flatten and format copy what they have made once for each level above it.
	m.spend((perItem + length(value)*perByte) * work(1+depth/16))
	switch value := value.(type) {
	case *types.Optional:
		if value.HasValue() {
			m.visit(value.GetValue(), perByte, depth+1)
		}
	case traits.Mapper:
		for keys := value.Iterator(); keys.HasNext() == types.True; {
			key := keys.Next()
			m.visit(key, perByte, depth+1)
			entry, _ := value.Find(key)
			m.visit(entry, perByte, depth+1)
		}
	case traits.Lister:
		for entries := value.Iterator(); entries.HasNext() == types.True; {
			m.visit(entries.Next(), perByte, depth+1)
		}
	}
}

// length returns the bytes of a value that has no entries.
func length(value ref.Val) work {
	switch value := value.(type) {
	case types.String:
		return work(len(value))
	case types.Bytes:
		return work(len(value))
	// These are compared by writing them out, so their bytes count as copied.
	case kubecel.URL:
		return work(len(value.String())) / perComparedByte
	case kubecel.Semver:
		return work(len(value.String())) / perComparedByte
	default:
		return 0
	}
}

// items returns the number of entries in a list or a map, and 0 for anything else.
func items(value ref.Val) work {
	switch value.(type) {
	case traits.Lister, traits.Mapper:
		count, _ := value.(traits.Sizer).Size().(types.Int)
		return work(count)
	default:
		return 0
	}
}
