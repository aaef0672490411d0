package controlplane

import (
	"os"
	"os/exec"
	"path/filepath"
)

// Helm is a version of Helm, as conda-forge numbers it.
type Helm string

// The two major versions apply objects differently: Helm 3 on the client side, and Helm 4 on the server side.
const (
	Helm3 Helm = "3.19"
	Helm4 Helm = "4.2"
)

// Command returns a helm command that has none of the user's settings, installing Helm on first use.
// With no cluster it has no kubeconfig either.
func (h Helm) Command(t T, c *Cluster, args ...string) *exec.Cmd {
	t.Helper()
	bin, ok := conda(t, "helm-"+string(h), "helm", "kubernetes-helm="+string(h))
	if !ok {
		Missing(t, "micromamba, mamba or conda, to install Helm "+string(h))
	}
	kubeconfig := os.DevNull
	if c != nil {
		kubeconfig = c.Kubeconfig
	}
	cmd := exec.Command(filepath.Join(bin, "helm"), args...)
	cmd.Env = []string{"HOME=" + TempDir(t), "KUBECONFIG=" + kubeconfig}
	return cmd
}
