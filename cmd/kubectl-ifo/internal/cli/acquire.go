package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ask"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/maintain"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// acquired is the output of acquire.
type acquired struct {
	// Granted says, in a dry run, whether it would be.
	Granted bool   `json:"granted"`
	DryRun  bool   `json:"dryRun,omitempty"`
	Node    string `json:"node"`
	Holder  string `json:"holder"`
	Permit  string `json:"permit,omitempty"`
	// Reason and Blockers are those in the permit's status, as last seen.
	Reason   string                   `json:"reason,omitempty"`
	Message  string                   `json:"message"`
	Blockers []v1alpha1.PermitBlocker `json:"blockers,omitempty"`
}

func newAcquireCommand(o *options) *cobra.Command {
	var spec v1alpha1.MaintenancePermitSpec
	var timeout time.Duration
	var dryRun bool
	cmd := o.asPermitCommand(&cobra.Command{
		Use:   "acquire NODE",
		Short: "Wait for a permit to take a node down",
		Long: `Wait for a permit to take a node down, showing why it waits. Give it back with "release".

If the holder already has a permit for the node, that one is reused. On a timeout or an interrupt the
request is withdrawn. It exits 0 once granted, 1 if something still blocks at --timeout, and otherwise 2.`,
		Example: `  # Take n1 down by hand
  kubectl ifo acquire n1 --reason "replace a disk" && kubectl drain n1 --ignore-daemonsets

  # Would it be granted now?
  kubectl ifo acquire n1 --dry-run`,
	}, func(args []string) (err error) {
		if spec.Force && strings.TrimSpace(spec.Reason) == "" {
			return errors.New("--force needs a --reason")
		}
		spec.Node, err = oneNode(args)
		return err
	})
	holder, duration := holderFlag(cmd), durationFlag(cmd)
	cmd.Flags().StringVar(&spec.Reason, "reason", "", "Why the node is taken down, for the record")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "How long to wait before giving up; 0 means no limit")
	cmd.Flags().BoolVar(&spec.Force, "force", false, "Grant the permit at once, regardless of what blocks it; needs --reason, and records an Event on the node")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "Only say whether it would be granted now")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		spec.Holder, spec.Duration = holder(), duration()
		out := o.outputOf(cmd)
		ctx, cancel := poll.WithTimeout(cmd.Context(), "--timeout", timeout)
		defer cancel()
		var p *permits.Permit
		c, err := o.connectForPermits()
		if err == nil && dryRun {
			p, err = c.rehearse(ctx, spec)
		} else if err == nil {
			progress := startProgress(out)
			p, err = c.permits.Acquire(ctx, spec, c.trouble, progress.showing(spec.Node, maintain.Waiting))
			progress.stop()
		}

		answer := acquired{Granted: err == nil, DryRun: dryRun, Node: spec.Node, Holder: spec.Holder}
		if p != nil {
			answer.Permit, answer.Reason, answer.Message, answer.Blockers = p.Name, permits.Reason(p), p.Status.Message, p.Status.Blockers
		}
		if err != nil {
			answer.Message = err.Error()
		}
		exit := exitByWait(err)
		if failed := out.print(answer, func(view.View) []screen.Text { return answer.lines(exit, cmd.Flags().Changed("holder")) }); failed != nil {
			return failed
		}
		return exit
	}
	return cmd
}

// exitByWait returns errNo if a wait ended while the operator was still saying no.
func exitByWait(err error) error {
	gaveUp, timedOut := errors.AsType[*poll.GaveUp](err)
	switch {
	case err == nil:
		return nil
	case timedOut && !gaveUp.Unsure, errors.Is(err, permits.ErrWithdrawn), errors.As(err, new(permits.WouldWaitError)):
		return errNo
	}
	return errCannotTell
}

func (a acquired) lines(exit error, holderGiven bool) []screen.Text {
	say := func(style screen.Style, verdict, format string, args ...any) screen.Text {
		return screen.Join(" ", style.Bold().Text(verdict+":"), screen.Plain.Textf(format, args...))
	}
	switch {
	case errors.Is(exit, errCannotTell):
		return []screen.Text{say(screen.Yellow, "CANNOT TELL", "%s: %s", a.Node, a.Message)}
	case a.DryRun && a.Granted:
		return []screen.Text{say(screen.Green, "WOULD BE GRANTED", "%s (dry run: nothing is reserved)", a.Node)}
	case a.DryRun:
		return []screen.Text{say(screen.Red, "WOULD WAIT", "%s: %s", a.Node, a.Message)}
	case !a.Granted:
		return []screen.Text{say(screen.Red, "NOT GRANTED", "%s: %s", a.Node, a.Message)}
	}
	release := "kubectl ifo release " + a.Node
	if holderGiven {
		release += " --holder " + maintain.Quote(a.Holder)
	}
	return []screen.Text{
		say(screen.Green, "GRANTED", "%s to %s, as permit %s. %s", a.Node, a.Holder, a.Permit, a.Message),
		screen.Dim.Text("When you are done: " + release),
	}
}

// holderFlag adds --holder to acquire and release, with the same default for both.
// The default is not the Kubernetes user, which several administrators often share.
func holderFlag(cmd *cobra.Command) func() string {
	holder := cmd.Flags().String("holder", "", "The `name` of the permit's holder; the default is USER@HOST")
	return func() string {
		if *holder != "" {
			return *holder
		}
		name := fmt.Sprint(os.Getuid()) // A container's user often has no name.
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
		host, _ := os.Hostname() // The user's name alone will do.
		return name + "@" + host
	}
}

func (c clients) rehearse(ctx context.Context, spec v1alpha1.MaintenancePermitSpec) (*permits.Permit, error) {
	asker := ask.New(c.reader, gate.Question{Filter: gate.Filter{Nodes: []string{spec.Node}}}, cluster.Silence).
		WithPolicies(ask.Take{Classes: true, Ignore: true, IgnoreStalled: true})
	return permits.Rehearsal{Permits: c.permits, Reader: c.reader, Core: c.core, Verdict: asker.Check}.Run(ctx, spec)
}
