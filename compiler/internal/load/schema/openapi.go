package schema

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// openAPI is the part of an OpenAPI v3 schema that says what a value may be.
type openAPI struct {
	Ref                  string              `json:"$ref"`
	AllOf                []*openAPI          `json:"allOf"`
	Type                 string              `json:"type"`
	Format               string              `json:"format"`
	Properties           map[string]*openAPI `json:"properties"`
	AdditionalProperties *additional         `json:"additionalProperties"`
	Items                *openAPI            `json:"items"`
	Required             []string            `json:"required"`
	Enum                 []any               `json:"enum"`
	Default              any                 `json:"default"`
	Nullable             bool                `json:"nullable"`
	MinItems             int                 `json:"minItems"`
	MaxItems             int                 `json:"maxItems"`
	IntOrString          bool                `json:"x-kubernetes-int-or-string"`
	PreserveUnknown      bool                `json:"x-kubernetes-preserve-unknown-fields"`
	EmbeddedResource     bool                `json:"x-kubernetes-embedded-resource"`
	Kinds                []struct {
		Group   string `json:"group"`
		Version string `json:"version"`
		Kind    string `json:"kind"`
	} `json:"x-kubernetes-group-version-kind"`
}

// additional is additionalProperties, which is a schema or a boolean.
type additional struct {
	allowed bool
	schema  *openAPI
}

func (a *additional) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, &a.allowed)
	}
	a.allowed = true
	return json.Unmarshal(data, &a.schema)
}

// converter turns OpenAPI schemas into nodes. A CRD has no components to refer to.
type converter struct {
	components map[string]*openAPI
	named      map[string]*Node
}

func (c *converter) node(s *openAPI) *Node {
	node := &Node{}
	switch {
	case s == nil:
	case s.Ref != "":
		return c.component(path.Base(s.Ref))
	case s.Type == "" && len(s.AllOf) == 1 && s.AllOf[0] != nil && s.AllOf[0].Ref != "":
		return c.node(s.AllOf[0])
	default:
		c.fill(node, s, "")
	}
	return node
}

func (c *converter) component(name string) *Node {
	if node, ok := c.named[name]; ok {
		return node
	}
	node := &Node{}
	if s := c.components[name]; s != nil {
		c.named[name] = node
		typeName := ""
		if strings.HasPrefix(name, "io.k8s.api") {
			typeName = strings.TrimPrefix(path.Ext(name), ".")
		}
		c.fill(node, s, typeName)
	}
	return node
}

// fill takes the name of the Go type if it is one of Kubernetes' own.
func (c *converter) fill(node *Node, s *openAPI, typeName string) {
	switch {
	case s.IntOrString || s.Format == "int-or-string":
		node.Type = IntOrString
	case s.Type == "string" || typeName == "Quantity":
		node.Type = String
		for _, value := range s.Enum {
			if text, ok := value.(string); ok {
				node.Enum = append(node.Enum, text)
			}
		}
	case s.Type == "integer":
		node.Type = Integer
	case s.Type == "number":
		node.Type = Number
	case s.Type == "boolean":
		node.Type = Boolean
	case s.Type == "array":
		*node = Node{Type: List, Elem: c.node(s.Items), NonEmpty: s.MinItems > 0, MaxItems: s.MaxItems}
	case s.Type == "object" || s.Properties != nil:
		c.fillObject(node, s, typeName)
	}
}

func (c *converter) fillObject(node *Node, s *openAPI, typeName string) {
	*node = Node{Type: Object, Fields: make(map[string]Field, len(s.Properties))}
	for name, property := range s.Properties {
		always := property != nil && !property.Nullable && (property.Default != nil || slices.Contains(s.Required, name))
		node.Fields[name] = Field{c.node(property), always || isDefaulted(typeName, name)}
	}
	switch {
	case s.AdditionalProperties != nil && s.AdditionalProperties.allowed:
		node.Elem = c.node(s.AdditionalProperties.schema)
	case s.PreserveUnknown, typeName != "" && s.Properties == nil:
		node.Elem = &Node{}
	}
	if s.EmbeddedResource {
		*node = *withHeader(node, Field{Node: objectMeta()})
	}
}
