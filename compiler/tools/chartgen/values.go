package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"

	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/internal/settings"
)

// valuesSchema takes every key that the values share with an environment from the schema of ifoctl.yaml.
func valuesSchema(root string, components, packs []string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(root, "schemas", "project.schema.json"))
	if err != nil {
		return nil, err
	}
	var project spec.Schema
	if err := json.Unmarshal(content, &project); err != nil {
		return nil, err
	}
	environment := project.Properties["environments"].Items.Schema.Properties
	operator := environment["operator"].Properties

	values := closedObject().WithRequired("image", "packs").
		SetProperty("image", imageSchema()).
		SetProperty("packs", *names(append([]string{"all"}, packs...)).WithDescription("packs names shipped packs, or all of them.")).
		SetProperty("components", *names(components).WithDescription(operator["components"].Description)).
		SetProperty("evictionGate", operator["evictionGate"]).
		SetProperty("settings", checkedSettings(operator["settings"])).
		SetProperty("policies", environment["policies"]).
		SetProperty("enabled", *spec.BoolProperty().WithDescription("enabled is for the condition of a parent chart.")).
		SetProperty("global", *spec.MapProperty(nil).WithDescription("global comes from a parent chart, and is not used."))
	for _, field := range source.JSONFields(reflect.TypeFor[config.Pod]()) {
		values.SetProperty(field.Name, operator[field.Name])
	}
	values.Schema = project.Schema

	var out bytes.Buffer
	err = report.EncodeJSON(&out, values)
	return out.Bytes(), err
}

func closedObject() *spec.Schema {
	s := spec.MapProperty(nil)
	s.AdditionalProperties.Allows = false
	return s
}

func names(allowed []string) *spec.Schema {
	item := spec.StringProperty()
	for _, name := range allowed {
		item.Enum = append(item.Enum, name)
	}
	return spec.ArrayProperty(item).UniqueValues()
}

func imageSchema() spec.Schema {
	text := func(pattern, description string) spec.Schema {
		return *spec.StringProperty().WithPattern(pattern).WithDescription(description)
	}
	return *closedObject().WithDescription("image is the manager's image.").WithRequired("repository", "pullPolicy").
		SetProperty("repository", text(`^([^\s@/]+/)*[^\s@/:]+$`, "repository is the image's name, with no tag or digest.")).
		SetProperty("tag", text(`^(\w[\w.-]{0,127})?$`, "tag is the image's tag.")).
		SetProperty("digest", text(`^(sha256:[0-9a-f]{64})?$`, "digest, if set, decides what is pulled.")).
		SetProperty("pullPolicy", *spec.StringProperty().WithEnum("Always", "IfNotPresent", "Never"))
}

// checkedSettings adds the checks that ifoctl leaves to the manager's parser, which Helm cannot call.
func checkedSettings(s spec.Schema) spec.Schema {
	const (
		number   = `(\d+\.?\d*|\.\d+)`
		duration = `^(` + number + `|(` + number + `(ns|us|µs|ms|s|m|h))+)$`
	)
	for _, field := range source.JSONFields(reflect.TypeFor[settings.Variables]()) {
		property := s.Properties[field.Name]
		switch field.Type.Elem() {
		case reflect.TypeFor[settings.Duration]():
			property.WithPattern(duration).WithMinimum(0, false)
		case reflect.TypeFor[settings.Period]():
			property.WithPattern(duration).WithMinimum(0.001, false).WithAllOf(*new(spec.Schema).WithPattern(`[1-9]`))
		case reflect.TypeFor[settings.Count]():
			property.WithPattern(`^[1-9]\d*$`).WithMinimum(1, false)
		case reflect.TypeFor[settings.Switch]():
			property.WithPattern(`^(true|false)$`)
		}
		s.Properties[field.Name] = property
	}
	return s
}
