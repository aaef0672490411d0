package test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestDiffJudgesLiveObjects(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c := controlplane.Borrow(t)
	c.ApplyYAML(t, claim)
	rules := func(class string) string {
		return writeFile(t, "rules.yaml", `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: claims}
spec:
  target: {version: v1, resource: persistentvolumeclaims}
  rules: [{operation: Binding, class: `+class+`, expression: "object.status.phase == 'Pending'"}]
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: widgets}
spec:
  target: {group: example.com, version: v1, resource: widgets}
  rules: [{operation: Spinning, class: `+class+`, expression: has(object.spec)}]
`)
	}
	args := []string{"diff", rules("Working"), rules("Waiting"), "--live"}

	result := c.Run(t, "ifoctl", args...)
	g.Expect(result.Code).To(Equal(1), result.Stderr)
	g.Expect(result.Stdout).To(ContainSubstring("PersistentVolumeClaim default/data: Binding: Working -> Waiting (live)"))
	g.Expect(result.Stderr).To(ContainSubstring("skipped widgets.example.com v1, which the cluster does not serve"))

	result = c.Run(t, "ifoctl", append(args, "-n", "kube-system")...)
	g.Expect(result.Stdout).To(ContainSubstring("0 changes of verdict in 0 objects"))

	result = c.As(t, "default", "stranger").Run(t, "ifoctl", args...)
	g.Expect(result.Code).To(Equal(2))
	g.Expect(result.Stderr).To(ContainSubstring("could not list persistentvolumeclaims"))
}
