package main

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/schemas"
)

const (
	projectSchema = "project.schema.json"
	suiteSchema   = "ruletest.schema.json"
)

func check(g *WithT, schemaFile string, document *source.Document) error {
	g.THelper()
	data, err := fs.ReadFile(schemas.FS, schemaFile)
	g.Expect(err).NotTo(HaveOccurred())
	var s spec.Schema
	g.Expect(json.Unmarshal(data, &s)).To(Succeed())
	var content any
	g.Expect(document.DecodeStrict(&content)).To(BeEmpty())
	return validate.AgainstSchema(&s, content, strfmt.Default)
}

func TestCommittedSchemasMatchTheGoTypes(t *testing.T) {
	g := NewWithT(t)
	files, err := generate()
	g.Expect(err).NotTo(HaveOccurred())
	for name, want := range files {
		g.Expect(fs.ReadFile(schemas.FS, name)).To(MatchJSON(want), "run `go generate ./schemas`")
	}
}

func TestSchemasAcceptTheRepositorysOwnFiles(t *testing.T) {
	for _, pattern := range []string{
		"../../../ifoctl.yaml",
		"../../../examples/*/ifoctl.yaml",
		"../../internal/emit/template/ifoctl.yaml",
		"../../../rules/*/guards/*.yaml",
		"../../../testdata/*/*_test.yaml",
		"../../internal/emit/template/testdata/*/*_test.yaml",
	} {
		g := NewWithT(t)
		files, _ := filepath.Glob(pattern)
		g.Expect(files).NotTo(BeEmpty(), pattern)
		for _, file := range files {
			documents, err := source.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			for _, document := range documents {
				g.Expect(check(g, strings.ToLower(document.Kind())+".schema.json", document)).To(Succeed(), file)
			}
		}
	}
}

func TestSchemasCatchMistakes(t *testing.T) {
	const (
		project = "apiVersion: ifo.kubevirt.io/v1alpha1\nkind: Project\n"
		suite   = "apiVersion: ifo.kubevirt.io/v1alpha1\nkind: RuleTest\nruleSet: a\n"
	)
	for _, tc := range []struct{ schema, document, want string }{
		{projectSchema, suite, "kind in body should be one of [Project]"},
		{projectSchema, project + "environments: [{}]", "name in body is required"},
		{projectSchema, project + "environments: [{name: a, operator: {settings: {DEBOUNCE: 1s}}}]", "DEBOUNCE in body is a forbidden property"},
		{projectSchema, project + "environments: [{name: a, operator: {components: [ha]}}]", "should be one of [eviction-gate high-availability"},
		{projectSchema, project + "environments: [{name: a, policies: [{name: b, windows: [{schedule: c}]}]}]", "duration in body is required"},
		{projectSchema, project + "environments: [{name: a, policies: [{name: b, maxUnavailable: 0.5}]}]", "must be of type"},
		{suiteSchema, suite + "cases: [{name: a}]", "expect in body is required"},
		{suiteSchema, suite + "cases: [{name: a, expect: [A, {operation: B, class: Busy}]}]", "class in body should be one of [Working"},
		{suiteSchema, suite + "cases: [{name: a, expect: [7]}]", "must be of type"},
	} {
		g := NewWithT(t)
		documents, err := source.Read("file.yaml", []byte(tc.document))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(check(g, tc.schema, documents[0])).To(MatchError(ContainSubstring(tc.want)))
	}
}

func TestATypeThatDecodesItselfMustBeDescribed(t *testing.T) {
	_, err := generator{}.schemaOf(reflect.TypeFor[metav1.Time]())
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("decodes itself")))
}
