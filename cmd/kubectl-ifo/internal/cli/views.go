package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
	"github.com/inflightops/inflightops/internal/view/tree"
)

func newTreeCommand(o *options) *cobra.Command {
	var (
		focus  string
		expand bool
	)
	cmd := &cobra.Command{
		Use:   "tree",
		Short: "Show operations under their component, namespace and parents",
		Long: `Show operations under their component, namespace and parents, one line for each subject.

A subject's parent is its status.parent, else its owner, else the root of its correlation group.
A parent that has no operation of its own is shown by name alone.`,
		Example: `  # Everything, with nothing folded
  kubectl ifo tree --expand

  # One virtual machine, with what is above and below it
  kubectl ifo tree --for vm/db -n prod`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ref, err := gate.ParseRef(focus)
			if cmd.Flags().Changed("for") && (err != nil || ref.Kind == "") {
				return usageError(cmd, fmt.Errorf("--for: %q is neither KIND/NAME nor KIND/NAMESPACE/NAME", focus))
			}
			s, err := o.snapshot(cmd, o.allPhases)
			if err != nil {
				return err
			}
			roots := tree.Build(s.selected())
			if focus != "" {
				roots = tree.Focus(roots, ref.Resolve(s.Kinds))
			}
			return s.show(roots, len(roots) == 0, func(v view.View) []screen.Text { return v.Tree(roots, expand) })
		},
	}
	cmd.Flags().StringVar(&focus, "for", "", "Show only this `subject`, as KIND/NAME or KIND/NAMESPACE/NAME, with its ancestors and descendants")
	cmd.Flags().BoolVar(&expand, "expand", false, "Show all siblings; by default more than ten of one kind are folded")
	complete(cmd, "for", o.completeSubjects)
	return cmd
}

func newGetCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:   "get NAME | KIND/NAME | KIND/NAMESPACE/NAME",
		Short: "Describe one operation, or all of a subject's",
		Long: `Describe one operation, or all of a subject's. If there is none it exits 1, or 2 if the records may be incomplete.

In JSON and YAML, a name gives one object and a subject gives an array.`,
		Example: `  kubectl ifo get vmi/db -n prod`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return usageError(cmd, errors.New("name one operation, or one subject as KIND/NAME"))
			}
			return nil
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return completion(o.completeSubjects)(cmd, args, prefix)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			ref, err := gate.ParseRef(args[0])
			if err != nil {
				return usageError(cmd, err)
			}
			s, err := o.snapshot(cmd, o.allPhases || ref.Kind == "")
			if err != nil {
				return err
			}
			return s.describe(ref.Resolve(s.Kinds))
		},
	}
}

func (s *snapshot) describe(ref gate.ResolvedRef) error {
	operations := slices.DeleteFunc(s.selected(), func(op *v1alpha1.InFlightOperation) bool { return !ref.Names(op) })
	gate.Sort(operations, "age")
	draw := func(v view.View) []screen.Text { return v.Details(operations) }
	switch {
	case len(operations) > 0 && ref.Kind == "":
		return s.show(operations[0], false, draw)
	case len(operations) > 0:
		return s.show(operations, false, draw)
	}

	var nothing []*v1alpha1.InFlightOperation
	if ref.Kind == "" {
		s.note(screen.Plain.Textf("No operation is named %q; name a subject as KIND/NAME.", ref.Name))
	} else {
		nothing = operations
		s.note(screen.Plain.Textf("No operation is on record for %s.", ref))
	}
	if err := s.show(nothing, false, draw); err != nil {
		return err
	}
	if len(s.doubts) > 0 {
		return errCannotTell
	}
	return errNo
}

func newSummaryCommand(o *options) *cobra.Command {
	return &cobra.Command{
		Use:               "summary",
		Short:             "Count operations by class, component, kind and operation",
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.snapshot(cmd, o.allPhases)
			if err != nil {
				return err
			}
			counts := view.Count(s.selected())
			return s.show(counts, counts.Total == 0, func(v view.View) []screen.Text { return v.Summary(counts) })
		},
	}
}
