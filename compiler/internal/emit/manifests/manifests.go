// Package manifests turns environments into kustomize files: a base for each pack,
// an overlay for each environment, and the operator's own manifests.
package manifests

import (
	"fmt"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
	"github.com/inflightops/inflightops/compiler/internal/emit/yamltext"
)

// Files holds file contents by slash-separated path.
type Files map[string][]byte

// Build returns the whole output of a project. It depends on nothing
// else, and every base and overlay in it has been rendered with kustomize and
// found to give the intended objects.
func Build(resolved environment.Resolved) (Files, error) {
	b := builder{files: Files{}, packAt: map[string]string{}}
	for _, pack := range resolved.Packs {
		if err := b.addBase(pack); err != nil {
			return nil, err
		}
	}
	for _, env := range resolved.Environments {
		if err := b.addOverlay(env); err != nil {
			return nil, fmt.Errorf("environment %s: %w", env.Name, err)
		}
	}
	if err := checkRendering(b.files, b.intents); err != nil {
		return nil, err
	}
	return b.files, nil
}

type builder struct {
	files   Files
	packAt  map[string]string // pack names by folder
	intents []intent
}

// addYAML adds a file that holds the documents.
func (b *builder) addYAML(name string, documents ...any) error {
	content, err := yamltext.Marshal(documents...)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	b.files[name] = content
	return nil
}
