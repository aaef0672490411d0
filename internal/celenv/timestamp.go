package celenv

import (
	"time"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// lenientTimestamps lets timestamp() take what Go, and so Kubernetes, reads beyond RFC 3339, such as the comma in the output of `date --iso-8601=ns`.
func lenientTimestamps() cel.EnvOption {
	return cel.Function(overloads.TypeConvertTimestamp,
		cel.Overload(overloads.StringToTimestamp, []*cel.Type{cel.StringType}, cel.TimestampType, cel.UnaryBinding(func(value ref.Val) ref.Val {
			if parsed, err := time.Parse(time.RFC3339, text(value)); err == nil {
				value = types.String(parsed.Format(time.RFC3339Nano))
			}
			return value.ConvertToType(types.TimestampType)
		})))
}
