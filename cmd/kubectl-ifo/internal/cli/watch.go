package cli

import (
	"context"
	"io"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
	"github.com/inflightops/inflightops/internal/wake"
)

const reconnectPause = time.Second

// watcher prints each change to the operations that fit the filter, until it is interrupted.
type watcher struct {
	*snapshot
	feed   view.Feed
	shown  map[types.UID]*v1alpha1.InFlightOperation
	warned []gate.Doubt
}

func newWatcher(s *snapshot, columns view.Columns) *watcher {
	return &watcher{snapshot: s, feed: view.Feed{Columns: columns}, shown: map[types.UID]*v1alpha1.InFlightOperation{}}
}

func (w *watcher) run(ctx context.Context, operations []*v1alpha1.InFlightOperation) error {
	for {
		if err := w.catchUp(operations); err != nil {
			return err
		}
		w.warn(w.doubts)
		lost, err := w.follow(ctx)
		if err != nil {
			return err
		}
		for ; lost != nil; lost = w.read(ctx) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			w.warn([]gate.Doubt{cluster.DoubtOf(lost)})
			wake.Sleep(ctx, reconnectPause)
		}
		operations = w.selected()
	}
}

// follow returns why the watch ended, or else why it could not print.
func (w *watcher) follow(ctx context.Context) (lost, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := make(chan cluster.OperationEvent)
	ended := w.watchOperations(ctx, func(event cluster.OperationEvent) {
		select {
		case events <- event:
		case <-ctx.Done():
		}
	})
	var ticks <-chan time.Time
	if w.tenantVersions == nil { // A tenant may read nothing that shows the operator's health.
		ticks = time.Tick(cluster.Silence / 2)
	}

	for matcher := w.matcher(); err == nil; {
		select {
		case lost = <-ended:
			return lost, nil
		case <-ticks:
			if w.assess(ctx, func() {}); ctx.Err() == nil {
				w.warn(w.doubts)
			}
			matcher = w.matcher()
		case event := <-events:
			op := event.Object
			_, shown := w.shown[op.UID]
			fits := len(matcher.Select([]*v1alpha1.InFlightOperation{op})) > 0 && (op.Active() || w.AllPhases)
			if event.Type == watch.Bookmark || !shown && !fits {
				continue
			}
			// As in a watch with a selector, an operation that stops fitting is shown one last time, as deleted.
			err = w.emit(w.record(op, fits && event.Type != watch.Deleted), event.Type == watch.Deleted)
		}
	}
	return nil, err
}

// catchUp prints how operations differ from what has been shown.
func (w *watcher) catchUp(operations []*v1alpha1.InFlightOperation) error {
	var changes []cluster.OperationEvent
	present := map[types.UID]bool{}
	for _, op := range operations {
		present[op.UID] = true
		if before := w.shown[op.UID]; before == nil || before.ResourceVersion != op.ResourceVersion {
			changes = append(changes, w.record(op, true))
		}
	}
	if err := w.emitAll(changes); err != nil {
		return err
	}
	for uid, op := range w.shown {
		if !present[uid] {
			if err := w.emit(w.record(op, false), true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *watcher) record(op *v1alpha1.InFlightOperation, present bool) cluster.OperationEvent {
	event := cluster.OperationEvent{Type: watch.Modified, Object: op}
	if _, shown := w.shown[op.UID]; !shown {
		event.Type = watch.Added
	}
	if w.shown[op.UID] = op; !present {
		event.Type = watch.Deleted
		delete(w.shown, op.UID)
	}
	return event
}

// emit prints one event. In a table, an operation that is gone must not look Active, nor end twice.
func (w *watcher) emit(event cluster.OperationEvent, gone bool) error {
	if gone && !w.forMachines() {
		if !event.Object.Active() {
			return nil
		}
		event.Object = event.Object.DeepCopy()
		event.Object.Status.Phase = v1alpha1.PhaseCompleted
		event.Object.Status.Outcome = "<removed>"
	}
	return w.emitAll([]cluster.OperationEvent{event})
}

func (w *watcher) emitAll(events []cluster.OperationEvent) error {
	if !w.forMachines() {
		var operations []*v1alpha1.InFlightOperation
		for _, event := range events {
			operations = append(operations, event.Object)
		}
		return w.stdout.Print(w.feed.Lines(w.view(w.stdout), operations...)...)
	}
	for _, event := range events {
		if w.format == formatYAML {
			if _, err := io.WriteString(w.stdout.Out, "---\n"); err != nil {
				return err
			}
		}
		if err := w.encode(event, ""); err != nil {
			return err
		}
	}
	return nil
}

// warn prints doubts only when their reasons change. Their text changes every second while the heartbeat is missing.
func (w *watcher) warn(doubts []gate.Doubt) {
	if slices.EqualFunc(doubts, w.warned, func(a, b gate.Doubt) bool { return a.Reason == b.Reason && a.RuleSet == b.RuleSet }) {
		return
	}
	if w.warned = doubts; len(doubts) == 0 {
		w.note(screen.Plain.Text("The records are current again."))
	}
	w.note(view.Warnings(doubts)...)
}
