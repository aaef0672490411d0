package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/compiler/internal/inspect/scan"
	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/report"
)

// scanFlags say which objects scan and check read, and by which rules.
type scanFlags struct {
	files   []string
	exclude scan.Exclusions
	rules   []string
	schemas []string
	verbose bool
	cluster cluster.Flags
}

func (f *scanFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "`file` or folder to scan in place of a cluster, or - for standard input (repeatable)")
	flags.StringArrayVar((*[]string)(&f.exclude), "exclude", nil, "leave out the files and subfolders of a folder that match this `glob` (repeatable)")
	flags.StringArrayVar(&f.rules, "rules", []string{ruleset.AllBuiltin}, "`file`, folder, builtin:NAME or pinned:NAME of the rules to apply (repeatable)")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "name the resources, kinds and files that were skipped")
	registerSchemaPaths(cmd, &f.schemas)
	f.cluster.Register(flags)
	completeFlag(cmd, "rules", completeRules)
}

func (f *scanFlags) scanner(cmd *cobra.Command, namespace string) (*scan.Scanner, error) {
	opened, err := project.Open(project.Options{Rules: f.rules, Schemas: f.schemas, Stdin: cmd.InOrStdin(), MergePinned: true})
	if err != nil {
		return nil, err
	}
	if len(opened.Config.Rules)+len(opened.Config.PinnedPacks) > 0 && !cmd.Flags().Changed("rules") {
		cmd.PrintErrln("note: applying the shipped rules, not this project's; for those, pass --rules .")
	}
	return scan.New(opened, namespace, clock.RealClock{}), nil
}

type scanOptions struct {
	scanFlags
	namespace string
	format    string
}

func newScanCommand() *cobra.Command {
	var options scanOptions
	cmd := &cobra.Command{
		Use:   "scan [-f PATH]",
		Short: "Print the operations in flight in a cluster, or in files",
		Long: `Scan applies rules to a live cluster or, with -f, to files, folders and dumps, and
prints the operations that the operator would open. It needs no operator, and only
lists objects. Notes on what was skipped or could not be evaluated go to standard error.

It exits 0 whether or not anything is in flight, and 2 if a rule could not be evaluated
or some input could not be read. To gate maintenance, use "ifoctl check".`,
		Example: `  # What is in flight now, by the shipped rules
  ifoctl scan

  # As a tenant, with rights in one namespace only
  ifoctl scan -n shop

  # What was in flight when a must-gather was taken
  ifoctl scan -f must-gather.local/ -o wide

  # Try your own rules on kubectl's output
  kubectl get vms -A -o yaml | ifoctl scan -f - --rules rules/`,
		Args: cobra.NoArgs,
		RunE: options.run,
	}
	options.register(cmd)
	cmd.Flags().StringVarP(&options.namespace, "namespace", "n", "", "scan only this namespace (default all, and cluster-scoped resources)")
	registerOutput(cmd, &options.format, scan.Formats()...)
	return cmd
}

func (o *scanOptions) run(cmd *cobra.Command, _ []string) error {
	if err := o.exclude.Validate(); err != nil {
		return err
	}
	scanner, err := o.scanner(cmd, o.namespace)
	if err != nil {
		return err
	}
	result, err := o.scan(cmd, scanner)
	if err != nil {
		return err
	}
	if err := result.Write(cmd.OutOrStdout(), o.format); err != nil {
		return err
	}
	if err := report.WriteFindings(cmd.ErrOrStderr(), append(result.Findings, result.SkipNotes(o.verbose)...)); err != nil {
		return err
	}
	if cmd.PrintErrln(result.Summary()); result.Findings.Fails(false) {
		return errCannotTell
	}
	return nil
}

func (o *scanOptions) scan(cmd *cobra.Command, scanner *scan.Scanner) (*scan.Result, error) {
	if len(o.files) > 0 {
		return scanner.Files(o.files, o.exclude, cmd.InOrStdin())
	}
	client, err := o.cluster.Connect()
	if err != nil {
		return nil, err
	}
	return scanner.Cluster(cmd.Context(), client)
}
