package ledger

import (
	"slices"

	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// inbox is what has happened to a subject since a worker last took it up.
type inbox struct {
	records []changedRecord
	notices []notice
}

// changedRecord has a copy of the record only if it has ended. The tracker holds those that are Active.
type changedRecord struct {
	id    uint64
	ended *lifecycle.Record
}

// notice is an event from the feed of InFlightOperations.
type notice struct {
	present []*stored
	// listVersion is set if present holds all of the subject's stored operations at that version.
	listVersion string
	deleted     *stored
}

func (i *inbox) empty() bool {
	return len(i.records) == 0 && len(i.notices) == 0
}

func (i *inbox) addRecord(record lifecycle.Record) {
	changed := changedRecord{id: record.ID}
	if !record.Active() {
		changed.ended = new(record)
	}
	if at := slices.IndexFunc(i.records, func(r changedRecord) bool { return r.id == record.ID }); at >= 0 {
		i.records[at] = changed
	} else {
		i.records = append(i.records, changed)
	}
}

func (i *inbox) removeRecord(id uint64) {
	i.records = slices.DeleteFunc(i.records, func(r changedRecord) bool { return r.id == id })
}

// addNotice drops the notices that the new one makes obsolete, so that an inbox does not grow while it waits for a worker.
func (i *inbox) addNotice(news notice) {
	i.notices = append(slices.DeleteFunc(i.notices, news.replaces), news)
}

func (n notice) replaces(earlier notice) bool {
	if n.listVersion != "" || earlier.listVersion != "" {
		return n.listVersion != "" && earlier.deleted == nil
	}
	return earlier.deleted == nil && earlier.object().uid == n.object().uid
}

// object is what a notice from the watch is about.
func (n notice) object() *stored {
	if n.deleted != nil {
		return n.deleted
	}
	return n.present[0]
}
