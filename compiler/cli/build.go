package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/emit"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/internal/text"
)

type buildOptions struct {
	report reportFlags
	build  emit.Options
}

func newBuildCommand() *cobra.Command {
	var options buildOptions
	cmd := &cobra.Command{
		Use:   "build [FOLDER]",
		Short: "Lint and test, then write the kustomize overlays",
		Long: `Build lints and tests the project in FOLDER (by default this one), then writes a
kustomize base for each pack and an overlay for each environment in ifoctl.yaml.
Commit the output, and point Flux, Argo CD or kubectl at an overlay.

It removes only files that it wrote earlier, and if it fails it changes nothing.

It exits 0 if the output is now current; 1 on a finding, a failed test or, with
--check, drift; and 2 if it could not read its input or write its output.`,
		Example: `  # Bring kustomize/ up to date
  ifoctl build

  # In CI: fail if someone forgot to
  ifoctl build --check`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolder,
		RunE:              options.run,
	}
	options.report.register(cmd)
	cmd.Flags().BoolVar(&options.build.Check, "check", false, "write nothing, and report the files that are out of date")
	cmd.Flags().StringVar(&options.build.Output, "output-dir", "", "`folder` to write to, in place of the project's")
	completeFlag(cmd, "output-dir", completeFolder)
	return cmd
}

func (o *buildOptions) run(cmd *cobra.Command, args []string) error {
	o.build.Folder, o.build.Strict = folderArgument(args), o.report.strict
	result := emit.Build(o.build)
	if err := o.report.finish(cmd, result.Report); err != nil || o.report.format != string(report.Text) {
		return err
	}
	return printChanges(cmd.OutOrStdout(), result)
}

func printChanges(w io.Writer, result emit.Result) error {
	var out strings.Builder
	for _, change := range result.Changes {
		fmt.Fprintln(&out, change.Action, text.Printable(filepath.Join(result.Output, change.Path)))
	}
	_, err := fmt.Fprintf(w, "%s%s is up to date; %s changed\n", &out, text.Printable(result.Output), text.Count(len(result.Changes), "file"))
	return err
}

func folderArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

func completeFolder(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
