package feed

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/internal/wake"
)

const (
	// ProofPatience is how long a round waits for one proof.
	// A bookmark takes up to 2.3 s and may be skipped, and only two missed bookmarks show that a server sends none.
	ProofPatience = 10 * time.Second
	// maxGoals limits how many rounds a lagging feed remembers.
	maxGoals = 64
	// unproven is below every round.
	unproven = -1
)

// Proof says how current a feed is known to be. It means nothing unless the feed is live.
type Proof struct {
	// Round is the latest round for which the feed is proven: it has delivered all that happened before that round began.
	Round int64
	// Overdue is true while a proof has been under way for longer than ProofPatience.
	Overdue bool
	// Err is why the server's current version could not be read, if it could not.
	Err error
}

// Awaited reports whether a round should go on waiting for this proof.
func (p Proof) Awaited(round int64) bool {
	return p.Round < round && !p.Overdue
}

// Proof returns the state of the feed's proofs.
func (f *Feed) Proof() Proof {
	c := &f.cursor
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return Proof{Round: c.proven, Overdue: len(c.goals) > 0 && time.Since(c.goals[0].since) >= ProofPatience, Err: c.err}
}

// Distrust withdraws the feed's proof until it has made a new one. It is for a feed that is seen to be behind between rounds.
func (f *Feed) Distrust() {
	round := f.source.Round()
	c := &f.cursor
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.proven, c.goals = unproven, []*goal{{round: round, since: time.Now().Add(-ProofPatience)}}
	c.work.Raise()
}

// goal is what a feed must deliver to be proven for one round.
type goal struct {
	round int64
	since time.Time
	// read is true once version holds the server's resource version, as read after the round began.
	read    bool
	version string
	// listed is another way to meet the goal, where bookmarks do not come.
	listed *snapshot
	// misses counts the short watches that have ended without meeting the goal.
	misses int
}

// cursor holds how far a feed has read, and how far it must read to be proven. The watch and the prover share it.
type cursor struct {
	// work wakes the prover.
	work wake.Signal

	mutex     sync.Mutex
	delivered inventory
	proven    int64
	// goals are in the order of their rounds.
	goals []*goal
	err   error

	// bookmarksFail is set when a list had to replace a missing bookmark, and cleared when a bookmark reaches lastRead.
	bookmarksFail bool
	lastRead      string

	// hurry makes the next watch a short one, which the server ends with a bookmark.
	hurry bool
	// bookmarkDue is true while a short watch is open and has not had its bookmark.
	bookmarkDue bool
	// interrupt ends the open watch request.
	interrupt context.CancelFunc
}

// reset starts from a list that began in the given round.
func (c *cursor) reset(listed inventory, round int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.delivered, c.proven, c.goals, c.err, c.hurry = listed, round, nil, nil, false
}

func (c *cursor) version() string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.delivered.version
}

// require adds the goal of a round that has begun.
func (c *cursor) require(round int64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if round <= c.proven || len(c.goals) > 0 && round <= c.goals[len(c.goals)-1].round {
		return
	}
	c.goals = append(c.goals[:min(len(c.goals), maxGoals-1)], &goal{round: round, since: time.Now()})
	c.work.Raise()
}

// advance takes in an event that has been delivered.
func (c *cursor) advance(event watch.EventType, object string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.delivered.apply(event, object)
	if event == watch.Bookmark && atLeast(c.delivered.version, c.lastRead) {
		c.bookmarksFail = false
	}
	c.meetGoals()
	if event == watch.Bookmark {
		c.endAttempt()
	}
}

// beginWatch returns the version to watch from, and whether the watch is to be a short one.
func (c *cursor) beginWatch(interrupt context.CancelFunc) (version string, short bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.interrupt, c.bookmarkDue, c.hurry = interrupt, c.hurry, false
	return c.delivered.version, c.bookmarkDue
}

func (c *cursor) endWatch() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.interrupt = nil
	c.endAttempt()
}

// The methods below need the mutex held.

// askForBookmark never interrupts a short watch: if each one cut off the last, a slow connection would deliver nothing.
func (c *cursor) askForBookmark() {
	if c.bookmarkDue {
		return
	}
	if c.hurry = true; c.interrupt != nil {
		c.interrupt()
	}
}

func (c *cursor) endAttempt() {
	if c.bookmarkDue && len(c.goals) > 0 {
		for _, unmet := range c.goals {
			unmet.misses++
		}
		// The prover may be busy with a snapshot, so the next watch does not wait for it.
		c.hurry = true
		c.work.Raise()
	}
	c.bookmarkDue = false
}

// meetGoals finds the latest goal that is met. That covers those before it too.
func (c *cursor) meetGoals() {
	for i, each := range slices.Backward(c.goals) {
		byVersion := each.read && atLeast(c.delivered.version, each.version)
		if byVersion || each.listed != nil && c.delivered.holds(each.listed) {
			c.bookmarksFail = c.bookmarksFail || !byVersion && each.misses > 0
			c.proven, c.goals = each.round, slices.Clone(c.goals[i+1:])
			return
		}
	}
}
