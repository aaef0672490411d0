package lifecycle

import (
	"iter"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/placement"
)

// SetPods gives the tracker the pods by which it places operations, and places again all that need them. Call it
// again whenever the index has been replaced, or has become known or unknown. Until the first call, pods are unknown.
// The tracker reads the index in every method, so the caller must guard both with one lock.
func (t *Tracker) SetPods(pods *placement.Index) []Record {
	t.pods = pods
	changed := t.settleAll(t.counting.All())
	return sortedByID(append(changed, t.placeAgain(t.followers.All())...))
}

// PodChanged takes what the index's Put or Delete returned, and places again the operations that select that pod.
func (t *Tracker) PodChanged(change placement.Change) []Record {
	if change == (placement.Change{}) {
		return nil
	}
	changed := t.settleAll(t.counting.Of(change))
	return sortedByID(append(changed, t.placeAgain(t.followers.Of(change))...))
}

func (t *Tracker) placeAgain(operations iter.Seq[*occurrence]) []Record {
	var changed []Record
	for open := range operations {
		before := open.Record
		if t.place(open, before.placed()); !open.samePlaceAs(before) {
			changed = append(changed, open.Record)
		}
	}
	return changed
}

// describe gives an operation the details that its rulesets now state, and places it.
func (t *Tracker) describe(current *subject, open *occurrence) {
	last := open.placed()
	current.describe(&open.Record)
	t.follow(open, last)
}

// placeInGrace updates the nodes of an operation in its grace period from the pods that its subject selects now. Nodes
// that it named directly are kept, unless it was adopted and cannot tell which those are. If anything is unknown, nothing
// changes.
func (t *Tracker) placeInGrace(current *subject, open *occurrence) {
	spec := placement.Spec{Nodes: open.Placement.Nodes, Complete: open.Placement.Complete}
	if open.placedAsStored {
		spec = placement.Spec{Complete: true}
	}
	for _, ruleSet := range open.DetectedBy {
		heard := current.claimOf(ruleSet, open.Operation)
		if heard == nil || heard.whereabouts == nil || !heard.whereabouts.Pods.Complete || open.placedAsStored && !heard.whereabouts.Named.Complete {
			return
		}
		if spec = spec.Merge(heard.whereabouts.Pods); open.placedAsStored {
			spec = spec.Merge(heard.whereabouts.Named)
		}
	}
	if len(open.DetectedBy) > 0 {
		open.Placement = spec
		t.follow(open, open.placed())
	}
}

func (t *Tracker) follow(open *occurrence, last placement.Placement) {
	open.placedAsStored = false
	t.followers.Set(open, open.Placement.Selectors)
	t.place(open, last)
}

func (t *Tracker) place(open *occurrence, last placement.Placement) {
	placed := t.pods.Place(open.Placement, last)
	open.Nodes, open.PartialNodes, open.Cause = placed.Nodes, placed.PartialNodes, placed.Cause
	open.noteInvolved()
}

func (o *occurrence) noteInvolved() {
	// One more than a record holds is enough to show that the list is partial.
	if len(o.involved) <= placement.MaxNodes {
		o.involved = placement.Union(placement.Union(o.involved, o.Nodes), o.PartialNodes)
	}
	o.FormerNodes = placement.Without(o.involved, placement.Union(o.Nodes, o.PartialNodes))
}

// stopPlacing leaves a completed operation with every node that it involved.
func (t *Tracker) stopPlacing(open *occurrence) {
	t.followers.Set(open, nil)
	all := placement.Of(open.involved, open.Nodes != nil)
	open.Nodes, open.PartialNodes, open.FormerNodes = all.Nodes, all.PartialNodes, nil
	if open.Outcome == v1alpha1.OutcomeSucceeded {
		open.Cause = ""
	}
}

func (r Record) placed() placement.Placement {
	return placement.Placement{Nodes: r.Nodes, PartialNodes: r.PartialNodes, Cause: r.Cause}
}
