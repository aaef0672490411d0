// Command schemagen writes the JSON Schemas of ifoctl's file formats into the
// current folder, from the Go types that read those files and their comments.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"reflect"
	"strings"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/pin"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
)

func main() {
	files, err := generate()
	if err != nil {
		log.Fatal(err)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the schemas by file name.
func generate() (map[string][]byte, error) {
	files := map[string][]byte{}
	g := generator{comments: comments{}}
	for kind, goType := range map[string]reflect.Type{
		config.Kind:     reflect.TypeFor[config.Config](),
		pin.Kind:        reflect.TypeFor[pin.Lock](),
		guard.Kind:      reflect.TypeFor[guard.Manifest](),
		suite.GuardKind: reflect.TypeFor[suite.GuardTest](),
		suite.Kind:      reflect.TypeFor[suite.RuleTest](),
	} {
		root, err := g.schemaOf(goType)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", kind, err)
		}
		root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", kind
		root.Properties["apiVersion"].Enum = []string{v1alpha1.GroupVersion.String()}
		root.Properties["kind"].Enum = []string{kind}

		var out bytes.Buffer
		if err := report.EncodeJSON(&out, root); err != nil {
			return nil, err
		}
		files[strings.ToLower(kind)+".schema.json"] = out.Bytes()
	}
	return files, nil
}
