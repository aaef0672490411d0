package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/maintain"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// recovering is the state that release --wait shows.
const recovering maintain.State = "Recovering"

// released is the output of release.
type released struct {
	Node    string   `json:"node"`
	Holder  string   `json:"holder"`
	Permits []string `json:"permits"`
	// OtherHolders still have a permit for the node, granted or not.
	OtherHolders []string `json:"otherHolders,omitempty"`
	// Completed says that --wait saw the permits complete.
	Completed bool   `json:"completed,omitempty"`
	Error     string `json:"error,omitempty"`

	cordoned bool
}

func newReleaseCommand(o *options) *cobra.Command {
	var node string
	var wait bool
	var timeout time.Duration
	cmd := o.asPermitCommand(&cobra.Command{
		Use:   "release NODE",
		Short: "Give back a permit",
		Long: `Give back the holder's permit for a node, or withdraw its request. It succeeds even if there is none.

It does not uncordon. The node counts against maxUnavailable until it is healthy and schedulable again.`,
		Example: `  # Finish with n1, and wait until the next node may go
  kubectl uncordon n1 && kubectl ifo release n1 --wait`,
	}, func(args []string) (err error) {
		if timeout > 0 && !wait {
			return errors.New("--timeout needs --wait")
		}
		node, err = oneNode(args)
		return err
	})
	holder := holderFlag(cmd)
	cmd.Flags().BoolVar(&wait, "wait", false, "Wait until the node has recovered, and the permit is Completed")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "How long --wait waits before it exits 1; 0 means no limit")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		out := o.outputOf(cmd)
		ctx, cancel := poll.WithTimeout(cmd.Context(), "--timeout", timeout)
		defer cancel()
		answer := released{Node: node, Holder: holder(), Permits: []string{}}
		err := o.release(ctx, out, &answer, wait)
		if err != nil {
			answer.Error = err.Error()
		}
		if failed := out.print(answer, func(view.View) []screen.Text { return answer.lines() }); failed != nil {
			return failed
		}
		return exitByWait(err)
	}
	return cmd
}

func (o *options) release(ctx context.Context, out *output, answer *released, wait bool) error {
	c, err := o.connectForPermits()
	if err != nil {
		return err
	}
	done, err := c.permits.ReleaseNode(ctx, answer.Node, answer.Holder)
	for _, p := range done.Permits {
		answer.Permits = append(answer.Permits, p.Name)
	}
	for _, p := range done.Others {
		answer.OtherHolders = append(answer.OtherHolders, p.Spec.Holder)
	}
	if err != nil || len(done.Permits) == 0 {
		return err
	}
	if !wait {
		node, err := c.core.CoreV1().Nodes().Get(ctx, answer.Node, metav1.GetOptions{})
		answer.cordoned = err == nil && node.Spec.Unschedulable // It is only for a hint.
		return nil
	}
	progress := startProgress(out)
	defer progress.stop()
	queue := c.permits.Follow(ctx, answer.Holder, c.trouble)
	for _, p := range done.Permits {
		if _, err := queue.AwaitCompletion(ctx, p, progress.showing(answer.Node, recovering)); err != nil {
			return err
		}
	}
	answer.Completed = true
	return nil
}

func (r released) lines() (lines []screen.Text) {
	for _, name := range r.Permits {
		lines = append(lines, screen.Join(" ", screen.Green.Bold().Text("RELEASED:"), screen.Plain.Textf("%s by %s, permit %s", r.Node, r.Holder, name)))
	}
	switch {
	case r.Error != "":
		return append(lines, screen.Red.Textf("%s: %s", r.Node, r.Error))
	case len(r.Permits) == 0:
		lines = append(lines, screen.Plain.Textf("Nothing to release: %s has no permit for %s.", r.Holder, r.Node))
	case r.Completed:
		lines = append(lines, screen.Plain.Text("The permit is Completed."))
	case r.cordoned:
		lines = append(lines, screen.Yellow.Textf("%s is still cordoned, and may use the budget until `kubectl uncordon %[1]s`.", r.Node))
	}
	for _, other := range r.OtherHolders {
		lines = append(lines, screen.Yellow.Textf("%s has a permit for %s, which `--holder %s` would release.", other, r.Node, maintain.Quote(other)))
	}
	return lines
}
