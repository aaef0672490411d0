// Command demo shows the whole product at work on a throw-away control plane. `make demo` builds and runs it.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/story"
)

func main() {
	keep := flag.Bool("keep", false, "leave the cluster and the operator running until interrupted")
	flag.Parse()
	os.Exit(controlplane.Main(func(t controlplane.T) { demo(t, *keep) }))
}

func demo(t controlplane.T, keep bool) {
	fmt.Println("# Start a control plane on loopback, with three simulated nodes and KubeVirt's API")
	cluster := controlplane.Start(t)
	cluster.Binaries = controlplane.Path("bin")
	s := story.New(t, cluster, os.Stdout)
	s.InstallKubeVirtAPI(controlplane.Path("testdata", "schemas"))

	manager := s.Deploy()
	s.Migrate(s.StartVM())
	s.RollOut()
	s.PatchNodes()
	s.LoseOperator(manager)
	if !keep {
		fmt.Println("\n# Done. To explore this cluster yourself, run `make demo KEEP=1`")
		return
	}

	s.StartManager()
	fmt.Printf(`
# The operator is back, and the cluster stays up until Ctrl-C. In another terminal:
export KUBECONFIG=%q PATH=%q:%q:"$PATH"
kubectl patch vm my-vm --subresource status --type merge -p '{"status":{"printableStatus":"Stopping"}}'
kubectl ifo list
kubectl ifo ui   # prints the address of a live page, to open in a browser
`, cluster.Kubeconfig, cluster.Binaries, filepath.Dir(cluster.Command(t, "kubectl").Path))
	<-t.Context().Done()
}
