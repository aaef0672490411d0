// Package cli is the plugin's command line: it reads flags, calls the gate or a view, and sets the exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/version"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// The exit codes.
const (
	ExitYes        = 0
	ExitNo         = 1
	ExitCannotTell = 2
)

// A command returns one of these once it has printed its answer. Any other error is printed, and exits 2.
var (
	errNo         = errors.New("the answer is no")
	errCannotTell = errors.New("could not tell")
)

// Main runs the plugin with the arguments after the program's name, and returns its exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) (code int) {
	// A panic on any other goroutine ends the process with 2 as well.
	defer func() {
		if cause := recover(); cause != nil {
			_, _ = fmt.Fprintf(stderr, "panic: %v\n\n%s", cause, debug.Stack())
			code = ExitCannotTell
		}
	}()
	root := NewCommand(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.ExecuteContext(ctx)
	switch {
	case ctx.Err() != nil, errors.Is(err, errCannotTell):
		return ExitCannotTell
	case err == nil:
		return ExitYes
	case errors.Is(err, errNo):
		return ExitNo
	}
	_ = screen.Screen{Out: stderr}.Print(screen.Plain.Text("error: " + err.Error()))
	return ExitCannotTell
}

// NewCommand returns the root of the command tree, set to run with args.
func NewCommand(args []string) *cobra.Command {
	o := newOptions()
	root := newListCommand(o)
	root.Use, root.Aliases = "kubectl-ifo", nil
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl ifo"}
	root.Short = "See what is in flight in a cluster, and gate maintenance on it"
	root.Long = `See what is in flight in a cluster, and gate maintenance on it.
With no command, it runs "list". With no -n, it looks at every namespace, not just the context's.

Every command exits 0 for yes, 1 for no (busy, or not found) and 2 when it could not tell.`
	root.Example = `  # What is happening?
  kubectl ifo

  # Drain a node once nothing is in flight on it
  kubectl ifo wait --node n1 && kubectl drain n1

  # Drain and reboot two nodes, each when it is safe
  kubectl ifo maintain n1 n2 --expect-reboot -- ssh {} sudo shutdown -r +1`
	root.Version = version.String()
	root.SetVersionTemplate("kubectl-ifo {{.Version}}\n")
	root.SilenceUsage, root.SilenceErrors = true, true
	root.CompletionOptions.DisableDefaultCmd = true
	root.Args = func(cmd *cobra.Command, positional []string) error { return rootArgs(cmd, positional, args) }
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return usageError(cmd, o.resolve(cmd)) }
	root.SetFlagErrorFunc(usageError)
	root.SetUsageFunc(usage)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.

	o.addFlags(root)
	root.AddCommand(newCheckCommand(o), newWaitCommand(o), newNodesCommand(o), newListCommand(o), newTreeCommand(o), newGetCommand(o),
		newSummaryCommand(o), newHistoryCommand(o), newAcquireCommand(o), newReleaseCommand(o), newMaintainCommand(o), newUICommand(o), newVersionCommand())
	return root
}

// rootArgs keeps a gate that was mistyped from running as a list, which exits 0.
func rootArgs(root *cobra.Command, positional, all []string) error {
	if len(positional) > 0 {
		var names []string
		for _, cmd := range root.Commands() {
			names = append(names, cmd.Name())
		}
		return fmt.Errorf("unknown command %q%s", positional[0], text.DidYouMean(positional[0], names))
	}
	if i := slices.IndexFunc(all, func(arg string) bool { return arg == "check" || arg == "wait" }); i > 0 {
		return fmt.Errorf("%q was taken as the value of %s; put the command before its flags", all[i], all[i-1])
	}
	return nil
}

func noArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return usageError(cmd, fmt.Errorf("unexpected argument %q", args[0]))
	}
	return nil
}

func usageError(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the plugin's version",
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "kubectl-ifo", version.String())
			return err
		},
	}
}

// CommonFlags returns the flags that cmd shares with other commands, less kubectl's own connection flags.
func CommonFlags(cmd *cobra.Command) *pflag.FlagSet {
	common := pflag.NewFlagSet("", pflag.ContinueOnError)
	cmd.Root().PersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[connectionFlag] == nil && (!writesPermits(cmd) || !isFilter(flag)) && !leftToPage(cmd, flag) {
			common.AddFlag(flag)
		}
	})
	return common
}

// usage differs from cobra's in leaving out the twenty connection flags, which would bury the others.
func usage(cmd *cobra.Command) error {
	var b strings.Builder
	section := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			b.WriteString(title + ":\n" + body + "\n\n")
		}
	}
	var commands strings.Builder
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			fmt.Fprintf(&commands, "  %-9s %s\n", sub.Name(), sub.Short)
		}
	}
	const width = 110
	section("Usage", "  "+cmd.UseLine())
	section("Commands", commands.String())
	section("Examples", cmd.Example)
	section("Flags", cmd.LocalNonPersistentFlags().FlagUsagesWrapped(width))
	section("Filters and output", CommonFlags(cmd).FlagUsagesWrapped(width))
	b.WriteString("kubectl's connection flags apply too, such as --context, --kubeconfig and --request-timeout.\n")
	_, err := io.WriteString(cmd.OutOrStderr(), b.String())
	return err
}
