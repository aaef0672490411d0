package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ask"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

func newCheckCommand(o *options) *cobra.Command {
	return o.gateCommand(&cobra.Command{
		Use:   "check",
		Short: "Say whether it is safe to start maintenance: exit 0 clear, 1 busy, 2 cannot tell",
		Long: `Say whether it is safe to start maintenance: exit 0 if clear, 1 if busy, 2 if it cannot tell.

Operations of class Working block, even if stalled, unless their subject is annotated as interruptible.
Cluster-wide operations block regardless of --node and -n.

The answer is "cannot tell" unless all of these hold:
  - The operator proves that its records are current, which takes about two seconds.
  - Every ruleset that could affect the answer is healthy.
  - Everything that the filters name exists.`,
		Example: `  # Is anything changing, anywhere?
  kubectl ifo check

  # May n1 be rebooted, counting operations that are stuck on a fault too?
  kubectl ifo check --node n1 --class Working,Failing

  # Leave out a rollout that is known to be stuck
  kubectl ifo check --ignore deploy/shop/web

  # Leave out anything that has run for longer than its rule's stallAfter
  kubectl ifo check --node n1 --ignore-stalled`,
	}, func(cmd *cobra.Command, asker *ask.Asker, _ *output, _ *estimator) gate.Report {
		return asker.Check(cmd.Context())
	})
}

func newWaitCommand(o *options) *cobra.Command {
	var quietFor, timeout time.Duration
	cmd := o.gateCommand(&cobra.Command{
		Use:   "wait",
		Short: "Wait until it is safe to start maintenance",
		Long: `Wait until check's answer has been "clear" for --quiet-for without a break, then exit 0.

The quiet period restarts if anything blocks, however briefly, or if the answer becomes "cannot tell".
At --timeout it checks once more, and exits 1 if busy or not quiet for long enough, and 2 if it cannot tell.
Progress goes to stderr, and the verdict to stdout.`,
		Example: `  # Drain a node once nothing is in flight on it
  kubectl ifo wait --node n1 && kubectl drain n1

  # After an upgrade, wait up to an hour for two quiet minutes
  kubectl ifo wait --quiet-for 2m --timeout 1h`,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if quietFor < 0 || timeout < 0 {
				return usageError(cmd, errors.New("--quiet-for and --timeout cannot be negative"))
			}
			return nil
		},
	}, func(cmd *cobra.Command, asker *ask.Asker, out *output, estimator *estimator) gate.Report {
		wait := func(to observer) gate.Report {
			lookUp := func(report gate.Report) { estimator.lookUp(cmd.Context(), report.Blockers, to.Estimated) }
			return asker.Wait(cmd.Context(), quietFor, timeout, estimatingObserver{to, lookUp})
		}
		if !out.stderr.Terminal() {
			return wait(&logObserver{out: out, log: view.Log{QuietFor: quietFor}})
		}
		live := startLiveObserver(out, view.Waiting{Filter: o.filter, QuietFor: quietFor, Timeout: timeout})
		defer live.stop()
		return wait(live)
	})
	cmd.Flags().DurationVar(&quietFor, "quiet-for", 10*time.Second, "How long the answer must stay clear")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "How long to wait before giving up; 0 means no limit")
	return cmd
}

// questionFlags holds the flags that the gate takes beside the filters.
type questionFlags struct {
	ignore        []string
	ignoreStalled bool
	noPolicies    bool
}

func (o *options) addQuestionFlags(cmd *cobra.Command) *questionFlags {
	f := &questionFlags{}
	cmd.Flags().Var(names{&f.ignore, "refs"}, "ignore", "Leave out an operation by NAME, or all of a subject's operations by KIND/NAME or KIND/NAMESPACE/NAME")
	cmd.Flags().BoolVar(&f.ignoreStalled, "ignore-stalled", false, "Leave out operations that have run for longer than their rule's stallAfter, and list them as not counted")
	cmd.Flags().BoolVar(&f.noPolicies, "no-policies", false, "Do not apply the classes, ignore and ignoreStalled settings of the MaintenancePolicies that select the nodes")
	complete(cmd, "ignore", o.completeSubjects)
	return f
}

func (f *questionFlags) question(filter gate.Filter) (gate.Question, error) {
	question := gate.Question{Filter: filter, IgnoreStalled: f.ignoreStalled}
	if filter.Stalled && f.ignoreStalled {
		return question, errors.New("--stalled with --ignore-stalled would leave out everything")
	}
	for _, value := range f.ignore {
		ref, err := gate.ParseRef(value)
		if err != nil {
			return question, fmt.Errorf("--ignore: %w", err)
		}
		question.Ignore = append(question.Ignore, ref)
	}
	return question, nil
}

func (f *questionFlags) asked(question gate.Question) *gate.Asked {
	asked := question.Asked()
	asked.NoPolicies = f.noPolicies
	return asked
}

// take returns the policy settings that no flag overrides.
// --stalled overrides ignoreStalled, since together they would exclude everything.
func (f *questionFlags) take(cmd *cobra.Command) ask.Take {
	if f.noPolicies {
		return ask.Take{}
	}
	given := cmd.Flags().Changed
	return ask.Take{Classes: !given("class"), Ignore: !given("ignore"), IgnoreStalled: !given("ignore-stalled") && !given("stalled")}
}

// estimatedReport is the output of check and wait. The estimates are read after the verdict is final.
type estimatedReport struct {
	gate.Report
	Estimates history.Estimates `json:"estimates,omitempty"`
}

// gateCommand completes cmd as a command that asks the gate, prints its report and exits by its verdict.
func (o *options) gateCommand(cmd *cobra.Command, answer func(*cobra.Command, *ask.Asker, *output, *estimator) gate.Report) *cobra.Command {
	flags := o.addQuestionFlags(cmd)
	cmd.Args, cmd.ValidArgsFunction = noArgs, cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		question, err := flags.question(o.filter)
		if err != nil {
			return usageError(cmd, err)
		}
		out := o.outputOf(cmd)
		var report estimatedReport
		if client, err := o.connect(); err != nil {
			report.Report = gate.Unanswered(cluster.DoubtOf(err))
		} else {
			out.now = client.Now
			estimator := newEstimator(client)
			report.Report = answer(cmd, ask.New(client, question, cluster.Silence).WithPolicies(flags.take(cmd)), out, estimator)
			report.Estimates = estimator.estimates(cmd.Context(), report.Blockers)
		}
		report.Question = flags.asked(question)
		err = out.print(report, func(v view.View) []screen.Text {
			v.Estimates = report.Estimates
			return v.Verdict(report.Report, o.filter)
		})
		if err != nil {
			return err
		}
		return exitBy(report.Verdict)
	}
	return cmd
}

func exitBy(verdict gate.Verdict) error {
	switch verdict {
	case gate.Clear:
		return nil
	case gate.Busy:
		return errNo
	default:
		return errCannotTell
	}
}
