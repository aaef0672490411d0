package suite

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// Failure is the event at which a test went wrong.
type Failure struct {
	test        *Test
	event       int
	differences []Difference
	rules       variant
	// object is the subject's state at that event.
	object map[string]any
	state  State
}

// Position returns the key of the case or step that the first difference contradicts.
func (f *Failure) Position() diag.Position {
	document := f.test.Events[f.event].document
	for _, key := range []string{f.differences[0].key, "expect", "active"} {
		if key != "" && document.Has(key) {
			return document.KeyPosition(key)
		}
	}
	return document.Position("")
}

// Describe returns want and got for each difference, then the values that decided it.
// The manifest is that of the ruleset under test.
func (f *Failure) Describe(manifest *source.Document) string {
	d := describer{Failure: f, manifest: manifest, result: f.rules.program.Evaluate(f.object)}
	var causes []cause
	for _, difference := range f.differences {
		d.printf("wrong %s\n  want: %s\n  got:  %s", difference.Subject, difference.Want, difference.Got)
		for _, c := range difference.causes {
			if !slices.Contains(causes, c) {
				causes = append(causes, c)
			}
		}
	}
	if len(d.result.Rules) == 0 {
		d.printf("the subject is outside the ruleset's namespaces or selector")
		causes = nil
	}
	for _, c := range causes {
		d.account(c)
	}
	return f.when() + strings.Join(d.lines, "\n")
}

func (f *Failure) when() string {
	if !f.test.Timeline {
		return ""
	}
	var elapsed time.Duration
	for _, event := range f.test.Events[:f.event+1] {
		elapsed += event.Wait
	}
	return fmt.Sprintf("step %d, at %s: ", f.event+1, elapsed)
}

type describer struct {
	*Failure
	manifest *source.Document
	result   *program.Result
	lines    []string
	// placed names the operations whose placement has been explained.
	placed []string
}

func (d *describer) printf(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (d *describer) account(c cause) {
	switch label, isLabel := strings.CutPrefix(c.aspect, labelPrefix); {
	case c.aspect == aspectVerdict || c.aspect == "class":
		d.verdict(c.operation)
	case c.aspect == aspectOutcome:
		d.outcome(c.operation)
	case c.aspect == "nodes" || c.aspect == "partialNodes" || c.aspect == "cause":
		d.placement(c.operation)
	case isLabel:
		for i, computed := range d.rules.spec.LabelExpressions {
			if computed.Key == label {
				d.expression(c.aspect, fmt.Sprintf("spec.labelExpressions[%d].expression", i))
			}
		}
	case strings.HasPrefix(c.aspect, "spec."):
		d.expression(c.operation+" loses a detail", c.aspect)
	default:
		if rule := d.firstMatch(c.operation); rule >= 0 {
			d.expression(c.aspect+" of "+c.operation, d.detailField(rule, c.aspect))
		}
	}
}

// verdict explains the rule that gives the operation its verdict or, if none matches, all of them.
func (d *describer) verdict(operation string) {
	if first := d.firstMatch(operation); first >= 0 {
		d.expression(operation+" matches", ruleField(first, "expression"))
	} else {
		for i, rule := range d.rules.spec.Rules {
			switch {
			case rule.Operation != operation:
			case rule.Disabled:
				d.printf("%s is disabled (%s); the test can list it under enable", operation, d.place(ruleField(i, "disabled")))
			case d.result.Rules[i] == program.Unknown:
				d.expression(operation+" is unknown", ruleField(i, "expression"))
			default:
				d.expression(operation+" does not match", ruleField(i, "expression"))
			}
		}
		d.lingering(operation)
	}
	for i, rule := range d.rules.spec.Rules {
		if d.result.Rules[i] == program.Match && slices.Contains(rule.Supersedes, operation) {
			d.expression(rule.Operation+" matches, and supersedes "+operation, ruleField(i, "expression"))
		}
	}
}

// lingering says why an operation that does not match is still Active.
func (d *describer) lingering(operation string) {
	switch {
	case !slices.ContainsFunc(d.state.Active, func(r lifecycle.Record) bool { return r.Operation == operation }):
	case slices.Contains(Unknown(d.result), operation):
		d.printf("%s stays Active while it is unknown", operation)
	default:
		d.printf("%s has no outcome, so it stays Active until it has not matched for %s", operation, d.test.Debounce)
	}
}

// placement explains the nodes of each rule that matches, and says which pods were looked for.
func (d *describer) placement(operation string) {
	if slices.Contains(d.placed, operation) {
		return
	}
	d.placed = append(d.placed, operation)
	var fields []string
	for i, rule := range d.rules.spec.Rules {
		if field := d.detailField(i, "nodes"); rule.Operation == operation && d.result.Rules[i] == program.Match && !slices.Contains(fields, field) {
			fields = append(fields, field)
			d.expression("nodes of "+operation, field)
		}
	}
	hasPods := slices.ContainsFunc(d.test.Events[:d.event+1], func(e Event) bool { return e.Pods != nil })
	for _, record := range d.state.Active {
		if record.Operation != operation {
			continue
		}
		for _, selector := range record.Placement.Selectors {
			d.printf("%s looks for pods by %s", operation, selector)
		}
		if len(record.Placement.Selectors) > 0 && !hasPods {
			d.printf("the test gives no pods, so they are unknown; write pods: [] for none")
		}
		if rule := d.firstMatch(operation); rule >= 0 && !record.Placement.Complete {
			d.expression("pods of "+operation, d.detailField(rule, "pods"))
		}
	}
}

func (d *describer) outcome(operation string) {
	var fields []string
	for i, rule := range d.rules.spec.Rules {
		if field := d.detailField(i, aspectOutcome); rule.Operation == operation && !rule.Disabled && !slices.Contains(fields, field) {
			fields = append(fields, field)
			d.expression("outcome of "+operation, field)
		}
	}
}

// expression explains the expression at field, if the ruleset has one there.
func (d *describer) expression(heading, field string) {
	text := d.manifest.String(field)
	if text == "" {
		return
	}
	d.printf("%s (%s)", heading, d.place(field))
	for _, line := range explain(text, d.rules.spec.Variables, d.rules.program.Activation(d.object)) {
		d.printf("  %s", line)
	}
}

func (d *describer) place(field string) string {
	position := d.manifest.Position(field)
	position.Column = 0
	return position.String()
}

func (d *describer) firstMatch(operation string) int {
	for i, verdict := range d.result.Rules {
		if verdict == program.Match && d.rules.spec.Rules[i].Operation == operation {
			return i
		}
	}
	return -1
}

// detailField returns where a rule's detail is computed: in the rule, or else at spec level.
func (d *describer) detailField(rule int, detail string) string {
	if field := ruleField(rule, detail+"Expression"); d.manifest.String(field) != "" {
		return field
	}
	return "spec." + detail + "Expression"
}

func ruleField(rule int, name string) string {
	return fmt.Sprintf("spec.rules[%d].%s", rule, name)
}
