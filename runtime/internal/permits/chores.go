package permits

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// Writes that decide nothing are limited, so that a long queue neither floods the API server nor delays a grant.
const (
	choresPerSecond = 20
	choreBurst      = 20
	// answerTime is how long each pass may give first answers outside that limit.
	// A request needs only one, so they cannot outnumber the clients' own writes.
	answerTime = 500 * time.Millisecond
)

// chore is a write that decides nothing.
type chore struct {
	do          func() error
	firstAnswer bool
}

// tidy writes the messages of permits and the status of policies, and deletes old records. It reports whether some are left for later.
func (c *Controller) tidy(ctx context.Context, plan schedule.Plan, r reading) (unfinished bool) {
	var chores []chore
	for i := range r.policies {
		object := &r.policies[i]
		if status := schedule.PolicyStatus(object, permit.Parse(object), r.Nodes, r.Now); !equality.Semantic.DeepEqual(status, object.Status) {
			changed := object.DeepCopy()
			changed.Status = status
			chores = append(chores, chore{do: func() error { return c.live.Status().Update(ctx, changed) }})
		}
	}
	sortNotes(plan.Notes)
	for _, note := range plan.Notes {
		chores = append(chores, chore{do: func() error { return c.writeStatus(ctx, note) }, firstAnswer: unanswered(note.Permit)})
	}
	for _, record := range plan.Expired {
		chores = append(chores, chore{do: func() error { return c.live.Delete(ctx, record.DeepCopy(), client.Preconditions{UID: &record.UID}) }})
	}
	return c.doChores(chores)
}

// doChores does as many as the limits allow, in order.
func (c *Controller) doChores(chores []chore) (unfinished bool) {
	answerUntil, limited := time.Now().Add(answerTime), 0
	for _, next := range chores {
		if !next.firstAnswer || !time.Now().Before(answerUntil) {
			if limited++; limited > choreBurst || !c.chores.Allow() {
				return true
			}
		}
		err := next.do()
		if err != nil {
			// An answer that fails is tried again, so these could repeat without end.
			answerUntil = time.Time{}
		}
		// If another write won, the watch will deliver it.
		if err != nil && !lostRace(err) {
			if unfinished = true; !c.failedChore.lasts() {
				c.failedChore = setback{err, time.Now()}
				c.Log.Error(err, "A permit or policy could not be brought up to date")
			}
		}
	}
	return unfinished
}

// sortNotes puts the most urgent first, and lets their holders take turns. A client that gets no answer
// concludes that permits are off, so it must not wait behind another holder's thousand requests.
func sortNotes(notes []schedule.Update) {
	byUrgency := func(a, b schedule.Update) int { return cmp.Compare(urgency(b), urgency(a)) }
	slices.SortStableFunc(notes, byUrgency)
	counts, turn := map[string]int{}, map[*v1alpha1.MaintenancePermit]int{}
	for _, note := range notes {
		counts[note.Permit.Spec.Holder]++
		turn[note.Permit] = counts[note.Permit.Spec.Holder]
	}
	slices.SortStableFunc(notes, func(a, b schedule.Update) int {
		return cmp.Or(byUrgency(a, b), cmp.Compare(turn[a.Permit], turn[b.Permit]))
	})
}

// urgency puts first the permits that have had no answer to their spec, and then those whose reason has changed.
func urgency(note schedule.Update) int {
	switch {
	case unanswered(note.Permit):
		return 2
	case schedule.Reason(note.Status) != schedule.Reason(note.Permit.Status):
		return 1
	}
	return 0
}

func unanswered(request *v1alpha1.MaintenancePermit) bool {
	return request.Status.ObservedGeneration != request.Generation
}
