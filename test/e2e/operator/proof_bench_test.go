package operator

import (
	"testing"

	"github.com/inflightops/inflightops/test/controlplane"
)

// BenchmarkCheck times kubectl ifo check on an idle cluster with every shipped pack, beside the last release.
func BenchmarkCheck(b *testing.B) {
	for _, version := range []string{"released", "current"} {
		b.Run(version, func(b *testing.B) {
			c, overlay := controlplane.Start(b), controlplane.Path("kustomize/overlays/all")
			if version == "released" {
				c, overlay = c.Released(b), controlplane.ReleasedPath(b, "kustomize/overlays/all")
			}
			c.Apply(b, overlay)
			// No controller runs here, so the Deployment would be rolling out for ever.
			c.Kubectl(b, "delete", "deployment", controlplane.OperatorName, "-n", controlplane.OperatorNamespace)
			c.StartManager(b, controlplane.ManagerOptions{})
			c.AwaitRuleSets(b)
			controlplane.Output(b, c.Command(b, "kubectl-ifo", "wait", "--quiet-for=0s", "--timeout=1m"))
			for b.Loop() {
				controlplane.Output(b, c.Command(b, "kubectl-ifo", "check"))
			}
		})
	}
}
