package packs

import (
	"cmp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/test/controlplane"
)

// Without the mark, a cordon guard or the eviction gate would refuse the very drain that such an operation is waiting for.
func TestWorkThatTakesNodesDownIsMarkedAsDraining(t *testing.T) {
	draining := []string{
		"capi-machine-rules", "capi-machinedeployment-rules", "clusteroperator-rules", "clusterversion-rules", "karpenter-nodeclaim-rules",
		"machine-rules", "machineconfigpool-rules", "machineset-rules", "node-rules", "nodemaintenance-rules",
		"upgrade-job-rules", "upgrade-plan-rules",
	}
	seen := 0
	for _, set := range shippedPacks(t).RuleSets() {
		if !slices.Contains(draining, set.Name) {
			continue
		}
		seen++
		for i, rule := range set.Spec.Rules {
			drains := ptr.Deref(cmp.Or(rule.Drains, set.Spec.Drains), false)
			switch class := cmp.Or(rule.Class, v1alpha1.ClassWorking); {
			case class == v1alpha1.ClassWorking && !drains:
				t.Errorf("%s: rule %d (%s) needs drains: true", set.Name, i, rule.Operation)
			case class == v1alpha1.ClassSteady && drains:
				t.Errorf("%s: rule %d (%s) can last for good, and would make the eviction gate pass over unplaced operations", set.Name, i, rule.Operation)
			}
		}
	}
	if seen != len(draining) {
		t.Errorf("found %d of the %d rulesets that drain", seen, len(draining))
	}
}

// Two packs report this Job. If they named its operation differently, the unmarked one would block the Job's own drain.
func TestAnUpgradeJobHasOneOperationAndItDrains(t *testing.T) {
	var found v1alpha1.InFlightOperationList
	ifoctl(t, &found, "scan", "--rules", ruleset.AllBuiltin, "-f", controlplane.Path("testdata", "system-upgrade-controller", "upgrade-job.yaml"))
	NewWithT(t).Expect(found.Items).To(ConsistOf(HaveField("Status.Drains", true)))
}
