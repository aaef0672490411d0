// Package celenv defines the CEL dialect of rules: its libraries, its macros and
// its cost limit. The operator and ifoctl both compile through it.
package celenv

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"
)

// The names that an expression can read.
const (
	ObjectName    = "object"
	VariablesName = "variables"
)

// Base returns the dialect with no names declared, to be extended for typed checks.
func Base() *cel.Env { return base() }

// Untyped returns the environment that the operator compiles in.
func Untyped() *cel.Env { return untyped() }

// Kubernetes' ready-made environment rejects literals that mix types, such as a
// parent's map, so this one is assembled from the same libraries.
var base = sync.OnceValue(func() *cel.Env {
	return must(cel.NewEnv(
		cel.DefaultUTCTimeZone(true),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		// Selecting a field of a string is a type error, and must not be treated as an absent field.
		cel.EnableErrorOnBadPresenceTest(true),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		ext.Strings(ext.StringsVersion(2)),
		ext.Sets(),
		ext.Lists(ext.ListsVersion(3)),
		ext.Math(),
		ext.Bindings(),
		ext.TwoVarComprehensions(),
		library.URLs(),
		library.Regex(),
		library.Lists(library.ListsVersion(1)),
		library.Quantity(),
		library.IP(),
		library.CIDR(),
		library.Format(),
		library.SemverLib(library.SemverVersion(1)),
		cel.Macros(hasMacro(), conditionMacro()),
		conditionFunction(),
		lenientTimestamps(),
	))
})

var untyped = sync.OnceValue(func() *cel.Env {
	return must(Base().Extend(
		cel.Variable(ObjectName, cel.DynType),
		cel.Variable(VariablesName, cel.MapType(cel.StringType, cel.DynType)),
	))
})

func must(env *cel.Env, err error) *cel.Env {
	if err != nil {
		panic(fmt.Sprintf("the CEL libraries conflict: %v", err))
	}
	return env
}
