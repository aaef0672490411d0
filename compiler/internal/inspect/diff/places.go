package diff

import (
	"slices"
	"strings"

	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// place is how an operation is placed. It names pods by their selectors, so that a change shows with no pods at hand.
type place struct {
	placement.Spec
	clusterWide, drains bool
}

// places holds the place of each operation that opens.
type places map[string]place

// add merges two rulesets' places, as the operator does.
func (p places) add(record lifecycle.Record) {
	merged := place{record.Placement, record.ClusterWide, record.Drains}
	if before, found := p[record.Operation]; found {
		merged = place{before.Merge(merged.Spec), before.clusterWide || merged.clusterWide, before.drains || merged.drains}
	}
	p[record.Operation] = merged
}

func (p place) String() string {
	var parts []string
	for _, selector := range p.Selectors {
		parts = append(parts, "pods by "+selector.String())
	}
	slices.Sort(parts)
	if len(p.Nodes) > 0 {
		parts = slices.Insert(parts, 0, "nodes "+strings.Join(p.Nodes, ", "))
	}
	switch {
	case p.clusterWide:
		parts = []string{"cluster-wide"}
	case !p.Complete:
		parts = append(parts, "unknown nodes")
	case len(parts) == 0:
		parts = []string{"no nodes"}
	}
	if p.drains {
		parts = append(parts, "drains")
	}
	return strings.Join(parts, " + ")
}
