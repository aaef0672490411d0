package main

import (
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/load/guard"
)

// protected words a guard's selection of operations.
func protected(p guard.Protects) string {
	var words []string
	for _, class := range p.Classes {
		words = append(words, string(class))
	}
	selection := strings.Join(append(words, p.Operations...), ", ")
	if p.RuleSet == "" {
		return selection + ", of any ruleset"
	}
	return selection + ", of " + p.RuleSet
}
