package main

import (
	"encoding/json"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/settings"
)

type schema struct {
	Schema      string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        types              `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	// AdditionalProperties is false or a *schema.
	AdditionalProperties any `json:"additionalProperties,omitempty"`
}

// types are the JSON types that a value may have.
type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

type generator struct {
	comments comments
}

// schemaOf knows the types that allow fewer or more values than their Go kind does.
func (g generator) schemaOf(t reflect.Type) (*schema, error) {
	switch t {
	case reflect.TypeFor[v1alpha1.Class]():
		return enum(v1alpha1.Classes()), nil
	case reflect.TypeFor[v1alpha1.Outcome]():
		return enum(v1alpha1.Outcomes()), nil
	case reflect.TypeFor[guard.Verb]():
		return enum(guard.Verbs()), nil
	case reflect.TypeFor[guard.Action]():
		return enum(guard.Actions()), nil
	case reflect.TypeFor[suite.Answer]():
		return enum([]suite.Answer{suite.Allowed, suite.Refused}), nil
	case reflect.TypeFor[suite.PodState]():
		return enum(suite.PodStates()), nil
	case reflect.TypeFor[diag.Code]():
		return enum(diag.OptIn()), nil
	case reflect.TypeFor[config.Component]():
		return enum(config.Components()), nil
	case reflect.TypeFor[settings.Duration](), reflect.TypeFor[settings.Period](), reflect.TypeFor[resource.Quantity]():
		return &schema{Type: types{"string", "number"}}, nil
	case reflect.TypeFor[settings.Count](), reflect.TypeFor[intstr.IntOrString]():
		return &schema{Type: types{"string", "integer"}}, nil
	case reflect.TypeFor[settings.Switch]():
		return &schema{Type: types{"boolean", "string"}}, nil
	case reflect.TypeFor[suite.Entry]():
		return g.orType("string", reflect.TypeFor[suite.Expected]())
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil, fmt.Errorf("%s decodes itself: describe it in schemaOf", t)
	}
	return g.schemaOfKind(t)
}

func (g generator) schemaOfKind(t reflect.Type) (*schema, error) {
	switch t.Kind() {
	case reflect.String:
		return &schema{Type: types{"string"}}, nil
	case reflect.Bool:
		return &schema{Type: types{"boolean"}}, nil
	case reflect.Int, reflect.Int32, reflect.Int64:
		return &schema{Type: types{"integer"}}, nil
	case reflect.Interface:
		return &schema{}, nil
	case reflect.Pointer:
		return g.orType("null", t.Elem())
	case reflect.Slice:
		items, err := g.schemaOf(t.Elem())
		return &schema{Type: types{"array"}, Items: items}, err
	case reflect.Map:
		values, err := g.schemaOf(t.Elem())
		return &schema{Type: types{"object"}, AdditionalProperties: values}, err
	case reflect.Struct:
		return g.object(t)
	}
	return nil, fmt.Errorf("%s has no form in JSON Schema", t)
}

func (g generator) orType(jsonType string, t reflect.Type) (*schema, error) {
	s, err := g.schemaOf(t)
	if err != nil {
		return nil, err
	}
	s.Type = append(s.Type, jsonType)
	return s, nil
}

func (g generator) object(t reflect.Type) (*schema, error) {
	s := &schema{Type: types{"object"}, Properties: map[string]*schema{}, AdditionalProperties: false}
	descriptions, err := g.comments.ofFields(t)
	if err != nil {
		return nil, err
	}
	for _, field := range source.JSONFields(t) {
		property, err := g.schemaOf(field.Type)
		if err != nil {
			return nil, err
		}
		property.Description = descriptions[field.Name]
		s.Properties[field.Name] = property
		if !field.OmitEmpty && !field.OmitZero {
			s.Required = append(s.Required, field.Name)
		}
	}
	return s, nil
}

func enum[T ~string](values []T) *schema {
	s := &schema{Type: types{"string"}}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	return s
}
