package diff

import (
	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
)

// GuardChange is a guard, or a field of one, that was added, removed or changed.
type GuardChange struct {
	Guard string `json:"guard"`
	Edit
}

// guardFields is a guard's spec and, in an environment, what that adds to it.
type guardFields map[string]string

func writtenGuard(spec guard.Spec) guardFields {
	return specFields(spec, spec.Variables)
}

func runningGuard(g environment.Guard) guardFields {
	fields := writtenGuard(g.Spec)
	for name, value := range fieldsOf(g.Setting) {
		fields["environment."+name] = value
	}
	delete(fields, "environment.name")
	return fields
}

func compareGuards(before, after map[string]guardFields) []GuardChange {
	changes := []GuardChange{}
	for _, name := range keysOfBoth(before, after) {
		for _, edit := range compareWhole(before[name], after[name]) {
			changes = append(changes, GuardChange{name, edit})
		}
	}
	return changes
}
