package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/inspect/scan"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

type checkOptions struct {
	scanFlags
	question gate.Question
	classes  []string
	format   string
}

func newCheckCommand() *cobra.Command {
	var options checkOptions
	cmd := &cobra.Command{
		Use:   "check [--node NODE] [-n NAMESPACE] [-f PATH]",
		Short: "Say whether maintenance is safe, with nothing installed",
		Long: `Check gives the verdict of "kubectl ifo check" without an operator. It reads the
subjects and their pods itself, from a live cluster or, with -f, from files.

If something that it cannot read or evaluate could change the answer, it says "cannot tell".
It sees one moment: there is no grace period, and no policy or permit is consulted.

It exits 0 if nothing blocks, 1 if something does, and 2 if it cannot tell.`,
		Example: `  # Is it safe to drain this node?
  ifoctl check --node worker-1 && kubectl drain worker-1 --ignore-daemonsets

  # Is anything changing in one namespace?
  ifoctl check -n shop

  # Would it have been safe when this dump was taken?
  ifoctl check --node worker-1 -f must-gather.local/ -o json`,
		Args: cobra.NoArgs,
		RunE: options.run,
	}
	options.register(cmd)
	flags, filter := cmd.Flags(), &options.question.Filter
	flags.StringSliceVar(&filter.Nodes, "node", nil, "count only the operations that may concern these `nodes`")
	flags.StringSliceVarP(&filter.Namespaces, "namespace", "n", nil, "count only the operations in these `namespaces`, and cluster-wide ones")
	flags.StringSliceVar(&options.classes, "class", nil, "the `classes` that block: Working, Waiting, Failing, Steady (default Working)")
	flags.BoolVar(&options.question.IgnoreStalled, "ignore-stalled", false, "leave out the operations that have run for longer than their stallAfter")
	flags.BoolVar(&filter.IgnoreUnplaced, "ignore-unplaced", false, "with --node, leave out the operations that do not say which nodes they concern")
	registerOutput(cmd, &options.format, "text", "wide", "json")
	return cmd
}

func (o *checkOptions) run(cmd *cobra.Command, _ []string) error {
	if err := o.complete(cmd); err != nil {
		return err
	}
	verdict := o.decide(cmd)
	verdict.Question = o.question.Asked()
	if err := o.print(cmd, verdict); err != nil {
		return err
	}
	switch verdict.Verdict {
	case gate.Clear:
		return nil
	case gate.Busy:
		return errNo
	}
	return errCannotTell
}

func (o *checkOptions) complete(cmd *cobra.Command) error {
	// An unset shell variable must not silently change the question.
	for name, values := range map[string][]string{"node": o.question.Filter.Nodes, "namespace": o.question.Filter.Namespaces, "class": o.classes} {
		if cmd.Flags().Changed(name) && (len(values) == 0 || slices.Contains(values, "")) {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	if o.question.Filter.IgnoreUnplaced && len(o.question.Filter.Nodes) == 0 {
		return errors.New("--ignore-unplaced needs --node")
	}
	for _, name := range o.classes {
		at := slices.IndexFunc(v1alpha1.Classes(), func(class v1alpha1.Class) bool { return strings.EqualFold(string(class), name) })
		if at < 0 {
			return fmt.Errorf("--class %s: a class is Working, Waiting, Failing or Steady", name)
		}
		o.question.Filter.Classes = append(o.question.Filter.Classes, v1alpha1.Classes()[at])
	}
	return o.exclude.Validate()
}

// decide turns every failure into a doubt, so that there is always a report.
func (o *checkOptions) decide(cmd *cobra.Command) gate.Report {
	scanner, err := o.scanner(cmd, "")
	if err != nil {
		return gate.Unanswered(scan.Unreadable(diag.FromError(err)[0]))
	}
	if len(o.files) > 0 {
		evidence, result, err := scanner.FileEvidence(o.question, o.files, o.exclude, cmd.InOrStdin())
		if err != nil {
			return gate.Unanswered(scan.Unreadable(diag.FromError(err)[0]))
		}
		printRemarks(cmd, append(result.Findings, result.SkipNotes(o.verbose)...))
		cmd.PrintErrln("note: going by", text.Count(result.Objects, "object"), "in the files; a kind that is not in them is assumed to have no objects")
		return gate.Decide(o.question, evidence)
	}
	client, err := o.cluster.Connect()
	if err != nil {
		return gate.Unanswered(scan.ReadFailed(err))
	}
	began := time.Now().UTC().Truncate(time.Second)
	evidence, result, err := scanner.ClusterEvidence(cmd.Context(), o.question, client)
	if err != nil {
		return gate.Unanswered(scan.ReadFailed(err))
	}
	evidence.Proof.Time = began
	if printRemarks(cmd, result.Findings); o.verbose {
		printRemarks(cmd, result.SkipNotes(true))
	}
	return gate.Decide(o.question, evidence)
}

// printRemarks prints the notes and warnings. Errors are in the report, as doubts, if they affect the question.
func printRemarks(cmd *cobra.Command, findings diag.List) {
	remarks := slices.DeleteFunc(slices.Clone(findings), func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
	_ = report.WriteFindings(cmd.ErrOrStderr(), remarks) // The verdict matters more than a broken standard error.
}

func (o *checkOptions) print(cmd *cobra.Command, verdict gate.Report) error {
	if o.format == "json" {
		return report.EncodeJSON(cmd.OutOrStdout(), verdict)
	}
	out := screen.Detect(cmd.OutOrStdout())
	return out.Print(view.View{Now: time.Now(), Width: out.Width(), Wide: o.format == "wide"}.Verdict(verdict, o.question.Filter)...)
}
