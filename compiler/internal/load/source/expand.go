package source

import (
	"encoding/json"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

const (
	tagString = "!!str"
	tagNull   = "!!null"
	tagBool   = "!!bool"
	tagInt    = "!!int"
	tagFloat  = "!!float"
	tagMerge  = "!!merge"
)

const repeatedKey = "key %q repeats the one on line %d"

// expander reduces parsed YAML to JSON's data model, in place. Afterwards there are no aliases or
// merge keys, keys are unique, and the Value of every scalar but a string is its JSON form.
type expander struct {
	text       *fileText
	anchors    map[*yaml.Node]extent
	aliasBytes int
}

// extent is the size of a node when written out.
type extent struct{ bytes, depth int }

func tooDeep(content *fileText, node *yaml.Node) error {
	return diag.Errorf(content.position(node.Line, node.Column), diag.Unreadable, "nested deeper than the limit of %d levels", maxDepth)
}

func (e *expander) errorf(node *yaml.Node, format string, args ...any) error {
	return diag.Errorf(e.text.position(node.Line, node.Column), diag.Unreadable, format, args...)
}

func (e *expander) expand(node *yaml.Node, depth int) (size extent, err error) {
	switch {
	case depth > maxDepth:
		return size, tooDeep(e.text, node)
	case node.Kind == yaml.AliasNode:
		return e.alias(node, depth)
	case node.Kind == yaml.ScalarNode:
		err = e.scalar(node)
	}
	if err != nil {
		return size, err
	}
	size.bytes = len(node.Value) + len(`"",`)
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Anchor == "" {
			size.bytes += len(child.Value) // A key stays as it was written.
			continue
		}
		inner, err := e.expand(child, depth+1)
		if err != nil {
			return size, err
		}
		size = extent{size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
	}
	if node.Kind == yaml.MappingNode {
		err = e.mapping(node, depth)
	}
	if node.Anchor != "" {
		if e.anchors == nil {
			e.anchors = map[*yaml.Node]extent{}
		}
		e.anchors[node] = size
	}
	return size, err
}

func (e *expander) alias(node *yaml.Node, depth int) (extent, error) {
	size, complete := e.anchors[node.Alias]
	e.aliasBytes += size.bytes
	switch {
	case !complete:
		return size, e.errorf(node, "alias *%s is inside its own anchor", node.Value)
	case e.aliasBytes > maxAliasBytes:
		return size, e.errorf(node, "aliases expand to more than the limit of %d MiB", maxAliasBytes>>20)
	case depth+size.depth > maxDepth:
		return size, tooDeep(e.text, node)
	}
	*node = *node.Alias
	return size, nil
}

// scalar resolves a value as kubectl does: by YAML 1.1, and with timestamps left as strings.
func (e *expander) scalar(node *yaml.Node) error {
	switch node.Tag = node.ShortTag(); node.Tag {
	case tagNull:
		node.Value = "null"
	case tagBool, tagInt, tagFloat:
		var value any
		if err := node.Decode(&value); err != nil {
			return e.errorf(node, "%q is not a valid %s", node.Value, node.Tag)
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			return e.errorf(node, "%s has no JSON form; put it in quotes", node.Value)
		}
		node.Value = string(encoded)
	default:
		node.Tag = tagString
		if value, ok := legacyBool(node.Value); ok && node.Style == 0 {
			node.Tag, node.Value = tagBool, strconv.FormatBool(value)
		}
	}
	return nil
}

func legacyBool(word string) (value, ok bool) {
	switch word {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// mapping applies merge keys and, as kubectl does, lets the last of a repeated key count.
// It refuses the repeats by which two objects joined without `---` would lose the first.
func (e *expander) mapping(node *yaml.Node, depth int) error {
	indexes := make(map[string]int, len(node.Content)/2)
	var merged []*yaml.Node
	own := node.Content[:0]
	for key, value := range pairs(node) {
		switch i, repeated := indexes[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			return e.errorf(key, "a key must be a string; a template has to be rendered first")
		case key.Tag == tagMerge && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == tagMerge:
			merged = append(merged, value)
		case repeated && (depth == 0 || key.Value == "apiVersion"):
			return e.errorf(key, repeatedKey, key.Value, own[i].Line)
		case repeated:
			e.text.repeats[key] = own[i].Line
			own[i], own[i+1] = key, value
		default:
			indexes[key.Value] = len(own)
			own = append(own, key, value)
		}
	}
	for _, other := range merged {
		if other.Kind != yaml.MappingNode {
			return e.errorf(other, "only a mapping can be merged with <<")
		}
		for key, value := range pairs(other) {
			if _, overridden := indexes[key.Value]; !overridden {
				indexes[key.Value] = len(own)
				own = append(own, key, value)
			}
		}
	}
	node.Content = slices.Clip(own)
	return nil
}
