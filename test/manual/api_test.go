package manual

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/template"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/kustomize"
	"github.com/inflightops/inflightops/test/golden"
)

//go:generate go test . -run TestTheAPIReferenceIsCurrent -update

var update = flag.Bool("update", false, "rewrite docs/api.md")

func TestTheAPIReferenceIsCurrent(t *testing.T) {
	g := NewWithT(t)
	layout, err := template.New("api.md.tmpl").
		Funcs(template.FuncMap{"crd": readCRD, "fields": fields, "code": code}).
		ParseFiles("api.md.tmpl")
	g.Expect(err).NotTo(HaveOccurred())
	var page strings.Builder
	g.Expect(layout.Execute(&page, nil)).To(Succeed())
	golden.Check(t, filepath.Join(repository, "docs", "api.md"), page.String(), *update)

	// The CRDs do not hold labels and annotations, so the template lists them, and must list all.
	keys := metadataKeys(t)
	g.Expect(keys).To(ContainElements(v1alpha1.LabelPhase, v1alpha1.AnnotationRetainCompleted))
	for _, key := range keys {
		if name := strings.TrimPrefix(key, v1alpha1.Group+"/"); !strings.Contains(page.String(), code(name)) {
			t.Errorf("api.md.tmpl does not describe %s", key)
		}
	}
}

// metadataKeys returns the API package's constants of the form Group + "/name".
func metadataKeys(t *testing.T) []string {
	g := NewWithT(t)
	files, err := filepath.Glob(filepath.Join(repository, "api", "v1alpha1", "*.go"))
	g.Expect(err).NotTo(HaveOccurred())
	var keys []string
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		g.Expect(err).NotTo(HaveOccurred())
		for node := range ast.Preorder(file) {
			if sum, ok := node.(*ast.BinaryExpr); ok && fmt.Sprint(sum.X) == "Group" {
				if literal, ok := sum.Y.(*ast.BasicLit); ok {
					keys = append(keys, v1alpha1.Group+strings.Trim(literal.Value, `"`))
				}
			}
		}
	}
	return keys
}

func readCRD(resource string) (apiextensionsv1.CustomResourceDefinitionSpec, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	data, err := fs.ReadFile(kustomize.FS, "crd/"+v1alpha1.Group+"_"+resource+".yaml")
	if err == nil {
		err = yaml.Unmarshal(data, &crd)
	}
	return crd.Spec, err
}

// fields renders a table of all that is nested in one top-level field of a kind.
func fields(crd apiextensionsv1.CustomResourceDefinitionSpec, top string) string {
	var table strings.Builder
	table.WriteString("| Field | Type | Meaning |\n|---|---|---|")
	writeFields(&table, "", crd.Versions[0].Schema.OpenAPIV3Schema.Properties[top])
	return table.String()
}

func writeFields(table *strings.Builder, prefix string, object apiextensionsv1.JSONSchemaProps) {
	// Kubernetes documents its own types.
	borrowed := map[string]string{"conditions": "list of Condition", "ownerReferences": "list of OwnerReference", "selector": "LabelSelector",
		"nodeSelector": "LabelSelector", "ignore": "list of LabelSelector"}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(object.Properties)), func(name string) bool { return slices.Contains(object.Required, name) })
	for _, name := range slices.Concat(object.Required, optional) {
		field := object.Properties[name]
		kind, isBorrowed := borrowed[name]
		if !isBorrowed {
			kind = typeOf(field)
		}
		if slices.Contains(object.Required, name) {
			kind += ", required"
		}
		fmt.Fprintf(table, "\n| %s | %s | %s |", code(prefix+name), kind, cell(field.Description))
		switch {
		case isBorrowed:
		case field.Items != nil:
			writeFields(table, prefix+name+"[].", *field.Items.Schema)
		default:
			writeFields(table, prefix+name+".", field)
		}
	}
}

func typeOf(field apiextensionsv1.JSONSchemaProps) string {
	switch {
	case len(field.Enum) > 0:
		var values []string
		for _, value := range field.Enum {
			values = append(values, code(strings.Trim(string(value.Raw), `"`)))
		}
		return strings.Join(values, ", ")
	case field.Items != nil:
		return "list of " + typeOf(*field.Items.Schema)
	case field.AdditionalProperties != nil:
		return "map of " + typeOf(*field.AdditionalProperties.Schema)
	case field.XIntOrString:
		return "integer or string"
	case field.Format == "date-time":
		return "time"
	}
	return field.Type
}

func code(text string) string { return "`" + text + "`" }
