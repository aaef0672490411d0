package ledger

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
)

// mirror takes the feed of InFlightOperations, and posts each to its subject's inbox.
type mirror struct {
	ledger *Ledger
	// subjects remembers each operation's subject by the operation's UID, since a hand edit may change the spec.
	subjects map[types.UID]types.UID
	// listed is not nil during a list.
	listed     map[types.UID][]*stored
	listedOnce bool
}

func (m *mirror) BeginList() {
	m.listed = map[types.UID][]*stored{}
}

func (m *mirror) Put(data string) {
	object := summarize(data)
	subject := m.subjectOf(object)
	if m.listed != nil {
		m.listed[subject] = append(m.listed[subject], object)
		return
	}
	m.subjects[object.uid] = subject
	m.notify(subject, notice{present: []*stored{object}})
}

func (m *mirror) Delete(data string) {
	object := summarize(data)
	m.notify(m.subjectOf(object), notice{deleted: object})
	delete(m.subjects, object.uid)
}

func (m *mirror) EndList(resourceVersion string) {
	l := m.ledger
	l.mutex.Lock()
	subjects := slices.AppendSeq(slices.Collect(maps.Keys(l.subjects)), maps.Keys(m.listed))
	l.mutex.Unlock()
	slices.Sort(subjects)
	subjects = slices.Compact(subjects)

	clear(m.subjects)
	for _, subject := range subjects {
		for _, object := range m.listed[subject] {
			m.subjects[object.uid] = subject
		}
		m.notify(subject, notice{present: m.listed[subject], listVersion: resourceVersion})
	}
	m.listed = nil

	if !m.listedOnce {
		m.listedOnce = true
		// No worker runs yet, so nobody else is using the subjects.
		for _, subject := range subjects {
			state, _ := l.receive(subject)
			state.endPass()
		}
		close(l.adopted)
	}
}

func (m *mirror) subjectOf(object *stored) types.UID {
	if subject, found := m.subjects[object.uid]; found {
		return subject
	}
	return object.unclaimed.subject
}

func (m *mirror) notify(subject types.UID, news notice) {
	m.ledger.mutex.Lock()
	defer m.ledger.mutex.Unlock()
	m.ledger.post(subject).inbox.addNotice(news)
}
