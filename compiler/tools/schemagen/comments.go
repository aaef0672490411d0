package main

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
)

// comments holds the doc comments of struct fields, by package path and then by Type.Field.
type comments map[string]map[string]string

// ofFields describes a struct's fields, those of embedded structs included, by their names in JSON.
func (c comments) ofFields(t reflect.Type) (map[string]string, error) {
	if err := c.load(t.PkgPath()); err != nil {
		return nil, err
	}
	descriptions := map[string]string{}
	for field := range t.Fields() {
		if field.Anonymous {
			embedded, err := c.ofFields(field.Type)
			if err != nil {
				return nil, err
			}
			maps.Copy(descriptions, embedded)
			continue
		}
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		words := strings.Fields(markers.ReplaceAllString(c[t.PkgPath()][t.Name()+"."+field.Name], ""))
		if len(words) > 0 && words[0] == field.Name {
			words[0] = name
		}
		descriptions[name] = strings.Join(words, " ")
	}
	return descriptions, nil
}

// markers matches the lines that are meant for controller-gen, such as +optional.
var markers = regexp.MustCompile(`(?m)^\+.*$`)

func (c comments) load(packagePath string) error {
	if c[packagePath] != nil {
		return nil
	}
	pkg, err := build.Import(packagePath, ".", 0)
	if err != nil {
		return err
	}
	c[packagePath] = map[string]string{}
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, parser.ParseComments)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				addFieldComments(c[packagePath], spec)
			}
		}
	}
	return nil
}

func addFieldComments(into map[string]string, spec *ast.TypeSpec) {
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return
	}
	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			into[spec.Name.Name+"."+name.Name] = field.Doc.Text()
		}
	}
}
