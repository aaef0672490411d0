package celenv

import (
	"math"

	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

var orderings = []string{operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals}

// refusingNaN makes an ordering fail on NaN. CEL answers false, so `done / total < 1.0` would read as finished while both are zero.
func refusingNaN(ordering *functions.Overload) *functions.Overload {
	return &functions.Overload{OperandTrait: ordering.OperandTrait, Binary: func(a, b ref.Val) ref.Val {
		if isNaN(a) || isNaN(b) {
			return types.NewErr("NaN values cannot be ordered")
		}
		return ordering.Binary(a, b)
	}}
}

func isNaN(value ref.Val) bool {
	number, ok := value.(types.Double)
	return ok && math.IsNaN(float64(number))
}
