package suite

import (
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// expectations reads a list of entries, which has to be written even when it is empty.
func (l *loader) expectations(item *source.Document, key string, entries []Entry) []expectation {
	if entries == nil {
		l.errorf(item.Position(key), diag.MissingKey, "%s is required; write [] for no operations", key)
	}
	var all []expectation
	var names []string
	for i, entry := range item.Items(key) {
		want := entries[i].Expected
		if want.Operation == "" {
			if faults := entry.DecodeStrict(&want); len(faults) > 0 {
				l.Faults = append(l.Faults, faults...)
				continue
			}
		}
		l.checkOperation(entry.Position("operation"), want.Operation, names)
		names = append(names, want.Operation)
		if entry.Has("class") {
			checkEnum(l, entry, "class", v1alpha1.Classes())
		}
		var started time.Time
		if want.Started != nil {
			started = l.time(entry, "started")
		}
		all = append(all, expectation{operation: want.Operation, details: detailsOf(want, started, entry)})
	}
	return all
}

func (l *loader) completions(item *source.Document, completions []Completion) []Completion {
	var names []string
	for i, entry := range item.Items("completed") {
		l.checkOperation(entry.Position("operation"), completions[i].Operation, names)
		names = append(names, completions[i].Operation)
		checkEnum(l, entry, "outcome", v1alpha1.Outcomes())
		if entry.Has("supersededBy") {
			l.checkOperation(entry.Position("supersededBy"), completions[i].SupersededBy, nil)
		}
	}
	return completions
}

func (l *loader) operations(item *source.Document, key string, names []string) []string {
	for i, entry := range item.Items(key) {
		l.checkOperation(entry.Position(""), names[i], names[:i])
	}
	return names
}

func (l *loader) enabled(item *source.Document, names []string) []string {
	for i, entry := range item.Items("enable") {
		disabled := func(rule v1alpha1.Rule) bool { return rule.Operation == names[i] && rule.Disabled }
		if l.checkOperation(entry.Position(""), names[i], names[:i]) && !slices.ContainsFunc(l.ruleSet.Spec.Rules, disabled) {
			l.errorf(entry.Position(""), diag.InvalidValue, "%s has no disabled rule to enable", names[i])
		}
	}
	return names
}

// checkOperation reports whether a rule names the operation, and the list has not named it earlier.
func (l *loader) checkOperation(at diag.Position, name string, earlier []string) bool {
	var known []string
	for _, rule := range l.ruleSet.Spec.Rules {
		known = append(known, rule.Operation)
	}
	switch {
	case name == "":
		l.errorf(at, diag.MissingKey, "operation is required")
	case !slices.Contains(known, name):
		l.errorf(at, CodeUnknownOperation, "%s has no operation %q%s", l.ruleSet.Name, name, text.DidYouMean(name, known))
	case slices.Contains(earlier, name):
		l.errorf(at, diag.InvalidValue, "%s is listed twice", name)
	default:
		return true
	}
	return false
}

func checkEnum[T ~string](l *loader, item *source.Document, key string, values []T) {
	if value := item.String(key); !slices.Contains(values, T(value)) {
		l.errorf(item.Position(key), diag.InvalidValue, "%s must be one of %s, not %q", key, showSet(values), value)
	}
}
