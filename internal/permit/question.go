package permit

import (
	"slices"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
)

// Question merges the classes, ignore and ignoreStalled of the policies that select one node. The caller adds the node.
//
// An operation is ignored only if all the policies ignore it, so the result is at least as strict as each. It has every
// class that any policy counts, and IgnoreSelectors is nil unless every policy has a selector. With no policy, Working
// operations block. The error names an invalid policy.
func Question(policies []*Policy) (gate.Question, error) {
	counted := map[v1alpha1.Class]bool{v1alpha1.ClassWorking: len(policies) == 0}
	for _, p := range policies {
		if err := p.Err(); err != nil {
			return gate.Question{}, err
		}
		if len(p.Spec.Classes) == 0 {
			counted[v1alpha1.ClassWorking] = true
		}
		for _, class := range p.Spec.Classes {
			counted[class] = true
		}
	}
	var question gate.Question
	question.Filter.Classes = slices.DeleteFunc(v1alpha1.Classes(), func(class v1alpha1.Class) bool { return !counted[class] })
	question.IgnoreStalled = agree(policies, func(p *Policy) bool { return p.Spec.IgnoreStalled })
	if agree(policies, func(p *Policy) bool { return len(p.ignore) > 0 }) {
		for _, p := range policies {
			question.IgnoreSelectors = append(question.IgnoreSelectors, p.ignore)
		}
	}
	return question, nil
}

// agree reports whether there is a policy, and every one says yes.
func agree(policies []*Policy, says func(*Policy) bool) bool {
	return len(policies) > 0 && !slices.ContainsFunc(policies, func(p *Policy) bool { return !says(p) })
}
