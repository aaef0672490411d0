package ledger

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
)

// quota keeps a rule that matches everything from filling etcd.
type quota struct {
	mutex       sync.Mutex
	limit, used int
	// refused holds the subjects that have an operation left unrecorded.
	refused sets.Set[*subjectState]
}

// take counts one operation against the quota.
// Operations that are already stored, or about to complete, are forced past the limit.
func (q *quota) take(force bool) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.used >= q.limit && !force {
		return false
	}
	q.used++
	return true
}

func (q *quota) release() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.used--
}

// settle notes whether a subject was refused, and returns the waiting subjects for which there is room now.
func (q *quota) settle(state *subjectState, refused bool) (admissible []types.UID) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.refused.Delete(state); refused {
		q.refused.Insert(state)
	}
	for waiting := range q.refused {
		if q.used+len(admissible) >= q.limit {
			break
		}
		admissible = append(admissible, waiting.uid)
	}
	return admissible
}

func (q *quota) refusedSubjects() []*subjectState {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.refused.UnsortedList()
}
