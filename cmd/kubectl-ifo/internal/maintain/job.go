package maintain

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
)

// job is the maintenance of one node.
type job struct {
	*run
	name   string
	permit *permits.Permit
	notes  notes
	// begun is true if the node may have been cordoned, so the run must not simply abandon it.
	begun bool
	// unsure says that the job ended because the cluster could not be read or written.
	unsure bool

	mutex   sync.Mutex // The drain reports from one goroutine for each pod.
	status  Status
	started time.Time
}

// startOverError says that the grant no longer shows the node to be clear, or that it is another holder's turn.
type startOverError string

func (s startOverError) Error() string { return string(s) }

// failedError means that the maintenance itself failed. With other errors, its result is unknown.
type failedError struct{ error }

func failure(format string, args ...any) error {
	return poll.Final(failedError{fmt.Errorf(format, args...)})
}

// ask gets the holder's permit for the node, new or old, and marks it as this process's.
func (j *job) ask(ctx context.Context) error {
	if !j.begun {
		ctx = j.admitting
	}
	spec := j.Permit
	spec.Node, j.notes.Process = j.name, j.process
	return poll.Do(ctx, j.waitingFor, func() error {
		p, err := j.Permits.Ask(ctx, permits.Request{Spec: spec, Annotations: j.notes.annotations()})
		if err != nil {
			return err
		}
		// An earlier process may have gone on since the run began.
		if stored, _ := notesOf(p); stored.Process != j.process {
			stored.Process = j.process
			if p, err = j.Permits.Annotate(ctx, p, stored.annotations()); err != nil {
				return err
			}
			j.notes = stored
		}
		j.permit, j.status.Permit = p, p.Name
		return nil
	})
}

func (j *job) maintain(ctx context.Context) error {
	for {
		if !j.begun {
			var err error
			if j.permit, err = j.queue.AwaitGrant(j.admitting, j.permit, j.queued); err != nil {
				return err
			}
		}
		err := j.work(ctx)
		why, startOver := errors.AsType[startOverError](err)
		if !startOver {
			return err
		}
		j.observer.Noted(j.name, string(why)+": asking for a new permit")
		if err := j.standBack(ctx); err != nil {
			return err
		}
		if err := j.ask(ctx); err != nil {
			return err
		}
	}
}

// work resumes the node's maintenance at the step in its notes, and runs it to the end.
func (j *job) work(ctx context.Context) error {
	j.started = time.Now()
	if j.notes.Step == commandStarted {
		if err := j.learnWhetherCommandRan(ctx); err != nil {
			return err
		}
	}
	if j.notes.Step != commandSucceeded && j.notes.Step != back {
		for _, do := range []func(context.Context) error{j.cordon, j.drain, j.runCommand} {
			if err := do(ctx); err != nil {
				return err
			}
		}
	}
	j.begun = true
	if err := j.awaitReturn(ctx); err != nil {
		return err
	}
	remark, err := j.uncordon(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := poll.WithOvertime(ctx)
	defer cancel()
	if err := poll.Do(ctx, j.waitingFor, func() error { return j.Permits.Release(ctx, j.permit, true) }); err != nil {
		return err
	}
	j.enter(Done, remark)
	return nil
}

// fail ends the job. A node that was begun keeps its cordon and its slot; any other has its request withdrawn.
func (j *job) fail(ctx context.Context, err error) {
	gaveUp, _ := errors.AsType[*poll.GaveUp](err)
	_, failed := errors.AsType[failedError](err)
	state, detail := Failed, err.Error()
	switch {
	case errors.Is(err, permits.ErrNoSuchNode):
		state, detail = Gone, "the node was deleted"
	case errors.Is(err, errStopped):
		state, detail = NotBegun, ""
	case ctx.Err() != nil && !failed:
		state, j.unsure = NotBegun, j.interrupted.Err() != nil || gaveUp != nil && gaveUp.Unsure
		if j.begun {
			state = Unfinished
		}
	case gaveUp != nil:
		j.unsure = gaveUp.Unsure
	default:
		j.unsure = !failed && !errors.Is(err, errRevoked) && !errors.Is(err, permits.ErrWithdrawn)
	}
	if state == Failed {
		j.stopAdmitting(errStopped)
	}
	if !j.begun || state == Gone {
		if err := j.withdraw(ctx); err != nil {
			detail = strings.TrimPrefix(detail+"; the request could not be withdrawn: "+err.Error(), "; ")
		}
	}
	j.status.Held = j.begun && state != Gone && !errors.Is(err, errRevoked) && !errors.Is(err, errTakenOver)
	j.enter(state, detail)
}

// withdraw leaves alone a request that another process has taken over.
func (j *job) withdraw(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), poll.Overtime)
	defer cancel()
	err := poll.Do(ctx, func(string) {}, func() error {
		if j.permit != nil {
			if _, err := j.own(ctx); err != nil {
				return err
			}
		}
		return j.Permits.Withdraw(ctx, j.name, j.Permit.Holder)
	})
	if errors.Is(err, errTakenOver) {
		return nil
	}
	return err
}

func (j *job) enter(state State, detail string) {
	j.update(func(s *Status) {
		s.State, s.Reason, s.Detail = state, "", detail
		if state.Ended() && j.begun && !j.started.IsZero() {
			s.Seconds = time.Since(j.started).Round(100 * time.Millisecond).Seconds()
		}
	})
}

func (j *job) waitingFor(detail string) {
	j.update(func(s *Status) { s.Reason, s.Detail = "", detail })
}

func (j *job) queued(reason, message string) {
	j.update(func(s *Status) { s.State, s.Reason, s.Detail = Waiting, reason, message })
}

func (j *job) update(change func(*Status)) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	change(&j.status)
	j.observer.Changed(j.status)
}
