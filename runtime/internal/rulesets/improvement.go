package rulesets

import (
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/ledger"
)

// improvement is a status that is healthier than the stored one, and that consecutive reports have all found.
//
// A report waits only briefly for writes, because the heartbeat waits for the report. If the ruleset's operations
// keep changing and their writes are slow, every such wait ends with some write still queued. But only the
// changes from before the improvement matter: a beat or round that skips a later one reports a different status.
type improvement struct {
	watches            []trustedWatch
	degradedNamespaces []string
	// flushed is when the first flush for it ended, or zero. By then the ledger had every change that matters.
	flushed time.Time
}

// improvementOf returns the last report's improvement if this one is the same. last may be nil.
func improvementOf(current plan, status v1alpha1.OperationRuleSetStatus, last *improvement) *improvement {
	watches := current.trustedWatches()
	if last != nil && slices.Equal(last.watches, watches) && slices.Equal(last.degradedNamespaces, status.DegradedNamespaces) {
		return last
	}
	return &improvement{watches: watches, degradedNamespaces: status.DegradedNamespaces}
}

func (i *improvement) noteFlush() {
	if i.flushed.IsZero() {
		i.flushed = time.Now()
	}
}

// needsFlush is false once every change that matters is either stored, or overdue and so already in the status.
func (i *improvement) needsFlush(now time.Time) bool {
	return i.flushed.IsZero() || now.Sub(i.flushed) < ledger.Overdue
}
