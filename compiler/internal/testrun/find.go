package testrun

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/parallel"
)

// suiteKinds returns every kind of suite. Each has its runner in Selection.Run.
func suiteKinds() []string {
	return []string{suite.Kind, suite.GuardKind}
}

// readSuites adds the suites in the files, passing over other documents, and
// reports whether there was any sign of one. A file that two paths lead to is added once.
func (s *Selection) readSuites(files []source.File) (found bool) {
	type content struct {
		documents []*source.Document
		err       error
	}
	for i, file := range parallel.Map(files, func(file source.File) (c content) {
		c.documents, c.err = suitesIn(file)
		return c
	}) {
		found = found || len(file.documents) > 0 || file.err != nil
		name, err := filepath.Abs(files[i].Name)
		if err == nil && s.read[name] {
			continue
		}
		s.read[name] = true
		s.fail(file.err)
		for _, document := range file.documents {
			if err := checkHeader(document); err != nil {
				s.fail(err)
			} else {
				s.suites[document.Kind()] = append(s.suites[document.Kind()], document)
			}
		}
	}
	return found
}

// suitesIn parses a file only if its name or its text suggests a suite, since CRDs and dumps are large.
func suitesIn(file source.File) ([]*source.Document, error) {
	named := strings.HasSuffix(strings.TrimSuffix(file.Name, filepath.Ext(file.Name)), "_test")
	if !named {
		text, err := file.Bytes()
		if err != nil || !slices.ContainsFunc(suiteKinds(), func(kind string) bool { return bytes.Contains(text, []byte(kind)) }) {
			return nil, err
		}
	}
	documents, err := file.Documents()
	if err == nil && named && len(documents) == 0 {
		err = diag.Errorf(diag.Position{File: file.Name}, suite.CodeNoTests, "the suite is empty")
	}
	if slices.ContainsFunc(documents, meantAsSuite) {
		err = source.Stray(slices.DeleteFunc(slices.Clone(documents), meantAsSuite))
	}
	return slices.DeleteFunc(documents, func(document *source.Document) bool { return !meantAsSuite(document) }), err
}

// meantAsSuite goes by shape as well as kind, so that a slip in the header cannot hide a suite.
func meantAsSuite(document *source.Document) bool {
	return document.Has("ruleSet") || document.Has("cases") && strings.HasPrefix(document.APIVersion(), v1alpha1.Group) ||
		slices.ContainsFunc(suiteKinds(), func(kind string) bool { return strings.EqualFold(kind, document.Kind()) })
}

func checkHeader(document *source.Document) error {
	if want := v1alpha1.GroupVersion.String(); document.APIVersion() != want {
		return diag.Errorf(document.Position("apiVersion"), diag.InvalidValue, "apiVersion must be %q, not %q", want, document.APIVersion())
	}
	if !slices.Contains(suiteKinds(), document.Kind()) {
		return diag.Errorf(document.Position("kind"), diag.InvalidValue, "kind must be %s, not %q", strings.Join(suiteKinds(), " or "), document.Kind())
	}
	return nil
}
