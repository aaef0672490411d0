package cli

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun"
)

type testOptions struct {
	schemas schemaFlags
	report  reportFlags
	tests   testrun.Options
	rules   []string
	filter  string
	verbose bool
	watch   bool
}

func newTestCommand() *cobra.Command {
	options := testOptions{tests: testrun.Options{RequireTests: true}}
	cmd := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Lint rulesets and guards, then run their suites",
		Long: `Test lints rulesets, then runs their suites on the evaluator and the lifecycle
that the operator uses. A case says which operations one object opens; a
timeline follows an object through changes and waits on a virtual clock. A
guard's case says whether its admission policy allows one request.

With no PATH, the whole project is tested. A PATH that holds suites runs those;
one that holds rulesets or guards runs the project's suites for them.

It exits 0 if every test passes, 1 on a failure or a finding, and 2 if some
input could not be read or there was no test to run.`,
		Example: `  # Test the project, and require a matching and a non-matching test for every rule
  ifoctl test --min-coverage 100

  # Work on one pack: rerun on every save
  ifoctl test rules/kubevirt --watch

  # List the changes to rules that no test would notice
  ifoctl test --mutate

  # Report to a CI server
  ifoctl test -o junit > report.xml`,
		ValidArgsFunction: completeRules,
		RunE:              options.run,
	}
	options.schemas.register(cmd)
	options.report.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&options.rules, "rules", nil, "`path` of the rulesets, in place of the project's (repeatable)")
	flags.StringVar(&options.filter, "run", "", "run only the tests whose name, or RULESET/NAME, matches this `regexp`")
	flags.Float64Var(&options.tests.MinCoverage, "min-coverage", 0, "fail unless this `percent` of rules is seen both matching and not matching")
	flags.BoolVar(&options.tests.Mutate, "mutate", false, "change each operator and literal in turn, and list the changes that no test notices")
	flags.Float64Var(&options.tests.MinKilled, "min-killed", 0, "fail unless tests notice this `percent` of those changes; implies --mutate")
	flags.BoolVarP(&options.verbose, "verbose", "v", false, "list the tests that pass too")
	flags.BoolVarP(&options.watch, "watch", "w", false, "run again whenever a rule, suite, fixture or schema is saved")
	completeFlag(cmd, "rules", completeRules)
	return cmd
}

func (o *testOptions) run(cmd *cobra.Command, paths []string) error {
	if err := o.complete(cmd, paths); err != nil {
		return err
	}
	if o.watch {
		return o.keepTesting(cmd, paths)
	}
	result, _ := o.test(cmd, paths)
	return o.report.finish(cmd, result)
}

func (o *testOptions) complete(cmd *cobra.Command, paths []string) error {
	var err error
	if o.filter != "" {
		if o.tests.Filter, err = regexp.Compile(o.filter); err != nil {
			return fmt.Errorf("--run: %w", err)
		}
	}
	o.tests.Mutate = o.tests.Mutate || cmd.Flags().Changed("min-killed")
	switch {
	case !isPercentage(o.tests.MinCoverage):
		return errors.New("--min-coverage must be from 0 to 100")
	case !isPercentage(o.tests.MinKilled):
		return errors.New("--min-killed must be from 0 to 100")
	case o.watch && o.report.format != string(report.Text):
		return errors.New("--watch prints one report after another, so it takes only the text format")
	case o.watch && slices.Contains(slices.Concat(paths, o.rules), source.Stdin):
		return errors.New("--watch cannot read standard input again")
	}
	return nil
}

func isPercentage(value float64) bool {
	return 0 <= value && value <= 100
}

// test runs once, and also returns the files and folders that the result depends on.
func (o *testOptions) test(cmd *cobra.Command, paths []string) (*report.Report, []string) {
	options, err := o.schemas.options(cmd, o.rules)
	if err != nil {
		return &report.Report{Findings: diag.FromError(err)}, slices.Concat(paths, []string{"."})
	}
	selection := testrun.Select(paths, options)
	result := selection.Run(o.tests)
	result.Verbose = o.verbose
	return result, selection.Inputs
}

// keepTesting ends on an interrupt, with the exit code of its last run.
func (o *testOptions) keepTesting(cmd *cobra.Command, paths []string) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	watcher, err := testrun.NewWatcher()
	if err != nil {
		return err
	}
	defer func() { _ = watcher.Close() }()
	for {
		result, inputs := o.test(cmd, paths)
		grew, err := watcher.Cover(inputs)
		if err != nil {
			return err
		}
		if grew {
			// A save between the reading and the watching would otherwise go unseen.
			continue
		}
		verdict := o.report.finish(cmd, result)
		cmd.PrintErrln("Watching for changes; press Ctrl-C to stop.")
		if err := watcher.Wait(ctx); ctx.Err() != nil {
			return verdict
		} else if err != nil {
			return err
		}
		cmd.PrintErrln()
	}
}
