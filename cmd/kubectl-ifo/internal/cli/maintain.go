package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ask"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/maintain"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

func newMaintainCommand(o *options) *cobra.Command {
	var run maintain.Options
	cmd := &cobra.Command{
		Use:   "maintain [NODE...] [flags] -- COMMAND...",
		Short: "Drain nodes as their permits are granted, and run a command for each",
		Long: `Ask for a permit for every node. As each is granted: cordon the node, drain it, wait for the operations
that the drain started, run COMMAND, wait until the node is alive and Ready, uncordon it and release the permit.

COMMAND runs on this machine, with no shell. {} in an argument is replaced by the node's name, which is also
in the environment variable NODE. If COMMAND fails, the node stays cordoned and still counts against
maxUnavailable, and no more nodes are started.

--holder names the run. To resume a run, repeat the command with the same holder; finished nodes are skipped.
It exits 0 if every node is done, 1 if one failed or time ran out, and 2 if it was interrupted or could not tell.
Progress and the command's output go to stderr, and the summary to stdout.`,
		Example: `  # Reboot every worker
  kubectl ifo maintain --node-selector node-role.kubernetes.io/worker --expect-reboot -- ssh {} sudo shutdown -r +1

  # A run that can be started again after a failure or a lost connection
  kubectl ifo maintain n1 n2 n3 --holder kernel-6.12 --delete-emptydir-data -- ansible-playbook patch.yaml --limit {}`,
	}
	var all bool
	o.asPermitCommand(cmd, func(args []string) error { return readMaintainArgs(&run, args, cmd.ArgsLenAtDash(), all) })
	duration, flags := durationFlag(cmd), cmd.Flags()
	flags.StringVar(&run.NodeSelector, "node-selector", "", "Maintain the nodes whose labels match this `selector`")
	flags.BoolVar(&all, "all", false, "Maintain every node")
	flags.StringVar(&run.Permit.Holder, "holder", "", "The `name` of this run; by default a new name is generated")
	flags.StringVar(&run.Permit.Reason, "reason", "", "Why the nodes are taken down, for the record")
	flags.BoolVar(&run.ExpectReboot, "expect-reboot", false, "After the command, also wait for the node to have a new boot ID")
	flags.DurationVar(&run.Timeout, "timeout", 0, "Time limit for the whole run; a running command is allowed to finish. 0 means no limit")
	flags.DurationVar(&run.ReadyTimeout, "ready-timeout", 0, "How long a node may take to come back after the command; 0 means no limit")
	addDrainFlags(cmd, &run.Drain)

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if run.Permit.Duration = duration(); run.Permit.Holder == "" {
			run.Permit.Holder = "maintain-" + time.Now().Format("20060102") + "-" + strings.ToLower(rand.Text()[:6])
		}
		out := o.outputOf(cmd)
		summary, err := o.maintain(cmd.Context(), out, run)
		if err != nil && !out.forMachines() {
			return err
		} else if err != nil {
			summary = maintain.Summary{Holder: run.Permit.Holder, Result: maintain.CannotTell, Nodes: []maintain.Status{}, Error: err.Error()}
		}
		if err := out.print(summary, func(view.View) []screen.Text { return summaryLines(summary) }); err != nil {
			return err
		}
		return map[maintain.Result]error{maintain.Incomplete: errNo, maintain.CannotTell: errCannotTell}[summary.Result]
	}
	return cmd
}

