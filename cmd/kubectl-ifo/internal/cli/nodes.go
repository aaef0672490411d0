package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ask"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// everyNode is the annotation on a command that asks about nodes even without --node.
const everyNode = "every-node"

func newNodesCommand(o *options) *cobra.Command {
	var selector string
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "Show for each node whether it is clear, and what blocks it",
		Long: `Show for each node what "check --node" would say, its permit and its oldest blocker.
The operator proves its records current once, for all the rows.

It exits 0 if every node is clear, 2 if it cannot tell for any, and otherwise 1.`,
		Example: `  # Which workers could be rebooted now?
  kubectl ifo nodes --node-selector node-role.kubernetes.io/worker

  # Every blocker of two nodes
  kubectl ifo nodes --node n1,n2 -o wide`,
		Annotations:       map[string]string{everyNode: ""},
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := o.addQuestionFlags(cmd)
	cmd.Flags().StringVar(&selector, "node-selector", "", "Only nodes whose labels match this `selector`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		question, err := flags.question(o.filter)
		if err != nil {
			return usageError(cmd, err)
		}
		if _, err := labels.Parse(selector); err != nil {
			return usageError(cmd, fmt.Errorf("--node-selector: %w", err))
		}
		if selector != "" && len(o.filter.Nodes) > 0 {
			return usageError(cmd, errors.New("give either --node or --node-selector"))
		}

		out := o.outputOf(cmd)
		var report gate.NodesReport
		if client, err := o.connect(); err != nil {
			report = gate.NoNodes(cluster.DoubtOf(err))
		} else {
			out.now = client.Now
			report = ask.New(client, question, cluster.Silence).WithPolicies(flags.take(cmd)).Nodes(cmd.Context(), selector)
		}
		report.Question = flags.asked(question)
		report.Question.NodeSelector = selector
		if err := out.print(report, func(v view.View) []screen.Text { return v.Nodes(report) }); err != nil {
			return err
		}
		return exitBy(report.Verdict)
	}
	return cmd
}
