package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

func newListCommand(o *options) *cobra.Command {
	var (
		sortBy string
		watch  bool
	)
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List operations with their age, progress and message",
		Long: `List operations with their age, progress and message.

Like every view, it warns on stderr when the records may be incomplete. An empty list does not
mean that maintenance is safe: use "check" or "wait" for that.`,
		Example: `  # What concerns node n1?
  kubectl ifo list --node n1

  # Follow the virtual machines of one namespace
  kubectl ifo list -k vm,vmi -n prod --watch

  # What has been going on for too long?
  kubectl ifo list --stalled --sort-by age`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			key, err := parseAll("--sort-by", []string{sortBy}, gate.SortKeys())
			if err != nil {
				return usageError(cmd, err)
			}
			s, err := o.snapshot(cmd, o.allPhases)
			if err != nil {
				return err
			}
			operations := s.selected()
			gate.Sort(operations, key[0])
			columns := view.Columns{Phase: o.allPhases || watch, Nodes: len(o.filter.Nodes) > 0}
			if watch {
				return newWatcher(s, columns).run(cmd.Context(), operations)
			}
			return s.show(operations, len(operations) == 0, func(v view.View) []screen.Text { return v.List(operations, columns) })
		},
	}
	cmd.Flags().StringVar(&sortBy, "sort-by", "namespace", "Sort by this `key`: "+strings.Join(gate.SortKeys(), ", "))
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "Keep printing a row for each change")
	complete(cmd, "sort-by", oneOf(gate.SortKeys()))
	return cmd
}
