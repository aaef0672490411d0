package e2e

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/story"
)

func TestMainPathOnTrimmedCRDs(t *testing.T) {
	playMainPath(t, controlplane.Path("testdata", "schemas"))
}

func TestTheDemosPatchNight(t *testing.T) {
	s := story.New(t, ownCluster(t), t.Output())
	s.InstallKubeVirtAPI(controlplane.Path("testdata", "schemas"))
	s.Deploy()
	s.PatchNodes()
}

func TestMainPathOnKubeVirtsOwnCRDs(t *testing.T) {
	playMainPath(t, controlplane.ReferenceData(t, "crds"))
}

// playMainPath does what `make demo` does but for its patch night, and then checks the history that is left.
func playMainPath(t *testing.T, crds string) {
	g := NewWithT(t)
	s := story.New(t, ownCluster(t), t.Output())
	s.InstallKubeVirtAPI(crds)
	manager := s.Deploy()
	s.Migrate(s.StartVM())
	s.RollOut()
	s.LoseOperator(manager)

	var list v1alpha1.InFlightOperationList
	g.Expect(s.Cluster.Client.List(t.Context(), &list)).To(Succeed())
	var history []string
	for _, ifo := range list.Items {
		history = append(history, fmt.Sprint(ifo.Spec.Subject.Kind, " ", ifo.Spec.Operation, " ", ifo.Status.Outcome, " ", ifo.Status.Nodes))
	}
	g.Expect(history).To(ConsistOf(
		"VirtualMachine Starting Succeeded []",
		"VirtualMachineInstance Scheduled Succeeded [node-a]",
		"VirtualMachine Migrating Ended []",
		"VirtualMachineInstance LiveMigrating Succeeded [node-a node-b]",
		"VirtualMachineInstanceMigration Pending Succeeded []",
		"VirtualMachineInstanceMigration Running Succeeded []",
		MatchRegexp(`^Deployment Rollout Succeeded \[node-.\]$`),
		MatchRegexp(`^Deployment Unavailable Succeeded \[node-.\]$`),
	))
}

// This is the part of the story that also runs on a cluster with controllers and nodes of its own.
func TestTheCommittedPackTracksAVMStart(t *testing.T) {
	c := operatorCluster(t)
	s := story.Story{T: t, Cluster: c, Out: t.Output()}
	s.InstallKubeVirtAPI(controlplane.Path("testdata", "schemas"))
	c.Apply(t, controlplane.Path("kustomize", "packs", "kubevirt"))
	vm := s.StartVM()

	g := NewWithT(t)
	g.Expect(c.Client.Delete(t.Context(), vm.Instance)).To(Succeed())
	g.Expect(c.Client.Delete(t.Context(), vm.Machine)).To(Succeed())
}
