package schema

import (
	"encoding/json"
	"reflect"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

// reflector derives nodes from Kubernetes' Go types, whose json tags say exactly what the API server sends.
type reflector map[reflect.Type]*Node

func objectMeta() *Node { return reflector{}.node(reflect.TypeFor[metav1.ObjectMeta]()) }

func (r reflector) node(t reflect.Type) *Node {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if node, ok := r[t]; ok {
		return node
	}
	node := &Node{Type: typeOf(t), Enum: enumOf(t)}
	r[t] = node
	switch {
	case node.Type == List, node.Type == Object && t.Kind() == reflect.Map:
		node.Elem = r.node(t.Elem())
	case node.Type == Object:
		node.Fields = map[string]Field{}
		for _, field := range source.JSONFields(t) {
			node.Fields[field.Name] = r.field(t, field)
		}
	}
	return node
}

func (r reflector) field(parent reflect.Type, field source.JSONField) Field {
	node := r.node(field.Type)
	if node.Type == List && field.OmitEmpty {
		node = &Node{Type: List, Elem: node.Elem, NonEmpty: true}
	}
	always := !field.OmitEmpty && !field.OmitZero
	switch field.Type.Kind() {
	case reflect.Slice, reflect.Map, reflect.Pointer:
		// Nil is sent as null, which the evaluator drops.
		always = always && isRequired(parent.Name(), field.Name)
	case reflect.Struct:
		// omitempty never drops a struct, but a zero time is sent as null.
		always = !field.OmitZero && !isTime(field.Type)
	}
	return Field{node, always || isDefaulted(parent.Name(), field.Name)}
}

func isTime(t reflect.Type) bool {
	return t == reflect.TypeFor[metav1.Time]() || t == reflect.TypeFor[metav1.MicroTime]()
}

func typeOf(t reflect.Type) Type {
	switch {
	case isTime(t), t == reflect.TypeFor[metav1.Duration](), t == reflect.TypeFor[resource.Quantity](), t == reflect.TypeFor[[]byte]():
		return String
	case t == reflect.TypeFor[intstr.IntOrString]():
		return IntOrString
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()):
		return Any
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return Object
	case reflect.Slice:
		return List
	case reflect.String:
		return String
	case reflect.Bool:
		return Boolean
	case reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint32, reflect.Uint64:
		return Integer
	case reflect.Float32, reflect.Float64:
		return Number
	}
	return Any
}
