package cli

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// historyFlags holds the flags that history takes beside the filters.
type historyFlags struct {
	since, until   moment
	outcomes       []string
	stats, permits bool
}

func newHistoryCommand(o *options) *cobra.Command {
	var f historyFlags
	cmd := &cobra.Command{
		Use:   "history",
		Short: "Show operations on a timeline, with their durations and outcomes",
		Long: `Show operations on a timeline, with their durations and outcomes.

It shows those that were in flight at any time between --since and --until. The operator keeps
Completed operations only if it runs with RETAIN_COMPLETED_IFOS=true.

With --node it also shows the node's permits: who had it, why, and what they waited for.
JSON and YAML are an array of operations, unless --permits or --stats is given.`,
		Example: `  # What failed in the last two hours?
  kubectl ifo history --since 2h --outcome Failed

  # What was going on around an incident?
  kubectl ifo history --since 2026-03-01T02:00:00Z --until 2026-03-01T03:00:00Z

  # Who took n1 down last night, and what took so long?
  kubectl ifo history --node n1 --since 12h

  # How long do migrations take, and how often do they fail?
  kubectl ifo history --stats -k vmi`,
		Args:              noArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return f.run(cmd, o) },
	}
	cmd.Flags().Var(&f.since, "since", "Start this long ago, such as 90m or 2d, or at this RFC 3339 time")
	cmd.Flags().Var(&f.until, "until", "End this long ago, or at this RFC 3339 time")
	cmd.Flags().Var(names{&f.outcomes, "outcomes"}, "outcome", "Only operations with these outcomes: "+strings.Join(asStrings(v1alpha1.Outcomes()), ", "))
	cmd.Flags().BoolVar(&f.stats, "stats", false, "Show the count, median, p95, longest and failure rate of the Completed operations, by kind and operation")
	cmd.Flags().BoolVar(&f.permits, "permits", false, "Show permits even without --node; JSON and YAML become an object with operations and permits")
	complete(cmd, "outcome", oneOf(v1alpha1.Outcomes()))
	return cmd
}

func (f *historyFlags) run(cmd *cobra.Command, o *options) error {
	outcomes, err := parseAll("--outcome", f.outcomes, v1alpha1.Outcomes())
	switch now := time.Now(); {
	case err != nil:
	case f.until.text != "" && f.until.at(now).Before(f.since.at(now)):
		err = errors.New("--until is before --since")
	case f.stats && f.permits:
		err = errors.New("give either --stats or --permits")
	}
	if err != nil {
		return usageError(cmd, err)
	}
	s, err := o.snapshot(cmd, true)
	if err != nil {
		return err
	}
	now := s.now()
	during := period{from: f.since.at(now), to: f.until.at(now)}
	operations := slices.DeleteFunc(s.selected(), func(op *v1alpha1.InFlightOperation) bool {
		return !during.overlaps(op.StartTime(), view.End(op, now)) || len(outcomes) > 0 && !slices.Contains(outcomes, op.Status.Outcome)
	})
	if f.stats {
		err = s.showStats(history.Stats(operations))
	} else {
		err = s.showTimeline(cmd.Context(), operations, during, f.permits)
	}
	s.noteRetention()
	return err
}

// period is a time range. A zero start or end means no limit on that side.
type period struct{ from, to time.Time }

func (p period) overlaps(start, end time.Time) bool {
	return !end.Before(p.from) && (p.to.IsZero() || !start.After(p.to))
}

func (s *snapshot) showStats(stats []history.Stat) error {
	if len(stats) == 0 && !s.forMachines() {
		s.note(screen.Plain.Text("No Completed operations found."))
	}
	return s.show(stats, false, func(v view.View) []screen.Text { return v.Stats(stats) })
}

// historyWithPermits is the output of `history --permits`.
type historyWithPermits struct {
	Operations []*v1alpha1.InFlightOperation `json:"operations"`
	Permits    []*v1alpha1.MaintenancePermit `json:"permits"`
}

// showTimeline fails if it cannot read permits only when the user has asked for them outright.
func (s *snapshot) showTimeline(ctx context.Context, operations []*v1alpha1.InFlightOperation, during period, askedForPermits bool) error {
	gate.Sort(operations, "age")
	var permits []*v1alpha1.MaintenancePermit
	var unread error
	if askedForPermits || len(s.filter.Nodes) > 0 && !s.forMachines() {
		permits, unread = s.permitsDuring(ctx, during)
	}
	var document any = operations
	if askedForPermits {
		if unread != nil {
			return unread
		}
		document = historyWithPermits{Operations: operations, Permits: permits}
	}
	err := s.show(document, len(operations) == 0, func(v view.View) []screen.Text {
		lines := v.History(operations, during.from, during.to)
		if len(lines) > 0 && len(permits) > 0 {
			lines = append(lines, nil)
		}
		return append(lines, v.PermitHistory(permits)...)
	})
	if unread != nil && cluster.DoubtOf(unread).Reason != gate.NotInstalled {
		s.note(screen.Yellow.Text("Permits are not shown: " + cluster.DoubtOf(unread).Message + "."))
	}
	return err
}

// permitsDuring returns the permits for the filter's nodes, or for all, oldest first.
func (s *snapshot) permitsDuring(ctx context.Context, during period) ([]*v1alpha1.MaintenancePermit, error) {
	listed, err := s.client.AllPermits(ctx)
	permits := []*v1alpha1.MaintenancePermit{}
	for _, p := range listed.Items {
		end := s.now()
		if p.Status.Completed != nil {
			end = p.Status.Completed.Time
		}
		if during.overlaps(p.CreationTimestamp.Time, end) && (len(s.filter.Nodes) == 0 || slices.Contains(s.filter.Nodes, p.Spec.Node)) {
			permits = append(permits, p)
		}
	}
	slices.SortFunc(permits, permit.OldestFirst)
	return permits, err
}

func (s *snapshot) noteRetention() {
	const remedy = " Run the operator with RETAIN_COMPLETED_IFOS=true to keep them."
	noneCompleted := !slices.ContainsFunc(s.Operations, func(op *v1alpha1.InFlightOperation) bool { return !op.Active() })
	switch retained := s.heartbeat.Annotations[v1alpha1.AnnotationRetainCompleted]; {
	case retained == "false":
		s.note(screen.Plain.Text("Retention is off: operations are deleted as they end." + remedy))
	case retained == "" && noneCompleted:
		s.note(screen.Plain.Text("Retention may be off: no Completed operations are on record." + remedy))
	}
}

// moment is a flag that holds a time, or a duration before now.
type moment struct {
	text     string
	absolute time.Time
	ago      time.Duration
}

func (m *moment) Type() string   { return "time" }
func (m *moment) String() string { return m.text }

func (m *moment) Set(s string) (err error) {
	*m = moment{text: s}
	if m.absolute, err = time.Parse(time.RFC3339, s); err == nil {
		return nil
	}
	if number, inDays := strings.CutSuffix(s, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		m.ago = time.Duration(days) * 24 * time.Hour
	} else {
		m.ago, err = time.ParseDuration(s)
	}
	if err != nil || m.ago < 0 {
		return errors.New("want a duration such as 90m or 2d, or a time such as 2026-03-01T02:00:00Z")
	}
	return nil
}

// at returns the zero time if the flag was not given.
func (m *moment) at(now time.Time) time.Time {
	if m.text == "" || !m.absolute.IsZero() {
		return m.absolute
	}
	return now.Add(-m.ago)
}
