// Package maintain takes nodes through maintenance as their permits are granted: it cordons and drains a node,
// runs a command, waits for the node to come back, uncordons it and releases the permit.
//
// All of a run's state is in the cluster, so that another process can carry on after any step. The steps taken
// are noted on the permit (notes.go), and the cordon is marked as the run's own on the node (cordon.go).
package maintain

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// Options say what a run does. A timeout of 0 is none.
type Options struct {
	// Nodes are names. If there are none, NodeSelector picks them.
	Nodes        []string
	NodeSelector string
	// Permit is asked for on each node. Its holder names the run.
	Permit       v1alpha1.MaintenancePermitSpec
	Command      []string
	ExpectReboot bool
	Drain        DrainOptions
	// Timeout ends every wait of the run, but not a command that is running.
	Timeout time.Duration
	// ReadyTimeout bounds the wait for one node to come back.
	ReadyTimeout time.Duration
}

// Cluster is what a run works with.
type Cluster struct {
	Core    kubernetes.Interface
	Permits *permits.Client
	Trouble permits.Trouble
	// InFlight asks the operator, with a proof, what is in flight on a node that is being drained.
	InFlight func(ctx context.Context, node string) gate.Report
	// Now is the time by the API server's clock.
	Now func() time.Time
}

// Observer follows a run. Its methods are called from several goroutines.
type Observer interface {
	// Began is called first, with every node of the run.
	Began(nodes []Status)
	// Changed gives a node's status. It may repeat one.
	Changed(Status)
	// Noted gives something that happened on the way, or a line that the command printed.
	Noted(node, line string)
}

// errStopped is why a node is not begun after another has failed.
var errStopped = errors.New("the run has stopped")

type run struct {
	Options
	Cluster
	observer Observer
	queue    *permits.Queue
	// process tells this process from another with the same holder.
	process string
	// admitting is cancelled when no more nodes may be started. interrupted is cancelled only by a signal.
	admitting, interrupted context.Context
	stopAdmitting          context.CancelCauseFunc
}

// Run maintains the nodes. It returns an error only if it could not begin, and has then changed nothing.
func Run(ctx context.Context, cluster Cluster, options Options, observer Observer) (Summary, error) {
	r := &run{Options: options, Cluster: cluster, observer: observer, process: rand.Text(), interrupted: ctx}
	ctx, cancel := poll.WithTimeout(ctx, "--timeout", options.Timeout)
	defer cancel()
	earlier, err := r.Permits.List(ctx, "", r.Permit.Holder)
	if err != nil {
		return Summary{}, err
	}
	names, err := r.preflight(ctx, earlier)
	if err != nil {
		return Summary{}, err
	}

	jobs := make([]*job, len(names))
	for i, name := range names {
		jobs[i] = r.newJob(name, earlier)
	}
	observer.Began(statuses(jobs))
	r.admitting, r.stopAdmitting = context.WithCancelCause(ctx)
	defer r.stopAdmitting(nil)
	r.queue = r.Permits.Follow(ctx, r.Permit.Holder, r.Trouble)

	var running sync.WaitGroup
	for _, j := range jobs {
		if j.status.State == Skipped {
			continue
		}
		// Requests are made one by one, since the queue goes by their age.
		if err := j.ask(ctx); err != nil {
			j.fail(ctx, err)
			continue
		}
		running.Go(func() {
			if err := j.maintain(ctx); err != nil {
				j.fail(ctx, err)
			}
		})
	}
	running.Wait()
	return summarize(r.Permit.Holder, jobs), nil
}

func (r *run) newJob(name string, earlier []permits.Permit) *job {
	j := &job{run: r, name: name, status: Status{Node: name, State: Waiting}}
	if permit.Finished(earlier, name, r.Permit.Holder) {
		j.status.State, j.status.Detail = Skipped, "an earlier run of this holder finished it"
	}
	j.notes, j.begun = lastNotes(earlier, name, r.Permit.Holder)
	return j
}

func statuses(jobs []*job) []Status {
	all := make([]Status, len(jobs))
	for i, j := range jobs {
		all[i] = j.status
	}
	return all
}
