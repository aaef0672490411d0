package source

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// ErrNoObjects says that a file holds something else than Kubernetes objects. An empty List is not that.
var ErrNoObjects = errors.New("holds no Kubernetes objects")

// Objects returns the file's Kubernetes objects, passing over its other documents. Dumps hold all
// sorts of files, so one that is found in a folder and names no kind need not even be well formed.
func (f File) Objects() ([]*Document, error) {
	objects, _, err := f.PagedObjects()
	return objects, err
}

// PagedObjects is Objects for a caller that must know whether it has seen the whole of each list.
func (f File) PagedObjects() ([]*Document, []Page, error) {
	data, err := f.Bytes()
	if err != nil {
		return nil, nil, err
	}
	all, err := read(f.Name, data)
	if err != nil {
		return nil, nil, f.malformed(err, namesKind(data))
	}
	var objects []*Document
	filter := objectFilter{visit: func(object *Document) { objects = append(objects, object) }}
	filter.add(all)
	pages, err := filter.finish()
	return objects, pages, err
}

func namesKind(data []byte) bool {
	return bytes.Contains(data, []byte("kind")) || bytes.Contains(data, []byte("apiVersion"))
}

// malformed returns what a file that does not parse counts as.
func (f File) malformed(err error, namesKind bool) error {
	if f.Named || namesKind {
		return err
	}
	return ErrNoObjects
}

// objectFilter passes on those of a file's documents that are Kubernetes objects.
type objectFilter struct {
	visit              func(*Document)
	documents, objects int
	pages              []Page
	errs               []error
}

func (f *objectFilter) add(found contents) {
	f.documents, f.pages = f.documents+len(found.documents), append(f.pages, found.pages...)
	for _, d := range found.documents {
		hasBody := d.Has("spec") || d.Has("status")
		switch {
		case d.Kind() == "Status" && d.String("status") == "Failure":
			at := d.Position("")
			at.Text = "" // It would only repeat the message.
			f.errs = append(f.errs, diag.Errorf(at, diag.Unreadable, "this is a failed request, not its objects: %s", cmp.Or(d.String("message"), "no reason is given")))
		case d.Kind() != "" && d.APIVersion() != "" && (hasBody || d.Has("metadata")):
			f.objects++
			f.visit(d)
		case hasBody && d.Has("metadata.name"):
			f.errs = append(f.errs, diag.Errorf(d.Position(""), diag.Unreadable, "the object %q has no apiVersion or no kind", d.String("metadata.name")))
		}
	}
}

func (f *objectFilter) finish() ([]Page, error) {
	if emptyList := f.documents == 0 && len(f.pages) > 0; f.objects+len(f.errs) == 0 && !emptyList {
		return nil, ErrNoObjects
	}
	return f.pages, errors.Join(f.errs...)
}
