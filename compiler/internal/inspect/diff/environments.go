package diff

import (
	"maps"
	"strconv"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/internal/settings"
)

// EnvironmentChange is an environment, or a field of one, that was added, removed or changed.
// The field "ruleSets.NAME" is the pack from which it has that ruleset.
type EnvironmentChange struct {
	Environment string `json:"environment"`
	Edit
}

// overlay is what one environment installs. The zero value is an environment that does not exist.
type overlay struct {
	// entry holds the fields of its entry in ifoctl.yaml.
	entry map[string]string
	// packOf holds the pack of each ruleset that it runs.
	packOf map[string]string
	grants grants
}

func newOverlay(entry config.Environment, resolved environment.Environment) overlay {
	o := overlay{entry: entryFields(entry), packOf: map[string]string{}, grants: grants{}}
	for _, pack := range resolved.Packs {
		for _, set := range pack.Overridden.RuleSets {
			o.packOf[set.Name] = pack.Overridden.Name
			o.grants.add(set)
		}
	}
	return o
}

// entryFields gives each override, and each key of the operator and of a policy, a field, so that a change shows alone.
func entryFields(entry config.Environment) map[string]string {
	operator := entry.Operator
	operator.Install, operator.Settings = new(operator.Installed()), settings.Variables{}
	fields := fieldsOf(config.Environment{Packs: entry.Packs, Guards: entry.Guards})
	delete(fields, "name")
	for name, value := range fieldsOf(operator) {
		fields["operator."+name] = value
	}
	for name, value := range fieldsOf(entry.Operator.Settings) {
		fields["operator.settings."+name] = value
	}
	for _, policy := range entry.Policies {
		for name, value := range fieldsOf(policy) {
			fields["policies."+policy.Name+"."+name] = value
		}
	}
	for i, override := range entry.Overrides {
		fields["overrides["+strconv.Itoa(i)+"]"] = toJSON(override)
	}
	return fields
}

func compareEnvironments(before, after *Revision) []EnvironmentChange {
	changes := []EnvironmentChange{}
	if before.bare || after.bare {
		return changes
	}
	withRuleSets := func(o overlay) map[string]string {
		all := maps.Clone(o.entry)
		for name, pack := range o.packOf {
			// A ruleset that was added or removed entirely is listed with the rule changes.
			if before.ruleSets[name] != nil && after.ruleSets[name] != nil {
				all["ruleSets."+name] = "from pack " + pack
			}
		}
		return all
	}
	for _, name := range keysOfBoth(before.overlays, after.overlays) {
		old, current := before.overlays[name].entry, after.overlays[name].entry
		if old != nil && current != nil {
			old, current = withRuleSets(before.overlays[name]), withRuleSets(after.overlays[name])
		}
		for _, edit := range compareWhole(old, current) {
			changes = append(changes, EnvironmentChange{name, edit})
		}
	}
	return changes
}
