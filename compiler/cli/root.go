// Package cli is ifoctl's command line: it reads flags, calls the compiler and sets the exit code.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/internal/version"
)

// A command returns one of these once it has printed its answer. Any other error is printed, and exits 2.
var (
	errNo         = errors.New("the answer is no") // exit 1
	errCannotTell = errors.New("could not tell")   // exit 2
)

// Main runs ifoctl with the arguments after the program's name, and returns its exit code.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errNo):
		return 1
	case !errors.Is(err, errCannotTell):
		root.PrintErrln("ifoctl:", err)
	}
	return 2
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ifoctl",
		Short: "Lint, test and compile the rules that detect operations in flight",
		Long: `ifoctl lints and tests OperationRuleSets, and compiles them to kustomize overlays.
It finds rules in rules/ and suites in testdata/, or where ifoctl.yaml says.

Every command exits 0 for yes, 1 for no (findings, failed cases, drift) and
2 when it could not tell (bad usage, unreadable input).`,
		Version:       version.String(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("ifoctl {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(newVersionCommand())
	root.AddCommand(newLintCommand())
	root.AddCommand(newTestCommand())
	root.AddCommand(newDiffCommand())
	root.AddCommand(newRecordCommand())
	root.AddCommand(newBuildCommand())
	root.AddCommand(newInitCommand())
	root.AddCommand(newPackCommand())
	root.AddCommand(newScanCommand())
	root.AddCommand(newCheckCommand())
	root.AddCommand(newEvalCommand())
	for _, cmd := range root.Commands() {
		if cmd.Args != nil {
			cmd.Args = withUsage(cmd.Args)
		}
	}
	return root
}

// withUsage says what a command takes, where cobra only counts what it was given.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("wrong number of arguments; the usage is '%s'", cmd.UseLine())
		}
		return nil
	}
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print ifoctl's version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "ifoctl", version.String())
			return err
		},
	}
}
