package cli

import (
	"sync"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ask"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/history"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// observer shows how a wait is going. Estimated may be called at any time, from any goroutine.
type observer interface {
	ask.Observer
	Estimated(history.Estimate)
}

// estimatingObserver starts a look-up for each new type of blocker, without holding up the wait.
type estimatingObserver struct {
	observer
	lookUp func(gate.Report)
}

func (e estimatingObserver) Standing(report gate.Report, quietSince time.Time) {
	e.observer.Standing(report, quietSince)
	e.lookUp(report)
}

// logObserver prints the progress of a wait as plain lines.
type logObserver struct {
	out *output
	log view.Log
	// printing keeps an estimate from cutting into another line.
	printing sync.Mutex
}

func (l *logObserver) note(lines ...screen.Text) {
	l.printing.Lock()
	defer l.printing.Unlock()
	l.out.note(lines...)
}

func (l *logObserver) Estimated(estimate history.Estimate) {
	l.note(l.out.view(l.out.stderr).Estimated(estimate))
}

func (l *logObserver) Standing(report gate.Report, quietSince time.Time) {
	l.note(l.log.Lines(l.out.view(l.out.stderr), report, quietSince)...)
}

func (l *logObserver) Ended(op *v1alpha1.InFlightOperation) {
	l.note(l.out.view(l.out.stderr).Ended(op))
}

func (l *logObserver) Disturbed(why string) {
	l.note(l.out.view(l.out.stderr).Disturbed(why))
}

// liveObserver redraws the state of a wait on a terminal, below a record of what has ended.
type liveObserver struct {
	out             *output
	stopped, erased chan struct{}

	mutex      sync.Mutex
	state      view.Waiting
	quietSince time.Time
	record     []screen.Text // not yet printed
}

func startLiveObserver(out *output, state view.Waiting) *liveObserver {
	l := &liveObserver{out: out, state: state, stopped: make(chan struct{}), erased: make(chan struct{})}
	go l.animate()
	return l
}

func (l *liveObserver) animate() {
	defer close(l.erased)
	region, started := screen.Region{Screen: l.out.stderr}, time.Now()
	for ticks := time.Tick(view.FrameInterval); ; {
		select {
		case <-ticks:
			record, state := l.take()
			state.Elapsed = time.Since(started)
			_ = region.Draw(record, l.out.view(l.out.stderr).Waiting(state))
		case <-l.stopped:
			record, _ := l.take()
			_ = region.Draw(record, nil)
			return
		}
	}
}

func (l *liveObserver) take() ([]screen.Text, view.Waiting) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	record, state := l.record, l.state
	l.record = nil
	if !l.quietSince.IsZero() {
		state.Quiet = time.Since(l.quietSince)
	}
	return record, state
}

// stop returns once the terminal is free for the verdict.
func (l *liveObserver) stop() {
	close(l.stopped)
	<-l.erased
}

func (l *liveObserver) Standing(report gate.Report, quietSince time.Time) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.state.Report, l.quietSince = report, quietSince
}

func (l *liveObserver) Estimated(estimate history.Estimate) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.state.Estimates = append(l.state.Estimates, estimate)
}

func (l *liveObserver) Ended(op *v1alpha1.InFlightOperation) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.record = append(l.record, l.out.view(l.out.stderr).Ended(op))
}

func (l *liveObserver) Disturbed(why string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.record, l.quietSince = append(l.record, l.out.view(l.out.stderr).Disturbed(why)), time.Time{}
}
