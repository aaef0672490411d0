package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/utils/clock"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/inspect/record"
	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/internal/text"
)

type recordOptions struct {
	rules     []string
	ruleSet   string
	name      string
	namespace string
	duration  time.Duration
	trim      bool
	cluster   cluster.Flags
}

func newRecordCommand() *cobra.Command {
	var options recordOptions
	cmd := &cobra.Command{
		Use:   "record TYPE/NAME",
		Short: "Capture a live object's changes as a timeline suite",
		Long: `Record watches one object, which need not exist yet, until it is deleted, --for has
passed or you press Ctrl-C. It then prints a suite with each change as a step, for each
ruleset that targets the object: the project's, or outside a project the shipped ones.
Where a rule has a podsExpression, the pods that it selects are recorded too.

Each step expects the result that those rules give today. Review the steps before you commit
the suite: it holds the whole object, unless you pass --trim.`,
		Example: `  # Record a rollout
  ifoctl record deployment/web -n shop > testdata/apps/rollout_test.yaml

  # Record five minutes of a VM, keeping only the fields that the rules read
  ifoctl record vmi/db --for 5m --trim --name 'a live migration'`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              options.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&options.rules, "rules", nil, "`file`, folder or builtin:NAME of the rules, in place of the project's (repeatable)")
	flags.StringVar(&options.ruleSet, "ruleset", "", "write a suite only for the ruleset of this `name`")
	flags.StringVar(&options.name, "name", "", "the timeline's name (default \"recorded from TYPE/NAME\")")
	flags.StringVarP(&options.namespace, "namespace", "n", "", "the object's namespace (default the context's)")
	flags.DurationVar(&options.duration, "for", 0, "stop after this long")
	flags.BoolVar(&options.trim, "trim", false, "keep only the fields that the rules read")
	options.cluster.Register(flags)
	completeFlag(cmd, "rules", completeRules)
	return cmd
}

func (o *recordOptions) run(cmd *cobra.Command, args []string) error {
	if o.duration < 0 {
		return errors.New("--for must not be negative")
	}
	opened, err := project.Open(project.Options{Rules: o.rules, Stdin: cmd.InOrStdin(), MergePinned: true})
	if errors.Is(err, project.ErrNoRules) {
		opened, err = project.Open(project.Options{Rules: []string{ruleset.AllBuiltin}})
	}
	if err != nil {
		return err
	}
	client, err := o.cluster.Connect()
	if err != nil {
		return err
	}
	subject, err := client.Resolve(args[0], o.namespace)
	if err != nil {
		return err
	}
	sets, err := o.targeting(opened, subject)
	if err != nil {
		return err
	}
	recording, err := record.New(sets, opened.Programs, clock.RealClock{}, o.trim)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if o.duration > 0 {
		ctx, stop = context.WithTimeout(ctx, o.duration)
		defer stop()
	}
	subject.Resource = sets[0].Spec.Target.GroupVersionResource()
	followErr := recording.Follow(ctx, client.Dynamic, subject, func(news string) { cmd.PrintErrln(text.Printable(args[0] + ": " + news)) })

	// What was seen before a failure is still printed.
	err = recording.Write(cmd.OutOrStdout(), cmp.Or(o.name, "recorded from "+args[0]))
	if err = cmp.Or(followErr, err); err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	return nil
}

// targeting returns the rulesets to record for, which must all read the subject in one version.
func (o *recordOptions) targeting(opened *project.Project, subject cluster.Ref) ([]*v1alpha1.OperationRuleSet, error) {
	resource := subject.Resource.GroupResource()
	var sets []*v1alpha1.OperationRuleSet
	for _, set := range opened.Packs.RuleSets() {
		if set.Spec.Target.GroupVersionResource().GroupResource() == resource && (o.ruleSet == "" || o.ruleSet == set.Name) {
			if err := set.Problems.Err(); err != nil {
				return nil, err
			}
			sets = append(sets, set.OperationRuleSet)
		}
	}
	switch {
	case len(sets) == 0 && o.ruleSet != "":
		return nil, fmt.Errorf("no ruleset named %q targets %s", o.ruleSet, resource)
	case len(sets) == 0:
		return nil, fmt.Errorf("no ruleset targets %s; write one, however rough, or name one with --rules", resource)
	case slices.ContainsFunc(sets, func(set *v1alpha1.OperationRuleSet) bool { return set.Spec.Target != sets[0].Spec.Target }):
		return nil, fmt.Errorf("the rulesets read %s in different versions; choose one with --ruleset", resource)
	}
	return sets, nil
}
