package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// policyLines says what a question took from policies, since that is not on the command line.
func policyLines(from *gate.FromPolicies) []screen.Text {
	if from == nil {
		return nil
	}
	if from.Forbidden {
		return []screen.Text{screen.Yellow.Text("You may not list maintenancepolicies, so none was applied. The ClusterRole ifo-viewer, of the component user-roles, allows it.")}
	}
	var settings, ignored []string
	if len(from.Classes) > 0 {
		settings = append(settings, "classes "+strings.ReplaceAll(strings.Trim(fmt.Sprint(from.Classes), "[]"), " ", ", "))
	}
	for _, selectors := range from.Ignore {
		ignored = append(ignored, "("+strings.Join(selectors, " or ")+")")
	}
	if len(ignored) > 0 {
		settings = append(settings, "ignore "+strings.Join(ignored, " and "))
	}
	if from.IgnoreStalled {
		settings = append(settings, "ignoreStalled")
	}
	if len(settings) == 0 {
		return nil
	}
	noun := "policy"
	if len(from.Names) > 1 {
		noun = "policies"
	}
	return []screen.Text{screen.Plain.Textf("From the %s %s: %s.", noun, strings.Join(from.Names, ", "), strings.Join(settings, "; "))}
}

// nodePolicyLines has the lines of each distinct set of policies.
func nodePolicyLines(report gate.NodesReport) (lines []screen.Text) {
	var seen [][]string
	for _, node := range report.Nodes {
		if from := node.Policies; from != nil && !slices.ContainsFunc(seen, func(names []string) bool { return slices.Equal(names, from.Names) }) {
			seen, lines = append(seen, from.Names), append(lines, policyLines(from)...)
		}
	}
	if report.PermitsUnread != "" {
		lines = append(lines, screen.Yellow.Text("Permits are not shown: "+report.PermitsUnread+"."))
	}
	return lines
}

// permitCell shows the first of a node's permits, and counts the rest.
func permitCell(permits []gate.NodePermit) screen.Text {
	if len(permits) == 0 {
		return screen.Dim.Text("-")
	}
	first := permits[0]
	state := screen.Cyan.Text(string(first.Phase))
	if first.Overdue {
		state = screen.Red.Text(v1alpha1.ConditionOverdue)
	}
	cell := screen.Join(" ", state, screen.Plain.Text("("+first.Holder+")"))
	if len(permits) > 1 {
		cell = screen.Join(" ", cell, screen.Dim.Textf("+%d", len(permits)-1))
	}
	return cell
}
