package live

import (
	"slices"
	"time"
)

// mostRounds bounds what is remembered while rounds do not end, or the copies do not catch up.
const mostRounds = 256

// rounds works out the latest time that is proven, from consistent reads of one operator's round numbers.
// All times are by the local clock.
type rounds struct {
	begun, ended int64
	// marks have, for each number that was seen as the last begun, the latest read that showed it.
	marks []mark
	// proofs are the rounds that have ended, oldest first.
	proofs []proof
}

// mark says that every round above begun began after asked.
type mark struct {
	begun int64
	asked time.Time
}

// proof is a round that began after from, and had ended by seen.
type proof struct {
	from, seen time.Time
}

// observe notes the numbers from a read that was sent at asked, and answered at seen.
func (r *rounds) observe(begun, ended int64, asked, seen time.Time) {
	r.begun, r.ended = begun, ended
	var from time.Time
	for ; len(r.marks) > 0 && r.marks[0].begun < ended; r.marks = r.marks[1:] {
		from = r.marks[0].asked
	}
	if !from.IsZero() {
		r.proofs = newest(append(r.proofs, proof{from, seen}))
	}
	r.marks = slices.DeleteFunc(r.marks, func(m mark) bool { return m.begun == begun })
	r.marks = newest(append(r.marks, mark{begun, asked}))
}

// proven returns the latest time such that every earlier event is in copies that are current as of asOf, or zero if there is none.
func (r *rounds) proven(asOf time.Time) time.Time {
	for _, p := range slices.Backward(r.proofs) {
		if !p.seen.After(asOf) {
			return p.from
		}
	}
	return time.Time{}
}

func newest[T any](all []T) []T {
	return all[max(len(all)-mostRounds, 0):]
}
