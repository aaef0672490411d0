package schedule

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// State is all that the scheduler remembers. It is stored in one object, so that a slot is taken in one atomic step.
type State struct {
	// Slots are by node.
	Slots map[string]Slot `json:"slots,omitempty"`
	// Drying is the node that is tainted, without a slot, so that its work finishes and no new work starts.
	Drying Turn `json:"drying,omitzero"`
	// Dried has, for each node that is still waiting, the last turn that it completed.
	Dried map[string]Turn `json:"dried,omitempty"`
}

// Slot is one node's share of the budget. All holders of the node have the same one.
type Slot struct {
	// Reserved is when the check of a waiting permit began, or zero if none is being checked.
	Reserved time.Time `json:"reserved,omitzero"`
	// Use is set from the first grant until the node has recovered.
	Use Use `json:"use,omitzero"`
}

// Use describes a node that a holder may have taken down.
type Use struct {
	// Pending maps each permit that is about to be written as Granted to the resourceVersion at which that write can succeed.
	Pending map[types.UID]string `json:"pending,omitempty"`
	// Granted says that some grant was, or may have been, seen by its holder.
	Granted bool `json:"granted,omitempty"`
	// Tainted is true from a grant until the node is cordoned or released.
	Tainted bool `json:"tainted,omitempty"`
	// BeganCordoned says that the node need not be schedulable to count as recovered.
	BeganCordoned bool `json:"beganCordoned,omitempty"`
	// DaemonSets had a ready pod on the node at a grant. Each is NAMESPACE/NAME.
	DaemonSets []string `json:"daemonSets,omitempty"`
	Recovery   Recovery `json:"recovery,omitzero"`
}

// Recovery is the progress of a node towards freeing its slot. The node's own timestamps are only compared
// with earlier values of themselves, so its clock does not matter.
type Recovery struct {
	// Mark changes whenever something happens that restarts the settleFor period.
	Mark string `json:"mark"`
	// Since is when Mark was first seen.
	Since time.Time `json:"since"`
	// Lease is the version of the node's Lease that was seen once all the other checks passed.
	Lease *string `json:"lease,omitempty"`
	// Done says that the permits are being written as Completed.
	Done bool `json:"done,omitempty"`
}

// Turn is one period for which a blocked node is tainted.
type Turn struct {
	Node  string    `json:"node"`
	Until time.Time `json:"until"`
	// Earlier counts the node's turns before this one.
	Earlier int `json:"earlier,omitempty"`
}

// DecodeState reads what Encode wrote.
func DecodeState(text string) (State, error) {
	var state State
	if err := json.Unmarshal([]byte(text), &state); err != nil {
		return State{}, err
	}
	return state, nil
}

// Encode returns JSON, which is the same for equal states.
func (s State) Encode() string {
	// Only a time after the year 9999 could fail.
	text, _ := json.Marshal(s)
	return string(text)
}

func (s State) clone() State {
	next := State{Slots: map[string]Slot{}, Drying: s.Drying, Dried: map[string]Turn{}}
	maps.Copy(next.Dried, s.Dried)
	for node, slot := range s.Slots {
		slot.Use.Pending, slot.Use.DaemonSets = maps.Clone(slot.Use.Pending), slices.Clone(slot.Use.DaemonSets)
		next.Slots[node] = slot
	}
	return next
}

// put stores a node's slot, or frees it if nothing holds it.
func (s State) put(node string, slot Slot) {
	if !slot.Use.begun() {
		slot.Use = Use{}
	}
	if s.Slots[node] = slot; slot.Reserved.IsZero() && !slot.Use.begun() {
		delete(s.Slots, node)
	}
}

func (s State) hasSlot(node string) bool {
	_, has := s.Slots[node]
	return has
}

func (u Use) begun() bool {
	return u.Granted || len(u.Pending) > 0
}
