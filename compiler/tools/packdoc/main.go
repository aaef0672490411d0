// Command packdoc writes the manual of the shipped packs, docs/packs.md, from their rules.
package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"log"
	"os"
	"strings"
	"text/template"

	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
)

//go:generate go run .

// pagePath is relative to this package, where both go generate and go test run.
const pagePath = "../../../docs/packs.md"

//go:embed packs.md.tmpl
var pageTemplate string

func main() {
	page, err := render()
	if err == nil {
		err = os.WriteFile(pagePath, page, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func render() ([]byte, error) {
	packs, err := ruleset.Load([]string{ruleset.AllBuiltin}, nil)
	if err != nil {
		return nil, fmt.Errorf("loading the shipped packs: %w", err)
	}
	layout, err := template.New("packs.md").
		Funcs(template.FuncMap{"join": strings.Join, "operations": operations, "protected": protected, "whyUnplaced": whyUnplaced}).
		Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	err = layout.Execute(&page, packs)
	return page.Bytes(), err
}
