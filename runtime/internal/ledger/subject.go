package ledger

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"

	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// subjectState holds one subject's records beside its stored operations.
type subjectState struct {
	ledger *Ledger
	uid    types.UID

	// These fields are shared, under the ledger's mutex.
	inbox inbox
	// kind, identity and ruleSets describe the subject in a Gap.
	kind     string
	identity klog.ObjectRef
	ruleSets []string
	// takenUp is true once a worker has processed this subject. takenUpTo is the highest record ID that a worker has received.
	takenUp   bool
	takenUpTo uint64

	// One worker at a time owns the remaining fields, so a write's reply is always handled before the watch events that follow it.

	// placed is when an operation was last written. Changes of placement wait a moment after that, to share a write.
	placed time.Time
	// entries are in the order in which they opened. One leaves when its completion is stored.
	entries []*entry
	// stored is the latest known of each of the subject's operations. Most subjects have one, for which a map is too large.
	stored []*stored
}

// entry is a record whose stored operation must still be kept up to date.
type entry struct {
	id uint64
	// Record is nil between passes while it is Active, since a copy beside the tracker's would take a fifth of the memory.
	*lifecycle.Record
	// name is that of the stored operation, and empty until there has been one.
	name string
	// attempted is the name last sent in a create. One that failed may still land, so a retry keeps to it.
	attempted string
	// foreign is the metadata that others had last added to that operation, even if it has since been deleted.
	foreign *metav1.ObjectMeta
	// admitted is true while the entry counts towards MaxActive.
	admitted bool
	// announced is true once observers know that it opened, or if it did before this process began.
	announced bool
	// inStep is true if neither the record nor the stored operation has changed since they were found equal.
	inStep  bool
	written time.Time
	// unanswered is the resource version on which an update was sent that got no clear answer, and may yet land.
	unanswered string
}

// absorb takes in an inbox and the Active records of the same moment, and reports whether that led to adopting an operation.
func (s *subjectState) absorb(received inbox, active []lifecycle.Record) bool {
	for _, changed := range received.records {
		current := s.entryFor(changed.id)
		current.Record, current.inStep = changed.ended, false
	}
	for i, record := range active {
		s.entryFor(record.ID).Record = &active[i]
	}
	for _, news := range received.notices {
		s.takeNotice(news)
	}
	return s.adoptStrays()
}

// entryFor adds the entry if there is none.
func (s *subjectState) entryFor(id uint64) *entry {
	at := slices.IndexFunc(s.entries, func(e *entry) bool { return e.id == id })
	if at < 0 {
		at, s.entries = len(s.entries), append(s.entries, &entry{id: id})
	}
	return s.entries[at]
}

// endPass drops the copies of Active records that absorb took.
func (s *subjectState) endPass() {
	for _, current := range s.entries {
		if current.Active() {
			current.Record = nil
		}
	}
}

func (s *subjectState) takeNotice(news notice) {
	if news.deleted != nil {
		if known := s.storedNamed(news.deleted.name); known != nil && known.uid == news.deleted.uid {
			s.drop(known)
		}
	}
	if news.listVersion != "" {
		for _, known := range slices.Clone(s.stored) {
			listed := slices.ContainsFunc(news.present, func(o *stored) bool { return o.name == known.name })
			// If an Active operation is missing only because it is newer than the list, it is found again when creating it fails.
			if !listed && (known.active && !known.gone || !feed.NewerVersion(known.version, news.listVersion)) {
				s.drop(known)
			}
		}
	}
	for _, object := range news.present {
		known := s.storedNamed(object.name)
		if known != nil && (known.gone && known.uid == object.uid || !feed.NewerVersion(object.version, known.version)) {
			known.disputed = known.disputed || news.listVersion != "" && (known.gone || known.version != object.version)
			continue
		}
		s.remember(object)
		if owner := s.entryNamed(object.name); owner != nil {
			// Someone else made this change, so it is corrected at once, without throttling.
			owner.written = time.Time{}
		}
	}
}

func (s *subjectState) remember(object *stored) {
	if known := s.storedNamed(object.name); known != nil {
		s.drop(known)
	}
	s.stored = append(s.stored, object)
	if owner := s.entryNamed(object.name); owner != nil {
		owner.claim(object)
	}
}

func (s *subjectState) drop(known *stored) {
	s.stored = slices.DeleteFunc(s.stored, func(other *stored) bool { return other == known })
	if known.released {
		s.ledger.history.remove(known)
	}
}

func (s *subjectState) storedNamed(name string) *stored {
	if at := slices.IndexFunc(s.stored, func(o *stored) bool { return o.name == name }); at >= 0 {
		return s.stored[at]
	}
	return nil
}

func (s *subjectState) entryNamed(name string) *entry {
	for _, candidate := range s.entries {
		if candidate.name == name {
			return candidate
		}
	}
	return nil
}

// adoptStrays finds an entry for each Active operation that has none: one left by an earlier leader, or one whose creation
// got no reply. The oldest goes first, so that it is the one kept if there are duplicates.
func (s *subjectState) adoptStrays() (adopted bool) {
	var strays []*stored
	for _, known := range s.stored {
		if known.active && !known.gone && known.unclaimed != nil {
			strays = append(strays, known)
		}
	}
	slices.SortFunc(strays, func(x, y *stored) int {
		return cmp.Or(x.unclaimed.created.Compare(y.unclaimed.created), cmp.Compare(x.name, y.name))
	})
	l := s.ledger
	for _, stray := range strays {
		at := slices.IndexFunc(s.entries, func(e *entry) bool { return e.name == "" && e.Operation == stray.unclaimed.operation })
		if at < 0 {
			ours := decode(stray.unclaimed.json)
			ours.Spec.Subject.UID = s.uid
			record := l.track(func() []lifecycle.Record {
				changed := l.tracker.Adopt(ours)
				s.takenUpTo = changed[0].ID
				return changed
			})[0]
			at, adopted = len(s.entries), true
			s.entries = append(s.entries, &entry{id: record.ID, Record: &record, announced: true})
		}
		s.bind(s.entries[at], stray)
	}
	return adopted
}

func (s *subjectState) bind(owner *entry, object *stored) {
	owner.claim(object)
	if !owner.admitted {
		owner.admitted = s.ledger.quota.take(true)
	}
}

// claim makes the object the entry's stored operation.
func (e *entry) claim(object *stored) {
	e.name, e.attempted, e.foreign, e.inStep, object.unclaimed = object.name, "", object.foreign, false, nil
}

// releaseCompleted hands to the history the operations that no entry will write again.
func (s *subjectState) releaseCompleted() {
	for _, known := range s.stored {
		if !known.active && !known.released && !known.gone && s.entryNamed(known.name) == nil {
			known.foreign, known.unclaimed, known.released = nil, nil, true
			s.ledger.history.add(known)
		}
	}
}

// overQuota reports whether the quota has refused one of the subject's operations.
func (s *subjectState) overQuota() bool {
	return slices.ContainsFunc(s.entries, func(e *entry) bool { return !e.admitted })
}

// neverStored reports whether the operation has ended without ever being stored.
func (e *entry) neverStored() bool {
	return !e.Active() && e.name == ""
}

// remove forgets an entry that has ended.
func (s *subjectState) remove(ended *entry) {
	if ended.admitted {
		s.ledger.quota.release()
	}
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return e == ended })
	s.ledger.mutex.Lock()
	defer s.ledger.mutex.Unlock()
	s.ledger.ended--
}
