package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/report"
)

// schemaFlags say where schemas come from, beyond the project's own.
type schemaFlags struct {
	paths       []string
	fromCluster bool
	cluster     cluster.Flags
}

func (f *schemaFlags) register(cmd *cobra.Command) {
	registerSchemaPaths(cmd, &f.paths)
	cmd.Flags().BoolVar(&f.fromCluster, "cluster-schemas", false, "take schemas from the cluster as well")
	f.cluster.Register(cmd.Flags())
}

func registerSchemaPaths(cmd *cobra.Command, paths *[]string) {
	cmd.Flags().StringArrayVar(paths, "schema", nil, "`file` or folder of CRDs, which add to and override the project's (repeatable)")
}

// options returns what opens the given rules, or the project's if there are none.
// Only with --cluster-schemas does it contact a cluster.
func (f *schemaFlags) options(cmd *cobra.Command, rules []string) (project.Options, error) {
	options := project.Options{Rules: rules, Schemas: f.paths, Stdin: cmd.InOrStdin()}
	if !f.fromCluster {
		return options, nil
	}
	client, err := f.cluster.Connect()
	if err != nil {
		return options, err
	}
	served, err := client.Kinds(cmd.Context())
	if err != nil {
		return options, err
	}
	options.Cluster, err = schema.FromCluster(served, client.Discovery.OpenAPIV3())
	return options, err
}

// reportFlags say how a report is printed and judged.
type reportFlags struct {
	format string
	strict bool
}

func (f *reportFlags) register(cmd *cobra.Command) {
	registerOutput(cmd, &f.format, report.Formats()...)
	cmd.Flags().BoolVar(&f.strict, "strict", false, "fail on warnings too")
}

// finish prints the report, and returns what sets the exit code.
func (f *reportFlags) finish(cmd *cobra.Command, result *report.Report) error {
	return f.finishTo(cmd.OutOrStdout(), result)
}

func (f *reportFlags) finishTo(w io.Writer, result *report.Report) error {
	result.Strict = f.strict
	switch err := result.Write(w, report.Format(f.format)); {
	case err != nil:
		return err
	case result.Incomplete():
		return errCannotTell
	case result.Failed():
		return errNo
	}
	return nil
}

// registerOutput adds -o/--output, which takes one of the formats. The first is the default.
func registerOutput(cmd *cobra.Command, value *string, formats ...string) {
	*value = formats[0]
	cmd.Flags().VarP(choice{value, formats}, "output", "o", "one of "+strings.Join(formats, ", "))
	completeFlag(cmd, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

// choice is a flag's value that must be one of a few.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }

func (c choice) Type() string { return "format" }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // Only a mistake in this package can cause it.
	}
}

// completeRules offers the shipped packs to one who starts to type builtin:, and otherwise files.
func completeRules(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if !strings.HasPrefix(typed, "builtin") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	packs := []cobra.Completion{ruleset.AllBuiltin}
	for _, name := range ruleset.BuiltinNames() {
		packs = append(packs, ruleset.BuiltinPrefix+name)
	}
	return packs, cobra.ShellCompDirectiveNoFileComp
}
