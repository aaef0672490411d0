// Package publish gathers one of a project's packs for `ifoctl pack push`: its rulesets and guards,
// their suites and fixtures, and the CRDs of their targets.
package publish

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/load/project"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun"
)

// schemasFolder is where in a pack its CRDs are. Every other file keeps its path, since suites name their fixtures by those.
const schemasFolder = ".schemas"

// Gather lints and tests the pack in a folder of the working directory's project, first in place and then as a project
// that pins it would see it. It returns the pack's content unless the report fails.
func Gather(ctx context.Context, folder string, strict bool) (*pin.Content, *report.Report) {
	failed := func(err error) (*pin.Content, *report.Report) {
		return nil, &report.Report{Findings: diag.FromError(err)}
	}
	if _, err := source.Find(folder, nil); err != nil {
		return failed(err)
	}
	c, err := config.Find(".")
	if err != nil {
		return failed(err)
	}
	p, err := project.OpenContext(ctx, project.Options{Config: c, Rules: []string{folder}})
	if err != nil {
		return failed(err)
	}
	selection := testrun.OfPack(p)
	result := selection.Run(testrun.Options{})
	if result.Strict = strict; result.Failed() {
		return nil, result
	}
	content, err := collect(p, folder, append(selection.SuiteFiles(), selection.Inputs...))
	if err != nil {
		return failed(err)
	}
	alone, err := project.OfContent(filepath.Base(folder), content)
	if err != nil {
		return failed(err)
	}
	if asPinned := testrun.Whole(alone).Run(testrun.Options{}); asPinned.Failed() {
		return nil, asPinned
	}
	return content, result
}

func collect(p *project.Project, folder string, files []string) (*pin.Content, error) {
	// A root follows no link that leads out of it.
	root, err := os.OpenRoot(".")
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	rules, err := pathIn(root, folder)
	if err != nil {
		return nil, err
	}
	for _, set := range p.Packs.RuleSets() {
		files = append(files, set.Document.File)
	}
	for _, g := range p.Packs.Guards() {
		files = append(files, g.Document.File)
	}
	content := pin.NewContent(pin.Layout{Rules: rules, Schemas: []string{schemasFolder}})
	added := map[string]bool{}
	for _, file := range files {
		name, err := pathIn(root, file)
		if err == nil && !added[name] {
			added[name], err = true, addFile(content, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return content, addSchemas(content, p.Config.Schemas, targetsOf(p.Packs))
}

// pathIn returns a file's slash-separated path in the project.
func pathIn(root *os.Root, file string) (string, error) {
	home, homeErr := filepath.Abs(root.Name())
	absolute, fileErr := filepath.Abs(file)
	name, err := filepath.Rel(home, absolute)
	if err = errors.Join(homeErr, fileErr, err); err == nil {
		_, err = root.Stat(name)
	}
	if err != nil {
		return "", diag.Errorf(diag.Position{File: file}, diag.Unreadable, "lies outside the project, or behind a link that is absolute or leads out of it, so it cannot be part of a pack")
	}
	return filepath.ToSlash(name), nil
}

// addFile stores the normalized text, so that a checkout on Windows gives the same digest.
func addFile(content *pin.Content, name string) error {
	files, err := source.Find(filepath.FromSlash(name), nil)
	if err != nil {
		return err
	}
	text, err := files[0].Bytes()
	if err != nil {
		return err
	}
	return content.Add(name, text)
}

func targetsOf(packs ruleset.Packs) []kschema.GroupResource {
	var targets []kschema.GroupResource
	for _, set := range packs.RuleSets() {
		targets = append(targets, set.Spec.Target.GroupVersionResource().GroupResource())
	}
	for _, g := range packs.Guards() {
		targets = append(targets, g.Spec.Requests.Target.GroupVersionResource().GroupResource())
	}
	return targets
}

// addSchemas adds the CRD of each target, and nothing else from the file that holds it.
// As in lint, the CRD in the later path wins.
func addSchemas(content *pin.Content, paths []string, targets []kschema.GroupResource) error {
	var files []source.File
	for _, path := range slices.Backward(paths) {
		found, err := source.Find(path, nil)
		if err != nil {
			return err
		}
		files = append(files, found...)
	}
	for _, file := range files {
		text, _ := file.Bytes() // The project has been opened, so its schemas read.
		if !slices.ContainsFunc(targets, func(t kschema.GroupResource) bool { return bytes.Contains(text, []byte(t.String())) }) {
			continue
		}
		documents, err := file.Documents()
		if err != nil {
			return err
		}
		for _, crd := range documents {
			defined := kschema.GroupResource{Group: crd.String("spec.group"), Resource: crd.String("spec.names.plural")}
			if crd.Kind() != "CustomResourceDefinition" || !slices.Contains(targets, defined) {
				continue
			}
			targets = slices.DeleteFunc(targets, func(t kschema.GroupResource) bool { return t == defined })
			if err := content.Add(fmt.Sprintf("%s/%s.json", schemasFolder, defined), crd.JSON()); err != nil {
				return err
			}
		}
	}
	return nil
}
