// Package yamltext writes YAML that people read and review.
package yamltext

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Marshal writes YAML documents for review: fields in the order of their Go
// types, lines never folded, and text of several lines as a block.
// Kubernetes' own marshaller sorts keys and folds expressions at 80 columns.
func Marshal(documents ...any) ([]byte, error) {
	var nodes []*yaml.Node
	for _, document := range documents {
		node, err := toNode(document)
		if err != nil {
			return nil, err
		}
		putAPIVersionFirst(node.Content)
		nodes = append(nodes, node)
	}
	return encode(nodes...)
}

// putAPIVersionFirst gives a manifest its customary opening; TypeMeta declares kind first.
func putAPIVersionFirst(keysAndValues []*yaml.Node) {
	for i := 0; i < len(keysAndValues); i += 2 {
		if keysAndValues[i].Value == "apiVersion" {
			copy(keysAndValues, slices.Concat(keysAndValues[i:i+2], keysAndValues[:i]))
		}
	}
}

// MarshalLines writes a list with one line for each item.
func MarshalLines[T any](items []T) ([]byte, error) {
	list, err := toNode(items)
	if err != nil {
		return nil, err
	}
	for _, item := range list.Content {
		item.Style = yaml.FlowStyle
	}
	return encode(list)
}

func encode(documents ...*yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	err := encoder.Close()
	return out.Bytes(), err
}

func toNode(value any) (*yaml.Node, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return readNode(decoder)
}

// readNode reads one JSON value, keeping the order of its keys.
func readNode(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{}
	delimiter, isCollection := token.(json.Delim)
	if !isCollection {
		// As a float64, an integer of a million or more would be written with an exponent.
		if number, ok := token.(json.Number); ok {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: number.String()}, nil
		}
		if text, ok := token.(string); ok && needsEscapes(text) {
			return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}, nil
		}
		// Encode knows which strings, such as "on" and "1e3", must be quoted.
		return node, node.Encode(token)
	}

	node.Kind = yaml.SequenceNode
	if delimiter == '{' {
		node.Kind = yaml.MappingNode
	}
	for decoder.More() {
		child, err := readNode(decoder)
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = decoder.Token()
	return node, err
}

// needsEscapes reports text that the YAML library does not always read back as it wrote it.
func needsEscapes(text string) bool {
	return text == "<<" || strings.IndexFunc(text, unicode.IsSpace) == 0 ||
		strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
}
