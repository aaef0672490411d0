package suite

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

func TestOnlyTheDecidingPartsAreShown(t *testing.T) {
	variables := []v1alpha1.Variable{
		{Name: "phase", Expression: "object.?status.?phase.orValue('')"},
		{Name: "behind", Expression: "object.status.ready < object.spec.replicas"},
	}
	rules := program.NewCache().Compile(&v1alpha1.OperationRuleSet{Spec: v1alpha1.OperationRuleSetSpec{Variables: variables}})
	object, err := program.Decode([]byte(`{"spec": {"replicas": 3}, "status": {"phase": "Running", "ready": 1, "nodes": ["a"]}}`))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())

	for _, c := range []struct{ name, source, want string }{
		{"a false conjunction names its false operand", `has(object.spec) && object.status.phase == 'Pending'`, `
object.status.phase == 'Pending' is false
  object.status.phase is "Running"`},
		{"a guard hides the error behind it", `has(object.status.gone) && object.status.gone > 0`, `
has(object.status.gone) is false`},
		{"an error is traced to its read", `has(object.spec) && object.status.gone > 0`, `
object.status.gone > 0 fails: no such key: gone
  object.status.gone fails: no such key: gone`},
		{"a true disjunction names its true operand, and opens variables", `variables.phase == 'Pending' || variables.behind`, `
variables.behind is true
  object.status.ready < object.spec.replicas is true
    object.status.ready is 1
    object.spec.replicas is 3`},
		{"a variable is opened once", `variables.phase == 'A' || variables.phase == 'B'`, `
variables.phase == 'A' is false
  variables.phase is "Running"
    object.?status.?phase.orValue('') is "Running"
variables.phase == 'B' is false
  variables.phase is "Running"`},
		{"a conditional shows the branch it takes", `has(object.spec) ? object.spec.replicas : object.status.ready`, `
has(object.spec) is true
object.spec.replicas is 3`},
		{"a comprehension shows its range", `object.status.nodes.exists(n, n == 'b')`, `
object.status.nodes.exists(n, n == 'b') is false
  object.status.nodes is ["a"]`},
		{"a binding is in scope", `cel.bind(s, object.status, s.ready > 1)`, `
s.ready > 1 is false
  s.ready is 1`},
		{"a library's name is not a value", `sets.contains(object.status.nodes, ['b'])`, `
sets.contains(object.status.nodes, ['b']) is false
  object.status.nodes is ["a"]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			NewWithT(t).Expect("\n" + strings.Join(explain(c.source, variables, rules.Activation(object)), "\n")).To(Equal(c.want))
		})
	}
}
