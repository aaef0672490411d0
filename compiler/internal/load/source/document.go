package source

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Document is one YAML or JSON document, one item of a List, or a part of either. It is immutable.
//
// Methods name a field by its path, such as `spec.rules[2].expression`; "" is the document itself.
// A key that holds dots may be written as it is, or in brackets: `metadata.labels[example.com/app]`.
type Document struct {
	// File is the name under which the document was read.
	File string

	text *fileText
	node *yaml.Node
}

// APIVersion returns the document's apiVersion, or "".
func (d *Document) APIVersion() string { return d.String("apiVersion") }

// Kind returns the document's kind, or "".
func (d *Document) Kind() string { return d.String("kind") }

// String returns the field's value if it is a string, and otherwise "".
func (d *Document) String(field string) string {
	if _, value, found := d.find(field); found && value.Tag == tagString {
		return value.Value
	}
	return ""
}

// Has reports whether the field is written, even as null.
func (d *Document) Has(field string) bool {
	_, _, found := d.find(field)
	return found
}

// Sub returns the field as a document of its own, or nil if it is not written.
func (d *Document) Sub(field string) *Document {
	if _, value, found := d.find(field); found {
		return d.at(value)
	}
	return nil
}

// Items returns the elements of the field if it is a list.
func (d *Document) Items(field string) []*Document {
	_, value, found := d.find(field)
	if !found || value.Kind != yaml.SequenceNode {
		return nil
	}
	items := make([]*Document, len(value.Content))
	for i, node := range value.Content {
		items[i] = d.at(node)
	}
	return items
}

// Position returns where the field's value stands or, if it is not written, the nearest field around it that is.
func (d *Document) Position(field string) diag.Position {
	key, value, found := d.find(field)
	if key != nil && (!found || value.Kind != yaml.ScalarNode) {
		value = key
	}
	return d.positionOf(value)
}

// KeyPosition is like Position, but points at the field's name.
func (d *Document) KeyPosition(field string) diag.Position {
	if key, _, _ := d.find(field); key != nil {
		return d.positionOf(key)
	}
	return d.Position(field)
}

// JSON returns the document as JSON, with its keys in their written order.
func (d *Document) JSON() []byte { return appendJSON(nil, d.node) }

// FileLines returns the lines of the whole file, which callers must not change.
func (d *Document) FileLines() []string { return d.text.lines() }

// Without returns the document less one top-level key.
func (d *Document) Without(key string) *Document {
	if !d.Has(key) {
		return d
	}
	node := *d.node
	node.Content = nil
	for name, value := range pairs(d.node) {
		if name.Value != key {
			node.Content = append(node.Content, name, value)
		}
	}
	return d.at(&node)
}

func (d *Document) at(node *yaml.Node) *Document {
	return &Document{File: d.File, text: d.text, node: node}
}

func (d *Document) positionOf(node *yaml.Node) diag.Position {
	return d.text.position(node.Line, node.Column)
}

func (d *Document) withDefault(key, value string) *Document {
	if d.Has(key) {
		return d
	}
	node := *d.node
	scalar := func(value string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: tagString, Value: value, Line: node.Line, Column: node.Column}
	}
	node.Content = slices.Concat([]*yaml.Node{scalar(key), scalar(value)}, node.Content)
	return d.at(&node)
}

// find follows the path as far as it is written. The key is nil for a list item and for the document itself.
func (d *Document) find(path string) (key, value *yaml.Node, found bool) {
	value = d.node
	for path != "" {
		nextKey, next, rest := step(value, strings.TrimPrefix(path, "."))
		if next == nil {
			return key, value, false
		}
		key, value, path = nextKey, next, rest
	}
	return key, value, true
}

func step(node *yaml.Node, path string) (key, value *yaml.Node, rest string) {
	name, afterBracket, bracketed := "", "", false
	if inner, ok := strings.CutPrefix(path, "["); ok {
		name, afterBracket, bracketed = strings.Cut(inner, "]")
	}
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(name); err == nil && 0 <= i && i < len(node.Content) {
			return nil, node.Content[i], afterBracket
		}
		return nil, nil, ""
	}
	for k, v := range pairs(node) {
		if bracketed && k.Value == name {
			return k, v, afterBracket
		}
		after, ok := strings.CutPrefix(path, k.Value)
		if ok && k.Value != "" && (after == "" || after[0] == '.' || after[0] == '[') && (key == nil || len(after) < len(rest)) {
			key, value, rest = k, v, after
		}
	}
	return key, value, rest
}

// pairs yields the keys and values of a mapping, and nothing for any other node.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == tagNull }

func appendJSON(out []byte, node *yaml.Node) []byte {
	if node.Kind == yaml.ScalarNode {
		if node.Tag == tagString {
			return appendString(out, node.Value)
		}
		return append(out, node.Value...)
	}
	brackets := "[]"
	if node.Kind == yaml.MappingNode {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if i > 0 && (isKey || node.Kind == yaml.SequenceNode) {
			out = append(out, ',')
		}
		if isKey {
			out = append(appendString(out, child.Value), ':')
		} else {
			out = appendJSON(out, child)
		}
	}
	return append(out, brackets[1])
}

func appendString(out []byte, s string) []byte {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return append(append(append(out, '"'), s...), '"')
	}
	encoded, _ := json.Marshal(s) // A string always encodes.
	return append(out, encoded...)
}
