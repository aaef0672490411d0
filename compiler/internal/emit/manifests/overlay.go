package manifests

import (
	"path"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

// addOverlay writes an environment as its packs' bases plus the difference
// from them, so that a reviewer reads just what the overrides change.
func (b *builder) addOverlay(env environment.Environment) error {
	folder, overlay := path.Join("overlays", env.Name), newKustomization()
	if env.Operator.Installed() {
		if err := b.addOperator(folder, env.Operator); err != nil {
			return err
		}
		overlay.Resources = append(overlay.Resources, operatorFolder)
	}

	var base, wanted []object
	for _, pack := range env.Packs {
		if len(pack.Base.RuleSets) > 0 {
			overlay.Resources = append(overlay.Resources, path.Join("../..", baseFolder(pack.Base)))
		}
		base = append(base, packObjects(pack.Base, env.Operator.Namespace)...)
		wanted = append(wanted, packObjects(pack.Overridden, env.Operator.Namespace)...)
	}
	wanted = append(wanted, policyObjects(env.Policies)...)
	b.intents = append(b.intents, intent{folder: folder, objects: wanted})

	if len(env.Packs) > 0 && env.Operator.Namespace != config.DefaultNamespace {
		p, err := rebind(env.Operator.Namespace)
		if err != nil {
			return err
		}
		overlay.Patches = append(overlay.Patches, p)
	}
	added, patches, err := difference(base, wanted)
	if err != nil {
		return err
	}
	addedFiles, err := b.addObjects(folder, added)
	if err != nil {
		return err
	}
	overlay.Resources = append(overlay.Resources, addedFiles...)
	overlay.Patches = append(overlay.Patches, patches...)
	return b.addYAML(path.Join(folder, kustomizationFile), overlay)
}
