package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/inspect/diff"
	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
	"github.com/inflightops/inflightops/compiler/internal/report"
)

type diffOptions struct {
	environment string
	files       []string
	live        bool
	namespace   string
	format      string
	cluster     cluster.Flags
}

func newDiffCommand() *cobra.Command {
	var options diffOptions
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two revisions of the rules, for review",
		Long: `Diff lists the rules, guards and environments that were added, removed or changed, any
new read permissions that the operator gets, and the objects for which the rules give a
different result. It tries the fixtures of both sides' suites, and any objects from -f and --live.

OLD and NEW are each a project's folder, a file or folder of rulesets, builtin:NAME,
pinned:NAME or a git revision, which stands for the working directory as of that revision.

It exits 0 if nothing differs, 1 if something does, and 2 if some input could not be read.`,
		Example: `  # What this branch changes
  ifoctl diff origin/main .

  # What it would change in one environment, on that cluster's own objects
  ifoctl diff origin/main . --env prod --live

  # Two folders, evaluated on a dump
  ifoctl diff old/ new/ -f must-gather.local/ -o json`,
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeRules,
		RunE:              options.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&options.environment, "env", "", "compare the rules as the environment of this `name` runs them")
	flags.StringArrayVarP(&options.files, "filename", "f", nil, "`file` or folder of further objects to evaluate, or - for standard input (repeatable)")
	flags.BoolVar(&options.live, "live", false, "evaluate the cluster's objects too")
	flags.StringVarP(&options.namespace, "namespace", "n", "", "with --live, evaluate only this namespace")
	registerOutput(cmd, &options.format, string(report.Text), string(report.JSON))
	options.cluster.Register(flags)
	return cmd
}

func (o *diffOptions) run(cmd *cobra.Command, args []string) error {
	if o.namespace != "" && !o.live {
		return errors.New("--namespace needs --live")
	}
	result, err := o.compare(cmd, args[0], args[1])
	if err != nil {
		return err
	}
	switch err := printDiff(cmd, result, o.format); {
	case err != nil:
		return err
	case result.Findings.Fails(false):
		return errCannotTell
	case result.Differs():
		return errNo
	}
	return nil
}

func printDiff(cmd *cobra.Command, result *diff.Result, format string) error {
	if format == string(report.JSON) {
		return report.EncodeJSON(cmd.OutOrStdout(), result)
	}
	if err := report.WriteFindings(cmd.ErrOrStderr(), result.Findings); err != nil {
		return err
	}
	return result.WriteText(cmd.OutOrStdout())
}

func (o *diffOptions) compare(cmd *cobra.Command, oldName, newName string) (*diff.Result, error) {
	// An interrupt must not leave a checkout behind.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	before, err := diff.Open(ctx, oldName, o.environment)
	if err != nil {
		return nil, err
	}
	defer before.Close()
	after, err := diff.Open(ctx, newName, o.environment)
	if err != nil {
		return nil, err
	}
	defer after.Close()
	if !before.Exists() && !after.Exists() {
		if o.environment != "" {
			return nil, fmt.Errorf("neither %s nor %s has an environment %q", oldName, newName, o.environment)
		}
		return nil, fmt.Errorf("neither %s nor %s has any rules here", oldName, newName)
	}

	result := diff.Compare(before, after)
	result.JudgeFixtures()
	for _, path := range o.files {
		result.JudgeFiles(path, cmd.InOrStdin())
	}
	if o.live {
		client, err := o.cluster.Connect()
		if err != nil {
			return nil, err
		}
		result.JudgeCluster(ctx, client, o.namespace)
	}
	return result, ctx.Err()
}
