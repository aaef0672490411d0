package typecheck

import (
	"strings"

	"github.com/google/cel-go/common/types"

	"github.com/inflightops/inflightops/compiler/internal/load/schema"
)

// kinds is the set of CEL types that a value may have at run time. It is empty where there is
// no value at all, as for an item of `[]`. An operation is wrong only if no member of the set allows it.
type kinds uint16

const (
	kindBool kinds = 1 << iota
	kindInt
	kindUint
	kindDouble
	kindString
	kindBytes
	kindTimestamp
	kindDuration
	kindList
	kindMap
	kindNull
	kindOptional
	// kindOther is a quantity, a URL and the like, which the operator's own compilation tells apart.
	kindOther

	anyNumber = kindInt | kindUint | kindDouble
	anyJSON   = kindBool | kindInt | kindDouble | kindString | kindList | kindMap | kindNull
	anyKind   = kindOther<<1 - 1
)

// may reports whether a value of these kinds can be one of the wanted.
func (k kinds) may(wanted kinds) bool { return k == 0 || k&wanted != 0 }

// mayEqual is may for equality, which holds across numeric types and is always allowed with null.
func (k kinds) mayEqual(other kinds) bool {
	if other&anyNumber != 0 {
		other |= anyNumber
	}
	return other == 0 || other == kindNull || k == kindNull || k.may(other)
}

func (k kinds) String() string {
	if k&anyJSON == anyJSON {
		return "dyn"
	}
	var names []string
	for i, name := range []string{"bool", "int", "uint", "double", "string", "bytes", "timestamp", "duration", "list", "map", "null", "optional", "opaque value"} {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// kindsOfSchema goes by what arrives as JSON: a whole number is an int, even in a field of type number.
func kindsOfSchema(t schema.Type) kinds {
	switch t {
	case schema.Object:
		return kindMap
	case schema.List:
		return kindList
	case schema.String:
		return kindString
	case schema.Integer:
		return kindInt
	case schema.Number:
		return kindInt | kindDouble
	case schema.Boolean:
		return kindBool
	case schema.IntOrString:
		return kindInt | kindString
	default:
		return anyJSON
	}
}

func kindsOfType(t *types.Type) kinds {
	switch t.Kind() {
	case types.BoolKind:
		return kindBool
	case types.IntKind:
		return kindInt
	case types.UintKind:
		return kindUint
	case types.DoubleKind:
		return kindDouble
	case types.StringKind:
		return kindString
	case types.BytesKind:
		return kindBytes
	case types.TimestampKind:
		return kindTimestamp
	case types.DurationKind:
		return kindDuration
	case types.ListKind:
		return kindList
	case types.MapKind:
		return kindMap
	case types.NullTypeKind:
		return kindNull
	case types.DynKind, types.AnyKind, types.TypeParamKind:
		return anyKind
	default:
		if t.TypeName() == types.OptionalType.TypeName() {
			return kindOptional
		}
		return kindOther
	}
}
