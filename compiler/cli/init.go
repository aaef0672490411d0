package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/emit"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/version"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Start a repository of rules",
		Long: `Init writes a working repository to FOLDER (by default this one): ifoctl.yaml, a
pack with one ruleset, its tests, JSON Schemas for editors and a GitHub Actions
workflow. Then it builds it, so that the first commit passes that workflow.

It keeps an existing README.md. If any other of its files exists, it writes none.`,
		Example: `  ifoctl init my-rules
  cd my-rules && ifoctl test`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFolder,
		RunE:              runInit,
	}
}

func runInit(cmd *cobra.Command, args []string) error {
	folder, out := folderArgument(args), cmd.OutOrStdout()
	query, warning := emit.InstallQuery(version.String())
	written, err := emit.Init(folder, query)
	if err != nil {
		return err
	}
	if warning != "" {
		cmd.PrintErrln("warning:", warning)
	}
	for _, file := range written {
		fmt.Fprintln(out, "create", text.Printable(file))
	}
	result := emit.Build(emit.Options{Folder: folder})
	if err := (&reportFlags{}).finish(cmd, result.Report); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "The overlays are in %s. After a change to the rules or to ifoctl.yaml, run `ifoctl build`.\n", text.Printable(result.Output))
	return err
}
