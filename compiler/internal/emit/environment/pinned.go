package environment

import (
	"fmt"
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/load/schema"
)

// addPinned adds the pinned packs to the repository's own. Two of them may hold the same rulesets, if no environment runs both.
func (r *resolver) addPinned() {
	for _, p := range r.project.Pinned {
		pack := p.Packs[0]
		if own, taken := r.packs[pack.Name]; taken {
			r.errorf(fmt.Sprintf("pinnedPacks[%d].name", slices.Index(r.project.Config.PinnedNames(), pack.Name)), codePackConflict,
				"%s is also a pack named %q: delete that copy, or rename one", own.Path, pack.Name)
		}
		r.packs[pack.Name] = pack
	}
}

// schemasOf returns the schemas by which the named pack is checked.
func (r *resolver) schemasOf(pack string) *schema.Catalog {
	for _, p := range r.project.Pinned {
		if p.Packs[0].Name == pack {
			return p.Schemas
		}
	}
	return r.project.Schemas
}
