package maintain

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/permit"
)

// annotationProgress holds a permit's notes. Only the permits of maintain have it.
const annotationProgress = v1alpha1.Group + "/progress"

// step is the last thing that is known to have happened to a node.
type step string

const (
	queued step = ""
	// cordoning is noted before the cordon, so the node may or may not have it.
	cordoning step = "Cordoning"
	// drained means that the operations that the drain started have ended. If the command fails, the node returns to this step.
	drained step = "Drained"
	// commandStarted is noted before the command starts, so its effect is unknown.
	commandStarted   step = "CommandStarted"
	commandSucceeded step = "CommandSucceeded"
	// back says that only the uncordon and the release are left.
	back step = "Back"
)

// notes are what a later process needs to carry on.
type notes struct {
	Step step `json:"step,omitempty"`
	// Process identifies the process that is working on the node. An earlier process stops when it finds another value here.
	Process string `json:"process"`
	// Cordoned is the time of the cordon, by the API server's clock.
	Cordoned time.Time `json:"cordoned,omitzero"`
	// BootID and WasReady describe the node just before the command.
	BootID   string `json:"bootID,omitempty"`
	WasReady bool   `json:"wasReady,omitempty"`
}

func (n notes) annotations() map[string]string {
	encoded, _ := json.Marshal(n) // Every field can be encoded.
	return map[string]string{annotationProgress: string(encoded)}
}

func notesOf(p *permits.Permit) (n notes, found bool) {
	found = json.Unmarshal([]byte(p.Annotations[annotationProgress]), &n) == nil
	return n, found
}

// lastNotes returns what the holder's earlier run did to the node, and whether it still holds the node.
// The notes of a permit that has ended still say whether the command has run.
func lastNotes(earlier []permits.Permit, node, holder string) (last notes, held bool) {
	if open := permit.Open(earlier, node, holder); len(open) > 0 {
		last, _ = notesOf(open[0])
		return last, last.Step != queued && permit.Granted(open[0])
	}
	var newest *permits.Permit
	for i := range earlier {
		if p := &earlier[i]; p.Spec.Node == node && (newest == nil || permit.OldestFirst(newest, p) < 0) {
			newest = p
		}
	}
	if newest != nil {
		last, _ = notesOf(newest)
	}
	// Whoever released a permit that was waiting for a reboot has given up on that reboot.
	if last.Step == commandSucceeded {
		last.Step = commandStarted
	}
	if last.Step != commandStarted && last.Step != back {
		last = notes{}
	}
	return last, false
}

var (
	errTakenOver = errors.New("another process with the same holder has taken over")
	errRevoked   = errors.New("someone else has released or deleted the permit")
)

// own rereads the permit, and fails if another process has taken it over. It returns nil if the permit is gone.
func (j *job) own(ctx context.Context) (*permits.Permit, error) {
	p, err := j.Permits.Reread(ctx, j.permit)
	if err != nil || p == nil {
		return nil, err
	}
	if stored, _ := notesOf(p); stored.Process != j.process {
		return nil, poll.Final(errTakenOver)
	}
	return p, nil
}

// record saves that a step has been reached. Steps that lead to the command require the permit to still be Granted.
// Steps that have already happened are always saved, even after a timeout or an interrupt.
func (j *job) record(ctx context.Context, reached step) error {
	needsGrant := reached == cordoning || reached == commandStarted
	if !needsGrant {
		var cancel context.CancelFunc
		ctx, cancel = poll.WithOvertime(ctx)
		defer cancel()
	}
	j.notes.Step = reached
	return poll.Do(ctx, j.waitingFor, func() error {
		switch p, err := j.own(ctx); {
		case err != nil:
			return err
		case needsGrant && (p == nil || !permit.Granted(p)):
			return poll.Final(errRevoked)
		case p == nil:
			return nil
		default:
			_, err = j.Permits.Annotate(ctx, p, j.notes.annotations())
			return err
		}
	})
}
