package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/text"
)

// group is the nodes that share a budget: those of one policy, or those that no policy selects.
type group struct {
	// title names the budget in a message.
	title       string
	budget      int
	topologyKey string
	window      struct {
		open bool
		next time.Time
	}
	// members are the nodes that can use the budget. out are those among them that hold a slot or are not Ready.
	members map[string]bool
	out     []*corev1.Node
	// cordoned are the Ready members that are cordoned, with no slot and no waiting permit. Each uses the budget once it is drained.
	cordoned []*corev1.Node
}

// group returns the group of a policy, or with nil that of the nodes which have none.
func (p *planner) group(policy *permit.Policy) *group {
	if g, known := p.groups[policy]; known {
		return g
	}
	g := &group{title: "with no policy", budget: 1, members: map[string]bool{}}
	selected := 0
	for _, name := range slices.Sorted(maps.Keys(p.Nodes)) {
		node := p.Nodes[name]
		if policy != nil && !policy.Selects(node.Labels) || policy == nil && len(p.policiesOf(node)) > 0 {
			continue
		}
		selected++
		if parked(node) || neverReady(node) {
			continue
		}
		g.members[name] = true
		if p.next.hasSlot(name) || !ready(node) {
			g.out = append(g.out, node)
		} else if permit.Cordoned(node) && !p.waiting.Has(name) {
			g.cordoned = append(g.cordoned, node)
		}
	}
	if policy != nil {
		g.title, g.budget, g.topologyKey = "under policy "+policy.Name, policy.Budget(selected), policy.Spec.TopologyKey
		g.window.open, g.window.next = policy.WindowOpen(p.Now)
	}
	p.groups[policy] = g
	return g
}

// take gives the node a slot, or changes the one that it has.
func (p *planner) take(node *corev1.Node, slot Slot) {
	p.next.put(node.Name, slot)
	for _, g := range p.groups {
		if g.members[node.Name] && !slices.Contains(g.out, node) {
			g.out = append(g.out, node)
		}
	}
}

// overBudget says why the node may not be taken down in addition to those already unavailable, or returns "".
func (p *planner) overBudget(node *corev1.Node, nameNodes bool) string {
	policies := p.policiesOf(node)
	if len(policies) == 0 {
		policies = []*permit.Policy{nil}
	}
	for _, policy := range policies {
		g := p.group(policy)
		others := slices.DeleteFunc(slices.Clone(g.out), func(other *corev1.Node) bool { return other == node })
		if len(others) < g.budget {
			others = append(others, p.emptied(g.cordoned)...)
		}
		var why string
		if len(others) >= g.budget {
			why = fmt.Sprintf("At most %s may be out %s", text.Count(g.budget, "node"), g.title)
		} else if others = inOtherDomains(others, node, g.topologyKey); len(others) > 0 {
			why = fmt.Sprintf("Nodes that are out together %s must have the same %s", g.title, g.topologyKey)
		}
		if why != "" && nameNodes && len(others) > 0 {
			return why + ", and " + p.describe(others)
		} else if why != "" {
			return why
		}
	}
	return ""
}

// emptied returns the nodes that have no pod left to evict, or whose pods cannot be read.
func (p *planner) emptied(nodes []*corev1.Node) []*corev1.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool { return p.pods(node.Name).Value.Evictable })
}

// inOtherDomains returns those of the nodes that are not known to share the node's value for a label. With no label it returns none.
func inOtherDomains(nodes []*corev1.Node, node *corev1.Node, label string) []*corev1.Node {
	domain, known := node.Labels[label]
	return slices.DeleteFunc(nodes, func(other *corev1.Node) bool {
		otherDomain, otherKnown := other.Labels[label]
		return label == "" || known && otherKnown && domain == otherDomain
	})
}

// describe says why each of the nodes is out.
func (p *planner) describe(nodes []*corev1.Node) string {
	const most = 3
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	var parts []string
	for _, node := range nodes[:min(len(nodes), most)] {
		parts = append(parts, node.Name+" "+p.whyOut(node))
	}
	if len(nodes) > most {
		parts = append(parts, fmt.Sprintf("and %d more", len(nodes)-most))
	}
	return strings.Join(parts, ", ")
}

func (p *planner) whyOut(node *corev1.Node) string {
	slot, held := p.next.Slots[node.Name], p.held[node.Name]
	switch i := slices.IndexFunc(held, permit.Granted); {
	case i >= 0:
		return "is granted to " + held[i].Spec.Holder
	case !ready(node):
		return "is not Ready"
	case slot.Use.Granted && len(held) == 0 && permit.Cordoned(node) && !slot.Use.BeganCordoned:
		return "is still cordoned after its " + v1alpha1.MaintenancePermitKind + " was deleted"
	case slot.Use.Granted:
		return "is recovering"
	case p.next.hasSlot(node.Name):
		return "goes first"
	case p.pods(node.Name).Err != nil:
		return "is cordoned, and its pods cannot be read"
	}
	return "is cordoned and empty"
}
