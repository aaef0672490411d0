package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/emit/publish"
	"github.com/inflightops/inflightops/compiler/internal/inspect/diff"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

func newPackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pack COMMAND",
		Short: "Publish a pack, or pin packs from git repositories and registries",
		Long: `A pinned pack is kept in a git repository or an OCI registry, and named under
pinnedPacks in ifoctl.yaml. ifoctl.lock holds its commit or digest, and every
other command uses only that. Credentials are git's and Docker's own.`,
		// Without it, cobra would answer a misspelt command with the help and exit 0.
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("the commands are push and update; see '%s --help'", cmd.CommandPath())
		},
	}
	cmd.AddCommand(newPackPushCommand(), newPackUpdateCommand())
	return cmd
}

type packPushOptions struct{ strict bool }

func newPackPushCommand() *cobra.Command {
	var options packPushOptions
	cmd := &cobra.Command{
		Use:   "push FOLDER REFERENCE",
		Short: "Lint and test a pack, then publish it to an OCI registry",
		Long: `Push publishes the rulesets and guards in FOLDER with their suites, the fixtures
that those read and the CRDs of their targets. Run it in the project's folder.
REFERENCE is REGISTRY/REPOSITORY:TAG.

It prints the reference with its digest on standard output, and all else on
standard error. The same files give the same digest.

It exits 0 if the pack is published; 1 on a finding or a failed test; and 2 if
it could not read its input, or the registry refused.`,
		Example:           `  ifoctl pack push rules/databases registry.example.com/packs/databases:v1.2.0`,
		Args:              withUsage(cobra.ExactArgs(2)),
		ValidArgsFunction: completeFolder,
		RunE:              options.run,
	}
	cmd.Flags().BoolVar(&options.strict, "strict", false, "fail on warnings too")
	return cmd
}

func (o *packPushOptions) run(cmd *cobra.Command, args []string) error {
	reference, err := config.ParseOCI(args[1])
	if err != nil {
		return err
	}
	tag, isTag := reference.(name.Tag)
	if !isTag {
		return errors.New("a pack is pushed to a tag, since its digest follows from its files")
	}
	content, result := publish.Gather(cmd.Context(), args[0], o.strict)
	if err := (&reportFlags{strict: o.strict}).finishTo(cmd.ErrOrStderr(), result); err != nil {
		return err
	}
	digest, err := pin.Push(cmd.Context(), tag, content)
	if err != nil {
		return err
	}
	for _, file := range content.Names() {
		cmd.PrintErrln("pushed", text.Printable(file))
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s@%s\n", tag, digest)
	return err
}

type packUpdateOptions struct {
	check  bool
	format string
}

func newPackUpdateCommand() *cobra.Command {
	var options packUpdateOptions
	cmd := &cobra.Command{
		Use:   "update [NAME...]",
		Short: "Resolve the pinned packs, write ifoctl.lock and show what changed",
		Long: `Update looks up the commit or digest that each pinned pack's reference stands for
now, writes it to ifoctl.lock, and shows what "ifoctl diff" would: the rules that
changed, the operator's new read permissions, and the fixtures whose results differ.
Run it in the project's folder, and then run "ifoctl build".

If you name packs, it updates only those and any whose entries in ifoctl.yaml have
changed. If any pack cannot be fetched or read, it writes nothing.

It exits 0 if the lock file is now current; 1 if the new packs do not fit an
environment or, with --check, there is an update; and 2 if it could not tell.`,
		Example: `  # Move one pack to what its tag or branch now holds
  ifoctl pack update databases && ifoctl build

  # In a scheduled job: is there anything new?
  ifoctl pack update --check`,
		ValidArgsFunction: completePinned,
		RunE:              options.run,
	}
	cmd.Flags().BoolVar(&options.check, "check", false, "write nothing, and show what would change")
	registerOutput(cmd, &options.format, string(report.Text), string(report.JSON))
	return cmd
}

func (o *packUpdateOptions) run(cmd *cobra.Command, names []string) error {
	result, err := o.update(cmd, names)
	if err != nil {
		return errors.Join(errCannotTell, report.WriteFindings(cmd.ErrOrStderr(), diag.FromError(err)))
	}
	if err := printDiff(cmd, result, o.format); err != nil {
		return err
	}
	changed := len(result.Pins) > 0
	switch {
	case !changed:
		cmd.PrintErrln(config.LockName, "is up to date")
	case o.check:
		cmd.PrintErrln(config.LockName, "would change; run `ifoctl pack update`")
	default:
		cmd.PrintErrln("wrote", config.LockName+"; run `ifoctl build` to bring the overlays up to date")
	}
	if changed && o.check || result.Findings.Fails(false) {
		return errNo
	}
	return nil
}

func (o *packUpdateOptions) update(cmd *cobra.Command, names []string) (*diff.Result, error) {
	// An interrupt must not leave a temporary repository behind.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	c, err := config.Load(config.FileName)
	if err != nil {
		return nil, err
	}
	old, err := pin.ReadLock(c.LockFile())
	if err != nil {
		return nil, err
	}
	current, err := pin.NewStore(c.Home).Update(ctx, c, old, names)
	if err != nil {
		return nil, err
	}
	result, err := diff.CompareLocks(ctx, c, old, current)
	if err = errors.Join(err, ctx.Err()); err != nil || o.check || len(result.Pins) == 0 {
		return result, err
	}
	return result, current.Write(c.LockFile())
}

func completePinned(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	c, err := config.Find(".")
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return c.PinnedNames(), cobra.ShellCompDirectiveNoFileComp
}
