package typecheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"pgregory.net/rapid"

	"github.com/inflightops/inflightops/compiler/internal/check/typecheck"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/celenv"
)

// rules draws logic over tests and reads of two optional fields.
func rules(depth int) *rapid.Generator[string] {
	atom := rapid.SampledFrom([]string{
		"true", "false", "has(object.status)", "has(object.status.ready)", "has(object.status.phase)", "'ready' in object.status",
		"object.status.ready > 0", "object.status.?ready.orValue(1) > 0", "object.?status.?ready.orValue(0) > 0",
		"object.?status.?ready.orValue(0) == 0", "object.?status.?ready.value() > 0", "object.status.phase == 'Done'",
		"object.?status.?phase.orValue('') == 'Done'", "object.?status.?phase.orValue('Running') == 'Running'",
		"object.?status.?phase.orValue('') in ['', 'Running']",
	})
	if depth == 0 {
		return atom
	}
	return rapid.Custom(func(t *rapid.T) string {
		form := rapid.SampledFrom([]string{"%s", "!(%s)", "(%s && %s)", "(%s || %s)", "(%s ? %s : %s)", "((%s) == false)"}).Draw(t, "form")
		operands := make([]any, strings.Count(form, "%s"))
		for i := range operands {
			operands[i] = rules(depth-1).Draw(t, "operand")
		}
		return fmt.Sprintf(form, operands...)
	})
}

// The evaluator is the judge: a rule with no unguarded read is never unknown, and one called constant is.
func TestFindingsAgreeWithEvaluation(t *testing.T) {
	objects := []map[string]any{{}}
	for _, ready := range []any{nil, int64(0), int64(1)} {
		for _, phase := range []any{nil, "Done", "Running"} {
			status := map[string]any{}
			for key, value := range map[string]any{"ready": ready, "phase": phase} {
				if value != nil {
					status[key] = value
				}
			}
			objects = append(objects, map[string]any{"status": status})
		}
	}
	subject := widget(t)
	for seed := range 2000 {
		source := rules(1 + seed%3).Example(seed)
		code, err := celenv.Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		checker := typecheck.New(subject, nil)
		checker.Rule(typecheck.Expression{Code: code}, false)
		found := map[diag.Code]string{}
		for _, finding := range checker.Findings {
			found[finding.Code] = finding.Message
		}
		for _, object := range objects {
			activation, err := cel.NewActivation(map[string]any{"object": object})
			if err != nil {
				t.Fatal(err)
			}
			switch value, err := code.Eval(activation); {
			case err != nil && found[diag.UnguardedRead] == "":
				t.Fatalf("%s passes, but is unknown on %v: %v", source, object, err)
			case value == types.True && strings.Contains(found[diag.ConstantRule], "never"),
				value == types.False && strings.Contains(found[diag.ConstantRule], "always"):
				t.Fatalf("%s is %v on %v, yet %s", source, value, object, found[diag.ConstantRule])
			}
		}
	}
}
