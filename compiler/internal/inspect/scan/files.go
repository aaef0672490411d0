package scan

import (
	"errors"
	"fmt"
	"io"
	"slices"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/program"
)

// Files scans files, folders and standard input. A path without any object is an error:
// the output of a kubectl that failed must not read as a quiet cluster.
func (s *Scanner) Files(paths []string, exclude Exclusions, stdin io.Reader) (*Result, error) {
	var parts []Result
	var pages []source.Page
	var pods []*placement.Pod
	var excluded []string
	for _, path := range paths {
		files, err := source.FindWithFaults(path, stdin)
		if err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(file source.File) bool {
			leftOut := !file.Named && exclude.match(path, file.Name)
			if leftOut {
				excluded = append(excluded, file.Name)
			}
			return leftOut
		})
		scanned := slices.DeleteFunc(parallel.Map(files, s.file), func(part *fileResult) bool { return part == nil })
		if len(scanned) == 0 {
			return nil, diag.Errorf(diag.Position{File: source.DisplayName(path)}, diag.Unreadable, "%v", source.ErrNoObjects)
		}
		for _, part := range scanned {
			parts, pages, pods = append(parts, part.Result), append(pages, part.pages...), append(pods, part.pods...)
		}
	}
	result := s.combine(parts)
	result.addUnreadable(source.MissingPages(pages))
	result.skip(errExcluded, excluded...)
	result.place(placement.IndexOf(pods...), func(namespace string) error {
		return fmt.Errorf("the files hold no pod of the namespace %s", namespace)
	})
	return result, nil
}

type fileResult struct {
	Result
	pages []source.Page
	pods  []*placement.Pod
}

// file returns nil for a file that is not about objects.
func (s *Scanner) file(file source.File) *fileResult {
	result := &fileResult{}
	pages, err := file.EachObject(func(object *source.Document) { s.object(result, object) }, func() { *result = fileResult{} })
	if errors.Is(err, source.ErrNoObjects) {
		return nil
	}
	result.pages = pages
	faults := diag.FromError(err)
	if len(faults) > 0 && !file.Named {
		faults[len(faults)-1].Message += "; to leave the file out, pass --exclude"
	}
	// What is wrong with the file comes before what is wrong with its objects.
	var first Result
	first.addUnreadable(faults)
	result.Findings, result.gaps = slices.Concat(first.Findings, result.Findings), slices.Concat(first.gaps, result.gaps)
	return result
}

// object keeps nothing of the document but its operations and, of a pod, what placement reads.
func (s *Scanner) object(into *fileResult, document *source.Document) {
	into.noteNames(document)
	if s.placesBy(document) {
		into.pods = append(into.pods, placement.Decode(string(document.JSON())))
	}
	if s.namespace == "" || s.namespace == document.String("metadata.namespace") {
		into.addUnreadable(diag.FromError(s.document(&into.Result, document)))
	}
}

// placesBy reports whether the document is a pod, and some rule needs pods.
func (s *Scanner) placesBy(document *source.Document) bool {
	return document.APIVersion() == "v1" && document.Kind() == "Pod" && s.needsPods()
}

// noteNames keeps the names of nodes and namespaces, so that a misspelt name in the question can be detected.
func (r *Result) noteNames(document *source.Document) {
	switch name, core := document.String("metadata.name"), document.APIVersion() == "v1"; {
	case core && document.Kind() == "Node":
		r.nodes = append(r.nodes, name)
	case core && document.Kind() == "Namespace":
		r.namespaces = append(r.namespaces, name)
	case len(r.namespaces) == 0 || r.namespaces[len(r.namespaces)-1] != document.String("metadata.namespace"):
		r.namespaces = append(r.namespaces, document.String("metadata.namespace"))
	}
}

func (s *Scanner) document(into *Result, document *source.Document) error {
	kind := kschema.FromAPIVersionAndKind(document.APIVersion(), document.Kind())
	var applicable []rules
	for _, set := range s.rules {
		target := set.Spec.Target.GroupVersionResource()
		targeted, err := s.schemas.HasKind(target.GroupResource(), kind.GroupKind())
		if err != nil {
			return err
		}
		if !targeted {
			continue
		}
		if applicable = append(applicable, set); target.Version != kind.Version {
			note := diag.Notef(diag.Position{}, diag.OtherVersion,
				"%s is written for %s, but judged %s objects of %s, whose fields may differ", set.Name, target.GroupVersion(), kind.Kind, document.APIVersion())
			into.Findings = append(into.Findings, note)
			into.addGap(gate.Doubt{Reason: gate.RuleSetNotReady, RuleSet: set.Name, Message: note.Message, Remedy: otherVersionRemedy}, document.String("metadata.namespace"))
		}
	}
	if len(applicable) == 0 {
		if !s.placesBy(document) {
			into.skip(errUntargeted, kind.GroupKind().String())
		}
		return nil
	}
	object, err := program.Decode(document.JSON())
	if err != nil {
		return diag.Errorf(document.Position(""), diag.Unreadable, "%v", err)
	}
	s.judge(into, object, applicable, document.File, func() diag.Position {
		at := document.Position("")
		at.Text = "" // The object's first line would show nothing of the fault.
		return at
	})
	return nil
}
