package diff

import (
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/internal/text"
)

// WriteText prints the differences for a person, each kind under its heading.
func (r *Result) WriteText(w io.Writer) error {
	var out strings.Builder
	section := func(heading string, lines []string) {
		if len(lines) == 0 {
			return
		}
		out.WriteString(heading + "\n")
		for _, line := range lines {
			out.WriteString("  " + text.Printable(line) + "\n")
		}
		out.WriteString("\n")
	}
	section("Pinned packs", linesOf(r.Pins, pinLines))
	section("Rules", linesOf(r.Rules, RuleChange.lines))
	section("Guards", linesOf(r.Guards, GuardChange.lines))
	section("RBAC", linesOf(r.Access, AccessChange.lines))
	section("Environments", linesOf(r.Environments, EnvironmentChange.lines))
	section("Verdicts", linesOf(r.Verdicts, VerdictChange.lines))
	section("Placement", linesOf(r.Placements, VerdictChange.lines))
	_, err := fmt.Fprintln(w, out.String()+r.summary())
	return err
}

func linesOf[T any](items []T, lines func(T) []string) []string {
	var all []string
	for _, item := range items {
		all = append(all, lines(item)...)
	}
	return all
}

func (r *Result) summary() string {
	if !r.Differs() {
		return "no differences"
	}
	access := "RBAC is not widened"
	if slices.ContainsFunc(r.Access, func(c AccessChange) bool { return c.Change == Added }) {
		access = "RBAC IS WIDENED"
	}
	edits := text.Count(len(r.Rules), "change") + " to rules"
	if len(r.Pins) > 0 {
		edits += fmt.Sprintf(" and %d to pinned packs", len(r.Pins))
	}
	if len(r.Guards) > 0 {
		edits += fmt.Sprintf(" and %d to guards", len(r.Guards))
	}
	if len(r.Environments) > 0 {
		edits += fmt.Sprintf(" and %d to environments", len(r.Environments))
	}
	judged := text.Count(len(r.Verdicts), "change") + " of verdict"
	if len(r.Placements) > 0 {
		judged += fmt.Sprintf(" and %d of placement", len(r.Placements))
	}
	return fmt.Sprintf("%s; %s; %s in %s", edits, access, judged, text.Count(r.Subjects, "object"))
}

func (c Change) sign() string {
	return map[Change]string{Added: "+", Removed: "-", Changed: "~"}[c]
}

func (c RuleChange) lines() []string {
	switch {
	case c.Field != "":
		return c.describe(c.RuleSet + ": " + strings.TrimSpace(c.Operation+" "+c.Field))
	case c.Operation != "":
		return c.describe(c.RuleSet + ": rule " + c.Operation)
	}
	return c.describe("ruleset " + c.RuleSet)
}

func (c GuardChange) lines() []string { return c.describeIn("guard", c.Guard) }

func (c EnvironmentChange) lines() []string { return c.describeIn("environment", c.Environment) }

// describeIn describes an edit to the whole of that kind and name, or to one of its fields.
func (e Edit) describeIn(kind, name string) []string {
	if e.Field != "" {
		return e.describe(name + ": " + e.Field)
	}
	return e.describe(kind + " " + name)
}

func (e Edit) describe(what string) []string {
	lines := slices.Concat([]string{e.Change.sign() + " " + what}, labelled("old", e.Old), labelled("new", e.New))
	for _, field := range slices.Sorted(maps.Keys(e.Fields)) {
		lines = append(lines, labelled(field, e.Fields[field])...)
	}
	return lines
}

func labelled(label, value string) []string {
	var lines []string
	prefix := "    " + label + ": "
	for line := range strings.Lines(value) {
		lines = append(lines, prefix+strings.TrimRight(line, "\n"))
		prefix = strings.Repeat(" ", len(prefix))
	}
	return lines
}

func (c AccessChange) lines() []string {
	where := "in the whole cluster"
	if c.Namespace != wholeCluster {
		where = "in namespace " + c.Namespace
	}
	if len(c.Environments) > 0 {
		where += " (" + strings.Join(c.Environments, ", ") + ")"
	}
	return []string{fmt.Sprintf("%s read %s %s", c.Change.sign(), c.Resource, where)}
}

func (c VerdictChange) lines() []string {
	origin := "live"
	if c.Source != "" {
		origin = c.Source
	}
	if c.Test != "" {
		origin += ", " + c.Test
	}
	return []string{fmt.Sprintf("%s %s: %s: %s -> %s (%s)", c.Kind, path.Join(c.Namespace, c.Name), c.Operation, c.Old, c.New, origin)}
}
