package main

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

func TestThePageIsCurrent(t *testing.T) {
	g := NewWithT(t)
	want, err := render()
	g.Expect(err).NotTo(HaveOccurred())
	got, err := os.ReadFile(pagePath)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(got)).To(Equal(string(want)), "run `make generate`")
}

func TestRulesOfOneOperationShareARow(t *testing.T) {
	rows := operations(v1alpha1.OperationRuleSetSpec{
		RuleDetails: v1alpha1.RuleDetails{StallAfter: "1h", OutcomeExpression: "variables.outcome"},
		Rules: []v1alpha1.Rule{
			{Operation: "Updating", Class: v1alpha1.ClassWaiting},
			{
				Operation: "Paused", Class: v1alpha1.ClassSteady, Disabled: true, Supersedes: []string{"Updating"},
				RuleDetails: v1alpha1.RuleDetails{StallAfter: "0s", OutcomeExpression: "''"},
			},
			{Operation: "Updating", RuleDetails: v1alpha1.RuleDetails{ClusterWide: new(true), ProgressExpression: "50"}},
		},
	})
	NewWithT(t).Expect(rows).To(Equal([]operation{
		{
			Name: "Updating", Classes: []string{"Working", "Waiting"}, Nodes: []string{"cluster-wide", unknownNodes},
			StallAfter: []string{"1h"}, Reports: []string{"progress", "outcome"},
		},
		{Name: "Paused", Classes: []string{"Steady"}, Nodes: []string{unknownNodes}, Others: []string{"**disabled**", "supersedes Updating"}},
	}))
}
