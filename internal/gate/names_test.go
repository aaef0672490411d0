package gate_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

func TestThePackNamedAsAComponentIsPointedOut(t *testing.T) {
	evidence := gate.Evidence{Kinds: gatetest.Catalog(), RuleSets: []*v1alpha1.OperationRuleSet{
		gatetest.RuleSet("velero-backup-rules", `spec: {component: oadp}`),
		gatetest.RuleSet("job-rules", `metadata: {labels: {ifo.kubevirt.io/pack: builtin-generic}}`, `spec: {component: kubernetes}`),
	}}
	for asked, hint := range map[string]string{
		"Velero":  `; the velero rules have the component oadp, so use -c oadp`,
		"generic": `; the generic rules have the component kubernetes, so use -c kubernetes`,
		"odap":    `; did you mean "oadp"?`,
		"job":     ``,
	} {
		NewWithT(t).Expect(gate.Warnings(gate.Filter{Components: []string{asked}}, evidence)).To(
			ConsistOf(HaveField("Message", `no ruleset has the component "`+asked+`"`+hint)))
	}
}
