package manifests

import (
	"fmt"
	"path"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// intent is the pack objects and policies that a folder is meant to render.
type intent struct {
	folder  string
	objects []object
}

// checkRendering renders each folder in memory, so that output which kustomize refuses
// or reads differently is never written.
func checkRendering(files Files, intents []intent) error {
	disk, err := files.inMemory()
	if err != nil {
		return err
	}
	for _, in := range intents {
		if err := in.checkRendering(disk); err != nil {
			return fmt.Errorf("rendering %s with kustomize: %w", in.folder, err)
		}
	}
	return nil
}

func (in intent) checkRendering(disk filesys.FileSystem) error {
	rendered, err := renderPackObjects(disk, in.folder)
	if err != nil {
		return err
	}
	for _, o := range in.objects {
		want, err := o.content()
		if err != nil {
			return err
		}
		got, found := rendered[o.identity()]
		if !found {
			return fmt.Errorf("%s is missing", o.identity())
		}
		if changes := diffMaps("", want, got); len(changes) > 0 {
			return fmt.Errorf("%s is altered at %s", o.identity(), changes[len(changes)-1].Path)
		}
	}
	if len(rendered) != len(in.objects) {
		return fmt.Errorf("the packs and policies give %d objects instead of %d", len(rendered), len(in.objects))
	}
	return nil
}

func renderPackObjects(disk filesys.FileSystem, folder string) (map[identity]map[string]any, error) {
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, path.Join("/", folder))
	if err != nil {
		return nil, err
	}
	objects := map[identity]map[string]any{}
	for _, r := range resources.Resources() {
		if _, inPack := r.GetLabels()[packLabel]; !inPack && r.GetKind() != v1alpha1.MaintenancePolicyKind {
			continue
		}
		id := identity{apiVersion: r.GetApiVersion(), kind: r.GetKind(), namespace: r.GetNamespace(), name: r.GetName()}
		if objects[id], err = jsonContent(r); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

func (files Files) inMemory() (filesys.FileSystem, error) {
	disk := filesys.MakeFsInMemory()
	for name, content := range files {
		if err := disk.WriteFile(path.Join("/", name), content); err != nil {
			return nil, err
		}
	}
	return disk, nil
}
