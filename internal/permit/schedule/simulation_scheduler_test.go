package schedule

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
)

// scheduler is a controller that makes one request at each step, so that anything can happen between two.
// It keeps to the package's contract and no more.
type scheduler struct {
	*simulation
	pausedUntil int
	// steps are the rest of the current pass. A step that returns false ends it.
	steps []func() bool
	// cache is an old reading.
	cache *Input
	// proving are the tickets that the next proof is for, and ticketed is the step at which the node was read for them.
	proving  sets.Set[Ticket]
	ticketed int
	// wrote and active describe the last plan.
	wrote, active bool
}

func (c *scheduler) stop() { *c = scheduler{simulation: c.simulation} }

// advance takes one step, unless a fault gets in the way.
func (c *scheduler) advance() {
	switch {
	case c.step < c.pausedUntil:
	case c.oneIn(60):
		c.stop()
	case c.oneIn(40):
		c.pausedUntil = c.step + c.random.IntN(100)
	case len(c.steps) == 0 && c.oneIn(6):
		c.passOnCache()
	case len(c.steps) == 0:
		c.beginPass()
	default:
		c.next()
	}
}

func (c *scheduler) next() {
	step := c.steps[0]
	if c.steps = c.steps[1:]; !step() {
		c.steps = nil
	}
}

func (c *scheduler) finishPass() {
	for len(c.steps) > 0 {
		c.step++
		c.next()
	}
}

// runUntilQuiet makes passes until one has nothing to do, and reports whether anything is still under way.
func (c *scheduler) runUntilQuiet() bool {
	for range 30 {
		c.beginPass()
		c.finishPass()
		if !c.wrote && len(c.proving) == 0 {
			return c.active
		}
	}
	c.failf("the scheduler never stops writing")
	return false
}

// passOnCache writes the notes of a reading that may be very old, with some parts newer than others.
func (c *scheduler) passOnCache() {
	fresh := c.read()
	if c.cache != nil {
		mixed := *c.cache
		mixed.Now, mixed.Permits = fresh.Now, fresh.Permits
		for _, note := range c.decide(mixed).Notes {
			c.writeStatus(note)
		}
	}
	c.cache = &fresh
}

// moments are the steps at which a pass did what a grant rests on.
type moments struct{ ticketed, proofBegan, read int }

func (c *scheduler) beginPass() {
	var (
		input   Input
		version int
		at      = moments{ticketed: c.ticketed, proofBegan: c.step}
		proven  = c.proving
	)
	if c.proving = nil; len(proven) > 0 {
		c.record()
	}
	c.steps = []func() bool{
		func() bool {
			input, version, at.read = c.read(), c.stateVersion, c.step
			input.Permits = slices.DeleteFunc(input.Permits, func(request *v1alpha1.MaintenancePermit) bool { return request.Status.Completed != nil })
			return true
		},
		func() bool {
			input.Nodes, input.Now, input.Proven = maps.Clone(c.nodes), c.now, proven
			if version != c.stateVersion {
				return false
			}
			c.carryOut(c.decide(input), version, at)
			return true
		},
	}
}

func (c *scheduler) carryOut(plan Plan, version int, at moments) {
	c.wrote, c.active, c.proving, c.ticketed = plan.NeedsConsistentInput(), plan.Active, plan.Prove, c.step
	// A request may be lost on its way, or only its answer.
	lost := func() bool { return c.stormy && c.oneIn(20) }
	if plan.State != nil {
		c.steps = append(c.steps, func() bool {
			if lost() || !c.writeState(*plan.State, version) {
				c.seen["state refused"]++
				return false
			}
			if plan.State.Drying.Node != "" {
				c.seen["dried"]++
			}
			return !lost()
		})
	}
	for _, taint := range plan.Taints {
		c.steps = append(c.steps, func() bool {
			if !lost() {
				c.writeTaint(taint)
			}
			return true
		})
	}
	for _, update := range plan.Updates {
		c.steps = append(c.steps, func() bool {
			if !lost() {
				c.update(update, at)
			}
			return true
		})
	}
	if len(plan.Notes) > 0 {
		c.steps = append(c.steps, func() bool {
			for _, note := range plan.Notes {
				c.update(note, at)
			}
			return true
		})
	}
}

func (c *scheduler) update(update Update, at moments) {
	phases := []v1alpha1.PermitPhase{v1alpha1.PermitWaiting, v1alpha1.PermitGranted, v1alpha1.PermitRecovering, v1alpha1.PermitCompleted}
	from, to, reason := permit.Phase(update.Permit), update.Status.Phase, Reason(update.Status)
	grants := from == v1alpha1.PermitWaiting && to == v1alpha1.PermitGranted
	switch {
	case !c.writeStatus(update):
		if grants {
			c.seen["late grant refused"]++
		}
	case slices.Index(phases, to) < slices.Index(phases, from):
		c.failf("%s went back from %s to %s", update.Permit.Name, from, to)
	case grants && reason == v1alpha1.ReasonClear:
		c.judgeVerdict(update.Permit.Spec.Node, at)
		c.judgeBudget(update.Permit.Spec.Node, at)
		if c.stormy {
			c.seen["Clear in the storm"]++
		}
	case grants:
		c.machines[update.Permit.Spec.Node].exempted = c.step
		c.seen[reason]++
	case strings.Contains(update.Status.Message, "interrupted"):
		c.seen["called off"]++
	case to == v1alpha1.PermitCompleted:
		c.seen[reason]++
	}
}

// judgeVerdict fails on a grant while a Job runs on the node, unless someone uncordoned the node and so let it in,
// or while a doubt lasts that began before the proof did.
func (c *scheduler) judgeVerdict(name string, at moments) {
	m := c.machines[name]
	if m.job != 0 && (m.job < at.proofBegan || m.uncordoned < at.ticketed) {
		c.failf("%s was granted while a Job has been running since step %d (%+v)", name, m.job, at)
	}
	if m.doubt != 0 && m.doubt < at.proofBegan {
		c.failf("%s was granted while in doubt since step %d (%+v)", name, m.doubt, at)
	}
}

// judgeBudget fails on a grant that leaves too many nodes out. Failures and forced grants count if they came before the reads.
func (c *scheduler) judgeBudget(name string, at moments) {
	if len(c.nodes) < len(c.names) {
		return // A node may have gone since the reads, and taken a share of a percentage with it.
	}
	out := sets.New(name)
	for other, m := range c.machines {
		held := c.permitsWhere(func(request *v1alpha1.MaintenancePermit) bool {
			return request.Spec.Node == other && request.Status.Granted != nil && request.Status.Completed == nil
		})
		if (len(held) > 0 || m.rebooted) && m.exempted < at.read || !ready(c.nodes[other]) && m.notReady < at.read {
			out.Insert(other)
		}
	}
	if len(c.policies) == 0 && len(out) > 1 {
		c.failf("%s was granted with no policy, and %v are out", name, sets.List(out))
	}
	for _, policy := range permit.Selecting(c.policies, c.nodes[name].Labels) {
		selected, count, zones := 0, 0, sets.New[string]()
		for other, node := range c.nodes {
			if !policy.Selects(node.Labels) {
				continue
			}
			if selected++; out.Has(other) {
				count++
				zones.Insert(node.Labels[policy.Spec.TopologyKey])
			}
		}
		if count > policy.Budget(selected) || len(zones) > 1 {
			c.failf("%s was granted against %s, and %v are out", name, policy.Name, sets.List(out))
		}
	}
}
