package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/compiler/internal/check/lint"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

type lintOptions struct {
	schemas schemaFlags
	report  reportFlags
	ignored []string
	enabled []string
}

func newLintCommand() *cobra.Command {
	var options lintOptions
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check rulesets and guards, against their targets' schemas where there are any",
		Long: `Lint checks rulesets as the API server and the operator would, and checks each
expression against the schema of its target: a misspelt field never matches, so
without this the cluster just looks quiet.

A PATH is a file, a folder, - for standard input, builtin:NAME for a shipped
pack or pinned:NAME for a pinned one. With none, the project's rules and pinned
packs are checked. Kubernetes' own kinds need no schema; for others, give the
CRD. To suppress a finding, put the comment
"# ifoctl:ignore CODE" on or above its line, key or rule.

It exits 0 if all is well, 1 on findings, and 2 if some input could not be read.`,
		Example: `  # Check the project's rules, and fail on warnings too
  ifoctl lint --strict

  # Check one file against a CRD, or against what the cluster serves
  ifoctl lint vm-rules.yaml --schema crds/
  ifoctl lint vm-rules.yaml --cluster-schemas

  # Annotate a pull request
  ifoctl lint -o github`,
		ValidArgsFunction: completeRules,
		RunE:              options.run,
	}
	options.schemas.register(cmd)
	options.report.register(cmd)
	cmd.Flags().StringSliceVar(&options.ignored, "ignore", nil, "`codes` of findings to suppress everywhere")
	completeFlag(cmd, "ignore", cobra.FixedCompletions(lint.SuppressibleCodes(), cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringSliceVar(&options.enabled, "enable", nil, "`codes` of warnings that are off by default: unplaced, endless")
	return cmd
}

func (o *lintOptions) run(cmd *cobra.Command, paths []string) error {
	for _, code := range o.ignored {
		if !lint.Suppressible(diag.Code(code)) {
			return fmt.Errorf("--ignore %s: the codes that can be ignored are %s", code, strings.Join(lint.SuppressibleCodes(), ", "))
		}
	}
	var optIn []diag.Code
	for _, code := range o.enabled {
		if optIn = append(optIn, diag.Code(code)); !slices.Contains(diag.OptIn(), diag.Code(code)) {
			return fmt.Errorf("--enable %s: the warnings that can be enabled are %q", code, diag.OptIn())
		}
	}
	var opened *project.Project
	options, err := o.schemas.options(cmd, paths)
	if err == nil {
		opened, err = project.Open(options)
	}
	result := &report.Report{Findings: diag.FromError(err)}
	if opened != nil {
		result.Project = opened.Config.File
		opened.Config.Lint.Enable = append(opened.Config.Lint.Enable, optIn...)
		for _, p := range opened.Parts() {
			sets, guards := p.Packs.RuleSets(), p.Packs.Guards()
			result.RuleSets, result.Guards = result.RuleSets+len(sets), result.Guards+len(guards)
			result.Findings = append(result.Findings, lint.CheckGuards(guards, p.Known(), p.Schemas)...)
			result.Findings = append(result.Findings, lint.Check(sets, p.Schemas, p.Programs, p.Config.Lint.Enable...)...)
		}
	}
	result.Findings = slices.DeleteFunc(result.Findings, func(d diag.Diagnostic) bool { return slices.Contains(o.ignored, string(d.Code)) })
	return o.report.finish(cmd, result)
}
