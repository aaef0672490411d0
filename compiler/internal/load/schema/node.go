// Package schema knows the shape of Kubernetes resources, from CRD files, a cluster or Kubernetes' own Go types.
package schema

import (
	"maps"
	"slices"
)

// Type is what a value is when it arrives as JSON. A date-time is a String.
type Type int

// The types.
const (
	Any Type = iota
	Object
	List
	String
	Integer
	Number
	Boolean
	IntOrString
)

// Node describes a value. Nodes are shared, may form cycles, and never change once built.
type Node struct {
	Type Type
	// Fields are an Object's named keys.
	Fields map[string]Field
	// Elem describes a List's items, or the values of an Object's other keys. It is nil if there are no others.
	Elem *Node
	// Enum lists a String's possible values; nil allows any.
	Enum []string
	// NonEmpty says that a List, where present, has an item.
	NonEmpty bool
	// MaxItems bounds a List; 0 is no bound.
	MaxItems int
}

// Field is a named key of an Object.
type Field struct {
	*Node
	// Always says that the API server never returns the object without this key.
	Always bool
}

// FieldNames returns the names of the node's fields, in order.
func (n *Node) FieldNames() []string { return slices.Sorted(maps.Keys(n.Fields)) }

// Untyped describes an object of which nothing is known but what all objects share.
func Untyped() *Node { return asResource(&Node{Type: Object, Elem: &Node{}}, true, true) }

// asResource gives a copy of the node its type fields and a whole ObjectMeta.
func asResource(node *Node, namespaced, hasGeneration bool) *Node {
	metadata := objectMeta()
	for name, always := range map[string]bool{
		"name": true, "uid": true, "resourceVersion": true, "creationTimestamp": true,
		"namespace": namespaced, "generation": hasGeneration,
	} {
		metadata.Fields[name] = Field{metadata.Fields[name].Node, always}
	}
	return withHeader(node, Field{metadata, true})
}

func withHeader(node *Node, metadata Field) *Node {
	text := Field{&Node{Type: String}, true}
	resource := &Node{Type: Object, Elem: node.Elem, Fields: map[string]Field{}}
	if node.Type == Any {
		resource.Elem = node
	}
	maps.Copy(resource.Fields, node.Fields)
	maps.Copy(resource.Fields, map[string]Field{"apiVersion": text, "kind": text, "metadata": metadata})
	return resource
}
