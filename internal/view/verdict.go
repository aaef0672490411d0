package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view/screen"
)

const (
	// mostBlockers keeps the verdict from scrolling off a terminal.
	mostBlockers = 15
	// mostDoubts bounds the doubts shown for one remedy; a dead operator leaves every ruleset in doubt.
	mostDoubts = 4
)

// Verdict returns the gate's answer to a question asked with filter.
func (v View) Verdict(report gate.Report, filter gate.Filter) []screen.Text {
	lines := []screen.Text{headline(report, filter)}
	paragraph := func(more ...screen.Text) {
		if len(more) > 0 {
			lines = append(append(lines, nil), more...)
		}
	}
	paragraph(doubtLines(screen.Yellow.Text("  •"), report.Doubts)...)
	blockers := v.shortList(report.Blockers, filter)
	if report.Verdict == gate.CannotTell && len(blockers) > 0 {
		blockers = slices.Insert(blockers, 0, screen.Plain.Text("On record, and perhaps not all:"))
	}
	paragraph(blockers...)
	if report.Verdict != gate.CannotTell {
		if len(report.IgnoredStalled) > 0 {
			paragraph(slices.Insert(v.shortList(report.IgnoredStalled, filter), 0, screen.Plain.Text("Stalled, and not counted:"))...)
		}
		paragraph(slices.Concat([]screen.Text{notCounted(report.NotCounted)}, policyLines(report.Policies), grounds(report))...)
	}
	return lines
}

func headline(report gate.Report, filter gate.Filter) screen.Text {
	line := func(style screen.Style, verdict, format string, args ...any) screen.Text {
		return screen.Join(" ", style.Bold().Text(verdict+":"), screen.Plain.Textf(format, args...))
	}
	switch {
	case report.Verdict == gate.CannotTell:
		return line(screen.Yellow, "CANNOT TELL", "something may be blocking %s", scope(filter))
	case report.Verdict == gate.Clear && report.Quiet != nil && report.Quiet.RequiredSeconds > 0:
		return line(screen.Green, "CLEAR", "nothing has blocked %s for %s", scope(filter), seconds(report.Quiet.Seconds))
	case report.Verdict == gate.Clear:
		return line(screen.Green, "CLEAR", "nothing blocks %s", scope(filter))
	case len(report.Blockers) == 0:
		return line(screen.Red, "BUSY", "time ran out with %s quiet for %s of the %s required",
			scope(filter), seconds(report.Quiet.Seconds), seconds(report.Quiet.RequiredSeconds))
	case len(report.Blockers) == 1:
		return line(screen.Red, "BUSY", "1 operation blocks %s", scope(filter))
	}
	return line(screen.Red, "BUSY", "%d operations block %s", len(report.Blockers), scope(filter))
}

func seconds(s float64) string {
	d := time.Duration(s * float64(time.Second))
	if d >= time.Second {
		d = d.Truncate(time.Second)
	}
	return d.String()
}

// scope repeats the question, so that a narrow answer is not taken for a wide one.
func scope(filter gate.Filter) string {
	describe := func(noun string, values []string) []string {
		switch len(values) {
		case 0:
			return nil
		case 1:
			return []string{noun + " " + values[0]}
		}
		return []string{noun + "s " + strings.Join(values, ", ")}
	}
	where := strings.Join(slices.Concat(describe("node", filter.Nodes), describe("namespace", filter.Namespaces)), " in ")
	if where == "" {
		where = "the cluster"
	}
	only := slices.Concat(describe("component", filter.Components), describe("kind", filter.Kinds), describe("operation", filter.Operations))
	for _, class := range filter.Classes {
		only = append(only, string(class))
	}
	if filter.Selector != nil {
		only = append(only, filter.Selector.String())
	}
	if filter.Stalled {
		only = append(only, "stalled")
	}
	if len(only) > 0 {
		where += " (only " + strings.Join(only, "; ") + ")"
	}
	return where
}

// shortList is a list that fits on a terminal.
func (v View) shortList(operations []*v1alpha1.InFlightOperation, filter gate.Filter) []screen.Text {
	shown := operations
	if v.Width > 0 && !v.Wide && len(shown) > mostBlockers {
		shown = shown[:mostBlockers]
	}
	estimated := slices.ContainsFunc(shown, func(op *v1alpha1.InFlightOperation) bool { return v.estimateCell(op) != nil })
	lines := v.List(shown, Columns{Nodes: len(filter.Nodes) > 0, Estimate: estimated})
	if hidden := len(operations) - len(shown); hidden > 0 {
		lines = append(lines, screen.Dim.Textf("… and %d more; -o wide shows all", hidden))
	}
	return lines
}

func notCounted(counts gate.NotCounted) screen.Text {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	for _, class := range v1alpha1.Classes() {
		add(counts.OtherClasses[class], string(class))
	}
	add(counts.Interruptible, "interruptible")
	add(counts.Drains, "taking nodes down")
	add(counts.Ignored, "ignored")
	add(counts.Stalled, "stalled")
	add(counts.Unplaced, "on unknown nodes")
	add(counts.OtherNodes, "elsewhere")
	add(counts.Filtered, "outside the filters")
	if len(parts) == 0 {
		parts = []string{"none"}
	}
	return screen.Plain.Text("Not counted: " + strings.Join(parts, ", ") + ".")
}

// grounds says what a verdict rests on.
func grounds(report gate.Report) []screen.Text {
	ruleSets := text.Count(report.RuleSets.Consulted, "ruleset")
	if n := report.RuleSets.TargetAbsent; n > 0 {
		ruleSets += fmt.Sprintf(" (%d for APIs that are not installed)", n)
	}
	switch report.Proof.Method {
	case gate.DirectRead:
		return []screen.Text{screen.Dim.Textf("Going by %s and a direct read.", ruleSets)}
	case gate.Heartbeat:
		return []screen.Text{screen.Dim.Textf("Going by %s and a live heartbeat from %s.", ruleSets, report.Heartbeat),
			screen.Yellow.Text("This operator makes no rounds of proof, so a watch that is behind would go unnoticed. Upgrade it.")}
	}
	lines := []screen.Text{screen.Dim.Textf("Going by %s and a round of proof from %s.", ruleSets, report.Heartbeat)}
	if report.Proof.Periodic {
		lines = append(lines, screen.Dim.Text("This waited for the periodic round. Those who may patch the Lease "+v1alpha1.ProofRequestLease+" get one at once."))
	}
	return lines
}

// Warnings returns what a view says on stderr about doubts.
func Warnings(doubts []gate.Doubt) []screen.Text {
	return doubtLines(screen.Yellow.Bold().Text("Warning:"), doubts)
}

// doubtLines gives each remedy once, after the doubts that it resolves.
func doubtLines(mark screen.Text, doubts []gate.Doubt) []screen.Text {
	var remedies []string
	messages := map[string][]string{}
	for _, d := range doubts {
		if messages[d.Remedy] == nil {
			remedies = append(remedies, d.Remedy)
		}
		messages[d.Remedy] = append(messages[d.Remedy], d.Message)
	}
	indent := strings.Repeat(" ", mark.Width()+1)
	var lines []screen.Text
	for _, remedy := range remedies {
		all := messages[remedy]
		for _, message := range all[:min(len(all), mostDoubts)] {
			lines = append(lines, screen.Join(" ", mark, screen.Plain.Text(message)))
		}
		if len(all) > mostDoubts {
			lines = append(lines, screen.Plain.Textf("%s… and %d more", indent, len(all)-mostDoubts))
		}
		lines = append(lines, screen.Dim.Text(indent+remedy))
	}
	return lines
}
