package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

const crdKind = "CustomResourceDefinition"

// crdFile is parsed only once its text suggests that it defines what is looked for: real CRDs run to megabytes.
type crdFile struct {
	text []byte
	apis func() ([]*API, error)
}

// FromPaths returns the CRDs in files and folders. Of two for one resource, that of the later path counts.
func FromPaths(paths []string) (Source, error) {
	var files []source.File
	for _, path := range slices.Backward(paths) {
		found, err := source.Find(path, nil)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(found, mayHoldCRD) {
			return nil, diag.Errorf(diag.Position{File: path}, diag.Unreadable, "holds no %s", crdKind)
		}
		files = append(files, found...)
	}
	return FromFiles(files)
}

func mayHoldCRD(file source.File) bool {
	text, err := file.Bytes()
	return err != nil || bytes.Contains(text, []byte(crdKind))
}

// FromFiles returns the CRDs in the files, passing over other documents.
func FromFiles(files []source.File) (Source, error) {
	var crds []crdFile
	for _, file := range files {
		text, err := file.Bytes()
		if err != nil {
			return nil, err
		}
		if bytes.Contains(text, []byte(crdKind)) {
			crds = append(crds, crdFile{text, sync.OnceValues(func() ([]*API, error) { return parseCRDs(file.Name, text) })})
		}
	}
	return func(words ...string) ([]*API, error) {
		var found []*API
		for _, file := range crds {
			if slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(file.text, []byte(word)) }) {
				continue
			}
			apis, err := file.apis()
			if err != nil {
				return nil, err
			}
			found = append(found, apis...)
		}
		return found, nil
	}, nil
}

func parseCRDs(name string, text []byte) ([]*API, error) {
	documents, err := source.Read(name, text)
	if err != nil {
		return nil, err
	}
	var apis []*API
	for _, crd := range documents {
		// A kustomize patch of a CRD has its kind but no names.
		if crd.Kind() == crdKind && crd.Has("spec.names.plural") {
			apis = append(apis, apiOf(crd))
		}
	}
	return apis, nil
}

func apiOf(crd *source.Document) *API {
	api := &API{
		Group: crd.String("spec.group"), Plural: crd.String("spec.names.plural"), Kind: crd.String("spec.names.kind"),
		Namespaced: crd.String("spec.scope") != "Cluster", versions: versions{},
	}
	for _, short := range crd.Items("spec.names.shortNames") {
		api.shortNames = append(api.shortNames, short.String(""))
	}
	for _, version := range crd.Items("spec.versions") {
		if served := version.Sub("served"); served != nil && string(served.JSON()) == "false" {
			continue
		}
		api.versions[version.String("name")] = sync.OnceValues(func() (*Node, error) {
			var root *openAPI
			if document := version.Sub("schema.openAPIV3Schema"); document != nil {
				if err := json.Unmarshal(document.JSON(), &root); err != nil {
					return nil, diag.Errorf(version.Position("schema"), diag.Unreadable, "not an OpenAPI schema: %v", err)
				}
			}
			if root == nil {
				return nil, nil
			}
			return asResource(new(converter).node(root), api.Namespaced, true), nil
		})
	}
	return api
}
