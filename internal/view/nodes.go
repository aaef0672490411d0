package view

import (
	"slices"
	"strings"

	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// Nodes returns one row for each node, with its oldest blocker. A wide view has a row for each blocker.
func (v View) Nodes(report gate.NodesReport) []screen.Text {
	if len(report.Nodes) == 0 {
		return slices.Insert(doubtLines(screen.Yellow.Text("  •"), report.Doubts), 0, screen.Yellow.Bold().Text("CANNOT TELL"))
	}
	rows := [][]screen.Text{screen.Header("NODE", "VERDICT", "PERMIT", "BLOCKERS", "BLOCKED BY")}
	counts := map[gate.Verdict]int{}
	for _, node := range report.Nodes {
		counts[node.Verdict]++
		rows = append(rows, v.nodeRows(node)...)
	}
	lines := append(v.table().Lines(rows), nil, screen.Plain.Textf("%s: %d clear, %d busy, %d cannot tell.",
		text.Count(len(report.Nodes), "node"), counts[gate.Clear], counts[gate.Busy], counts[gate.CannotTell]))
	lines = append(lines, nodePolicyLines(report)...)
	if i := slices.IndexFunc(report.Nodes, func(node gate.NodeReport) bool { return node.Verdict != gate.CannotTell }); i >= 0 {
		lines = append(lines, grounds(report.Nodes[i].Report)...)
	}
	return append(lines, doubtLines(screen.Yellow.Text("  •"), report.Doubts)...)
}

func (v View) nodeRows(node gate.NodeReport) [][]screen.Text {
	var causes []screen.Text
	if len(node.Doubts) > 0 {
		var reasons []string
		for _, doubt := range node.Doubts {
			reasons = append(reasons, string(doubt.Reason))
		}
		causes = append(causes, screen.Yellow.Text(strings.Join(slices.Compact(reasons), ", ")))
	}
	for _, op := range node.Blockers {
		if causes = append(causes, v.blockerPhrase(op)); !v.Wide {
			break
		}
	}
	if len(causes) == 0 {
		causes = append(causes, leftOut(node.NotCounted.Stalled))
	}
	rows := [][]screen.Text{{screen.Plain.Text(node.Name), verdictStyle(node.Verdict).Text(string(node.Verdict)),
		permitCell(node.Permits), screen.Plain.Textf("%d", len(node.Blockers)), causes[0]}}
	if v.Wide {
		for _, cause := range causes[1:] {
			rows = append(rows, []screen.Text{nil, nil, nil, nil, cause})
		}
	}
	return rows
}

func leftOut(stalled int) screen.Text {
	if stalled == 0 {
		return screen.Dim.Text("-")
	}
	return screen.Dim.Textf("- (%d stalled, not counted)", stalled)
}

func verdictStyle(verdict gate.Verdict) screen.Style {
	switch verdict {
	case gate.Clear:
		return screen.Green
	case gate.Busy:
		return screen.Red
	default:
		return screen.Yellow
	}
}
