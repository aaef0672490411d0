package main

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
)

// Each of these rulesets can hold every node for work that concerns only one.
const maxUnplacedRuleSets = 5

func TestFewRuleSetsLeaveWorkUnplacedAndEachSaysWhy(t *testing.T) {
	g := NewWithT(t)
	packs, err := ruleset.Load([]string{ruleset.AllBuiltin}, nil)
	g.Expect(packs, err).NotTo(BeEmpty())

	var unplaced []string
	for _, set := range packs.RuleSets() {
		reason, err := whyUnplaced(set)
		g.Expect(err).NotTo(HaveOccurred())
		if reason != "" {
			unplaced = append(unplaced, set.Name)
			continue
		}
		// Lint finds such a rule too, but a comment can silence it.
		if slices.ContainsFunc(set.Spec.Rules, func(rule v1alpha1.Rule) bool {
			return (rule.Class == "" || rule.Class == v1alpha1.ClassWorking) && placement(rule, set.Spec) == unknownNodes
		}) {
			t.Errorf("%s has a Working rule that is not placed: place it, or begin its file with %q and the reason", set.Name, unplacedPrefix)
		}
	}
	g.Expect(len(unplaced)).To(BeNumerically("<=", maxUnplacedRuleSets), "unplaced: %v", unplaced)
}

func TestTheReasonIsTheFirstParagraph(t *testing.T) {
	g := NewWithT(t)
	g.Expect(unplacedReason("# Unplaced: It names\n# no node.\n\n# More.\nkind: X\n")).To(Equal("It names no node."))
	g.Expect(unplacedReason("# Unplaced: It names no node.\nkind: X\n")).To(Equal("It names no node."))
	g.Expect(unplacedReason("# It names its node.\nkind: X\n")).To(BeEmpty())
}
