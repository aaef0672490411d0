package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/emit/yamltext"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

type object = *unstructured.Unstructured

func identity(o object) string {
	return path.Join(o.GetKind(), o.GetNamespace(), o.GetName())
}

// addOperator returns the objects of kustomize/operator, by identity.
func (g generator) addOperator() (map[string]object, error) {
	objects, err := g.render("resources: [source/operator]")
	if err != nil {
		return nil, err
	}
	base := map[string]object{}
	var others []any
	for _, o := range objects {
		base[identity(o)] = o
		switch o.GetKind() {
		case "Namespace": // A release's namespace is not its chart's to own.
		case "CustomResourceDefinition":
			err = g.addYAML(path.Join(crdChart, "files", o.GetName()+".yaml"), o)
		case "Deployment":
			err = g.addMovable("operator/deployment.yaml", o)
		default:
			others = append(others, o)
		}
		if err != nil {
			return nil, err
		}
	}
	return base, errors.Join(g.addMovable("operator/objects.yaml", others...), g.addRequirements())
}

func (g generator) addRequirements() error {
	list, err := yamltext.MarshalLines(config.Requirements())
	g.files[path.Join(operatorChart, "files", "requirements.yaml")] = append([]byte(header), list...)
	return err
}

// addComponent writes the objects that a component brings, and what it adds to the Deployment.
func (g generator) addComponent(name string, base map[string]object) error {
	objects, err := g.render("resources: [source/operator]\ncomponents: [source/components/" + name + "]")
	if err != nil {
		return err
	}
	var added []any
	for _, o := range objects {
		switch old, found := base[identity(o)]; {
		case !found && o.GetKind() == "CustomResourceDefinition":
			return fmt.Errorf("it adds the CRD %s, which uninstalling the chart would delete: move it to kustomize/crd", o.GetName())
		case !found:
			added = append(added, o)
		case reflect.DeepEqual(old, o):
		case o.GetKind() != "Deployment":
			return fmt.Errorf("it changes %s, and the chart can change only the Deployment", identity(o))
		default:
			more, err := additions(old.Object, o.Object)
			if err != nil {
				return fmt.Errorf("the chart can only add to the Deployment: %w", err)
			}
			if err := g.addMovable(path.Join("components", name, "deployment.yaml"), more); err != nil {
				return err
			}
		}
	}
	if len(objects)-len(added) != len(base) {
		return errors.New("it removes an object, which the chart cannot")
	}
	return g.addMovable(path.Join("components", name, "objects.yaml"), added...)
}

// addPack keeps the rulesets in a file of their own, which the chart passes on with no replacement at all.
func (g generator) addPack(name string) error {
	objects, err := g.render("resources: [source/packs/" + name + "]")
	if err != nil {
		return err
	}
	var ruleSets, rbac []any
	for _, o := range objects {
		if o.GetKind() == v1alpha1.OperationRuleSetKind {
			ruleSets = append(ruleSets, o)
		} else {
			rbac = append(rbac, o)
		}
	}
	return errors.Join(
		g.addYAML(path.Join(operatorChart, "files", "packs", name, "rulesets.yaml"), ruleSets...),
		g.addMovable(path.Join("packs", name, "rbac.yaml"), rbac...),
	)
}

// addMovable adds a file to the operator's chart, whose templates replace `namespace: ifo-system` in it.
func (g generator) addMovable(name string, documents ...any) error {
	name = path.Join(operatorChart, "files", name)
	if err := g.addYAML(name, documents...); err != nil {
		return err
	}
	for line := range bytes.Lines(g.files[name]) {
		rest, _ := bytes.CutSuffix(line, []byte(" namespace: "+config.DefaultNamespace+"\n"))
		if bytes.Contains(rest, []byte(config.DefaultNamespace)) {
			return fmt.Errorf("the namespace in %q would not follow the release's", bytes.TrimSpace(line))
		}
	}
	return nil
}

func (g generator) addYAML(name string, documents ...any) error {
	if len(documents) == 0 {
		return nil
	}
	content, err := yamltext.Marshal(documents...)
	g.files[name] = slices.Concat([]byte(header), content)
	return err
}

// render builds a kustomization, in which source is the folder kustomize/.
func (g generator) render(kustomization string) (objects []object, err error) {
	dir, err := filesys.NewTmpConfirmedDir()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir.String())) }()

	// Kustomize takes no absolute path.
	source, err := filepath.Abs(filepath.Join(g.root, "kustomize"))
	if err != nil {
		return nil, err
	}
	if err := os.Symlink(source, dir.Join("source")); err != nil {
		return nil, err
	}
	if err := os.WriteFile(dir.Join("kustomization.yaml"), []byte(kustomization), 0o600); err != nil {
		return nil, err
	}
	resources, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir.String())
	if err != nil {
		return nil, err
	}
	for _, r := range resources.Resources() {
		manifest, err := r.MarshalJSON()
		if err != nil {
			return nil, err
		}
		o := &unstructured.Unstructured{}
		if err := o.UnmarshalJSON(manifest); err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	return objects, nil
}
