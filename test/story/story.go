// Package story plays everyday operations against a cluster and checks what the operator makes of them,
// for the demo and for the end-to-end tests. Pods run on simulated nodes, under Kubernetes' own controllers.
// There is no KubeVirt: the story writes each status as it would.
package story

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

// namespace holds every subject.
const namespace = "default"

// Story narrates to Out, and fails T as soon as the records are not what they should be.
type Story struct {
	T       controlplane.T
	Cluster *controlplane.Cluster
	Out     io.Writer

	nodes *simnodes.Nodes
}

// New adds the simulated nodes node-a, node-b and node-c to a cluster. A Story without them can only start a VM.
func New(t controlplane.T, c *controlplane.Cluster, out io.Writer) Story {
	t.Helper()
	return Story{T: t, Cluster: c, Out: out, nodes: simnodes.Start(t, c, simnodes.Options{Names: []string{"node-a", "node-b", "node-c"}})}
}

// InstallKubeVirtAPI applies the three KubeVirt CRDs that the story needs, from a folder of CRDs.
func (s Story) InstallKubeVirtAPI(dir string) {
	s.T.Helper()
	for _, resource := range []string{"virtualmachines", "virtualmachineinstances", "virtualmachineinstancemigrations"} {
		s.Cluster.Apply(s.T, filepath.Join(dir, "kubevirt.io_"+resource+".yaml"))
	}
}

// Deploy takes the shipped packs from source to a running manager, which keeps completed operations.
func (s Story) Deploy() *controlplane.Manager {
	s.T.Helper()
	s.say("Lint, test and compile the shipped packs")
	output := filepath.Join(controlplane.TempDir(s.T), "kustomize")
	build := s.Cluster.Command(s.T, "ifoctl", "build", "--output-dir", output)
	build.Dir = controlplane.Path()
	fmt.Fprintln(s.Out, "$ ifoctl build")
	controlplane.Output(s.T, build)

	s.say("Apply the overlay, as Flux or Argo CD would, and run the manager under its ServiceAccount")
	s.Cluster.Apply(s.T, filepath.Join(output, "overlays", "all"))
	s.Cluster.ApplyOperator(s.T, controlplane.OperatorNamespace, "permits")
	// The operator's pod is simulated like any other, and a process does its work.
	s.Cluster.Kubectl(s.T, "rollout", "status", "--namespace", controlplane.OperatorNamespace, "deployment/"+controlplane.OperatorName)
	manager := s.StartManager()
	s.show(0, "get", "ors", "vm-lifecycle-rules", "vmi-rules", "vmim-rules", "deployment-rules")
	return manager
}

// StartManager runs a manager that keeps completed operations and grants permits, and waits until every ruleset is Ready.
func (s Story) StartManager() *controlplane.Manager {
	s.T.Helper()
	manager := s.Cluster.StartManager(s.T, controlplane.ManagerOptions{
		Env: []string{"DEBOUNCE_THRESHOLD=1s", "RETAIN_COMPLETED_IFOS=true", "PERMITS=true"},
	})
	s.Cluster.AwaitRuleSets(s.T)
	return manager
}

func (s Story) say(heading string) {
	fmt.Fprintf(s.Out, "\n# %s\n", heading)
}

// show runs kubectl as a user would, and expects an exit code.
func (s Story) show(code int, args ...string) {
	s.T.Helper()
	fmt.Fprintln(s.Out, "$ kubectl", strings.Join(args, " "))
	s.report(code, s.Cluster.Run(s.T, "kubectl", args...))
}

// command is a kubectl that is still running.
type command struct {
	story   Story
	process *controlplane.Process
	// shown is how much of its progress has been printed.
	shown int
}

// begin starts kubectl as a user would, and leaves it running.
func (s Story) begin(args ...string) *command {
	s.T.Helper()
	fmt.Fprintln(s.Out, "$ kubectl", strings.Join(args, " "))
	return &command{story: s, process: controlplane.Spawn(s.T, s.Cluster.Command(s.T, "kubectl", args...))}
}

// showUntil prints the command's progress as it comes, until that includes text.
func (c *command) showUntil(text string) {
	c.story.T.Helper()
	controlplane.Await(c.story.T, fmt.Sprintf("kubectl to print %q", text), func(context.Context) error {
		progress := c.process.Stderr()
		fmt.Fprint(c.story.Out, progress[c.shown:])
		if c.shown = len(progress); !strings.Contains(progress, text) {
			return errors.New("it has not")
		}
		return nil
	})
}

// end waits for the command, prints the rest of its output, and expects an exit code.
func (c *command) end(code int) {
	c.story.T.Helper()
	result := c.process.Wait(c.story.T)
	result.Stderr = result.Stderr[c.shown:]
	c.story.report(code, result)
}

func (s Story) report(code int, result controlplane.Result) {
	s.T.Helper()
	fmt.Fprint(s.Out, result.Stderr, result.Stdout)
	if result.Code != code {
		s.T.Fatalf("the exit code is %d, not %d", result.Code, code)
	}
	if code != 0 {
		fmt.Fprintf(s.Out, "(exit code %d)\n", code)
	}
}

// await waits until exactly these operations, each written "Kind Operation", are Active.
func (s Story) await(want ...string) {
	s.T.Helper()
	slices.Sort(want)
	controlplane.Await(s.T, fmt.Sprintf("the Active operations to be %q", want), func(ctx context.Context) error {
		var list v1alpha1.InFlightOperationList
		selector := client.MatchingFields{"spec.subject.namespace": namespace, "status.phase": string(v1alpha1.PhaseActive)}
		if err := s.Cluster.Client.List(ctx, &list, selector); err != nil {
			return err
		}
		var got []string
		for _, ifo := range list.Items {
			got = append(got, ifo.Spec.Subject.Kind+" "+ifo.Spec.Operation)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			return fmt.Errorf("they are %q", got)
		}
		return nil
	})
}

// awaitNodes waits until each of a subject's operations names a node. The operator learns of pods through a separate watch.
func (s Story) awaitNodes(subject string) {
	s.T.Helper()
	controlplane.Await(s.T, "the operations of "+subject+" to have nodes", func(ctx context.Context) error {
		var list v1alpha1.InFlightOperationList
		if err := s.Cluster.Client.List(ctx, &list, client.MatchingLabels{v1alpha1.LabelSubjectName: subject}); err != nil {
			return err
		}
		for _, ifo := range list.Items {
			if ifo.Active() && len(ifo.Status.Nodes) == 0 {
				return fmt.Errorf("%s has none", ifo.Name)
			}
		}
		return nil
	})
}
