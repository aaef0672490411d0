package mutate

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

func ruleSetOf(expression string, variables ...v1alpha1.Variable) *v1alpha1.OperationRuleSet {
	return &v1alpha1.OperationRuleSet{Spec: v1alpha1.OperationRuleSetSpec{
		Variables: variables,
		Rules:     []v1alpha1.Rule{{Operation: "Op", Expression: expression, Disabled: true}},
	}}
}

func TestEachOperatorAndLiteralIsChangedInTurn(t *testing.T) {
	for expression, want := range map[string][]string{
		`object.a && !object.b`:      {`object.a || !object.b`, `object.a && object.b`},
		`object.n < 010`:             {`object.n <= 010`, `object.n >= 010`, `object.n < 11`},
		`object.n == 0xFFu`:          {`object.n != 0xFFu`, `object.n == 256u`},
		`object.n != -1.0`:           {`object.n == -1.0`, `object.n != 0.0`},
		`object.s in ['', r'''x''']`: {`!(object.s in ['', r'''x'''])`, `object.s in ['~', r'''x''']`, `object.s in ['', r'''x~''']`},
		`object.l.all(x, x)`:         {`object.l.exists(x, x)`},
		`object.a ? true : object.b`: {`!(object.a) ? true : object.b`, `object.a ? false : object.b`},
		// Subtracting strings does not compile.
		`object.s.startsWith(string(object.a) + string(object.b))`: nil,
		// No object could tell one fallback from the other here, but one without the field can there.
		`object.?s.orValue('') == 'A'`:  {`object.?s.orValue('') != 'A'`, `object.?s.orValue('') == 'A~'`},
		`object.?s.orValue('A') == 'A'`: {`object.?s.orValue('A') != 'A'`, `object.?s.orValue('A~') == 'A'`, `object.?s.orValue('A') == 'A~'`},
	} {
		original := ruleSetOf(expression)
		var got []string
		for _, mutant := range All(original) {
			if mutant.Compiles(program.NewCache()) {
				got = append(got, mutant.RuleSet().Spec.Rules[0].Expression)
			}
		}
		g := NewWithT(t)
		g.Expect(got).To(Equal(want), expression)
		g.Expect(original).To(Equal(ruleSetOf(expression)))
	}
}

func TestAFallbackIsFollowedThroughItsVariable(t *testing.T) {
	g := NewWithT(t)
	phase := v1alpha1.Variable{Name: "phase", Expression: `object.?phase.orValue('')`}
	inVariable := ContainElement(HaveField("Field", "spec.variables[0].expression"))

	unseen := ruleSetOf(`variables.phase in ['A', 'B'] || variables.phase.startsWith('C')`, phase)
	g.Expect(All(unseen)).NotTo(inVariable)
	g.Expect(All(ruleSetOf(`variables.phase != ''`, phase))).To(inVariable)
	g.Expect(All(ruleSetOf(`variables.phase == object.wanted`, phase))).To(inVariable)

	unseen.Spec.MessageExpression = `'Phase ' + variables.phase`
	g.Expect(All(unseen)).To(inVariable)
}
