package config

import (
	"fmt"
	"slices"
)

// Requirement says that one component does not work without another.
type Requirement struct {
	Component Component `json:"component"`
	Needs     Component `json:"needs"`
	Message   string    `json:"message"`
}

// Requirements returns them all, for ifoctl.yaml and for the Helm chart.
func Requirements() []Requirement {
	return []Requirement{
		{"monitoring", "metrics", "monitoring has nothing to scrape without the component metrics"},
		{componentEvictionGate, componentPermits, "eviction-gate needs the component permits, or it would never let a drain through"},
		{componentEvictionGate, componentHighAvailability,
			"eviction-gate needs the component high-availability, or nothing would answer once a drain has evicted the manager"},
	}
}

func (v *validator) requirements(field string, components []Component) {
	for _, r := range Requirements() {
		if at := slices.Index(components, r.Component); at >= 0 && !slices.Contains(components, r.Needs) {
			v.invalid(fmt.Sprintf("%s[%d]", field, at), "%s", r.Message)
		}
	}
}
