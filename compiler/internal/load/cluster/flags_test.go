package cluster

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
)

// Connect makes no request, so nothing here is contacted.
func TestAKubeconfigWithNoClusterIsAnErrorAndNotLocalhost(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	kubeconfig := filepath.Join(t.TempDir(), "config")
	g.Expect(os.WriteFile(kubeconfig, []byte("{apiVersion: v1, kind: Config}"), 0o600)).To(Succeed())
	var flags Flags
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.Register(set)
	g.Expect(set.Parse([]string{"--kubeconfig", kubeconfig})).To(Succeed())
	g.Expect(flags.Connect()).Error().To(MatchError(errNoCluster))

	g.Expect(set.Parse([]string{"--server", "https://cluster.invalid"})).To(Succeed())
	g.Expect(flags.Connect()).NotTo(BeNil())
}