func addDrainFlags(cmd *cobra.Command, drain *maintain.DrainOptions) {
	flags := cmd.Flags()
	flags.DurationVar(&drain.Timeout, "drain-timeout", 0, "Time limit for a node's drain and the operations that it starts; 0 means no limit")
	flags.BoolVar(&drain.IgnoreDaemonSets, "ignore-daemonsets", true, "Drain: leave the pods of DaemonSets where they are")
	flags.BoolVar(&drain.DeleteEmptyDirData, "delete-emptydir-data", false, "Drain: evict pods that have an emptyDir volume, whose data is lost")
	flags.BoolVar(&drain.Force, "force", false, "Drain: evict pods that have no controller. It does not force the permit")
	flags.BoolVar(&drain.DisableEviction, "disable-eviction", false, "Drain: delete pods instead of evicting them, which bypasses PodDisruptionBudgets")
	flags.IntVar(&drain.GracePeriodSeconds, "grace-period", -1, "Drain: the `seconds` that each pod gets to terminate; if negative, use the pod's own setting")
	flags.StringVar(&drain.PodSelector, "pod-selector", "", "Drain: evict only pods whose labels match this `selector`")
	flags.IntVar(&drain.SkipWaitForDeleteTimeoutSeconds, "skip-wait-for-delete-timeout", 0, "Drain: stop waiting for a pod that should have gone this many `seconds` ago")
	flags.Int64Var(&drain.ChunkSize, "chunk-size", 500, "Drain: list this many pods in one request")
}

func readMaintainArgs(run *maintain.Options, args []string, dash int, all bool) error {
	if dash < 0 || dash == len(args) {
		return errors.New("give the command to run after --")
	}
	run.Command = args[dash:]
	for _, arg := range args[:dash] {
		name, err := nodeName(arg)
		if err != nil {
			return err
		}
		if !slices.Contains(run.Nodes, name) {
			run.Nodes = append(run.Nodes, name)
		}
	}
	// With no node named, a shell variable that is not set would take down the whole cluster.
	if ways := slices.DeleteFunc([]bool{len(run.Nodes) > 0, run.NodeSelector != "", all}, func(given bool) bool { return !given }); len(ways) != 1 {
		return errors.New("choose the nodes in one way: by name, with --node-selector, or with --all")
	}
	if _, err := labels.Parse(run.NodeSelector); err != nil {
		return fmt.Errorf("--node-selector: %w", err)
	}
	if _, err := labels.Parse(run.Drain.PodSelector); err != nil {
		return fmt.Errorf("--pod-selector: %w", err)
	}
	return nil
}

func (o *options) maintain(ctx context.Context, out *output, run maintain.Options) (maintain.Summary, error) {
	c, err := o.connectForPermits()
	if err != nil {
		return maintain.Summary{}, err
	}
	progress := startProgress(out)
	defer progress.stop()
	progress.holder = run.Permit.Holder
	return maintain.Run(ctx, maintain.Cluster{Core: c.core, Permits: c.permits, Trouble: c.trouble, InFlight: c.inFlight, Now: c.reader.Now}, run, progress)
}

func (c clients) inFlight(ctx context.Context, node string) gate.Report {
	question := gate.Question{Filter: gate.Filter{Nodes: []string{node}, IgnoreUnplaced: true}, ForEviction: true}
	return ask.New(c.reader, question, cluster.Silence).WithPolicies(ask.Take{Ignore: true}).Check(ctx)
}

func summaryLines(summary maintain.Summary) []screen.Text {
	rows := [][]screen.Text{screen.Header("NODE", "RESULT", "TOOK", "DETAIL")}
	var advice []screen.Text
	holder := maintain.Quote(summary.Holder)
	for _, node := range summary.Nodes {
		took := screen.Dim.Text("-")
		if node.Seconds > 0 {
			took = screen.Plain.Text(time.Duration(node.Seconds * float64(time.Second)).Round(time.Second).String())
		}
		rows = append(rows, []screen.Text{screen.Plain.Text(node.Node), stateText(node.State), took, screen.Plain.Text(node.Detail)})
		if node.Held {
			advice = append(advice, screen.Yellow.Textf("%s stays cordoned and keeps its slot. To give it up: kubectl uncordon %[1]s && kubectl ifo release %[1]s --holder %s", node.Node, holder))
		}
	}
	lines := append((&screen.Table{}).Lines(rows), nil, screen.Bold.Textf("%s: %s.", text.Count(len(summary.Nodes), "node"), tally(summary.Nodes)))
	if summary.Result != maintain.Completed {
		advice = append(advice, screen.Plain.Textf("To carry on, run the same command with --holder %s", holder))
	}
	return append(lines, advice...)
}
