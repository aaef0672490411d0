// Package source reads users' YAML and JSON files, however they were saved, and remembers where each value stands.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Limits on one file, all far above real use.
const (
	maxFileSize = 256 << 20
	maxDepth    = 200
	// maxAliasBytes bounds what aliases may add to a file when they are written out.
	maxAliasBytes = 16 << 20
)

// Read returns the documents in data, leaving out empty ones and putting the items of a
// List or of a top-level array in its place. An error is a diag.Diagnostic of code Unreadable.
func Read(name string, data []byte) ([]*Document, error) {
	all, err := read(name, data)
	return all.documents, err
}

// contents are a file's documents, and the Lists that they were taken out of.
type contents struct {
	documents []*Document
	pages     []Page
}

func read(name string, data []byte) (contents, error) {
	content, err := decodeText(name, data)
	if err != nil {
		return contents{}, err
	}
	return readText(content)
}

func readText(content *fileText) (contents, error) {
	roots, err := parse(content)
	if err != nil {
		return contents{}, err
	}
	var all contents
	expander := expander{text: content}
	for _, root := range roots {
		if _, err := expander.expand(root, 0); err != nil {
			return contents{}, err
		}
		if err := all.addRoot(&Document{File: content.name, text: content, node: root}); err != nil {
			return contents{}, err
		}
	}
	return all, nil
}

// parse tries JSON first because YAML is not quite a superset: it lacks surrogate pairs and streams of values.
func parse(content *fileText) ([]*yaml.Node, error) {
	start := bytes.TrimLeft(content.data, " \t\n")
	if len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return parseYAML(content)
	}
	roots, jsonErr := parseJSON(content)
	if jsonErr == nil {
		return roots, nil
	}
	if roots, err := parseYAML(content); err == nil {
		return roots, nil
	}
	return nil, jsonErr
}

var yamlErrorLine = regexp.MustCompile(`^line (\d+): `)

func parseYAML(content *fileText) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content.data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return roots, nil
		}
		if err != nil {
			message, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
			if match := yamlErrorLine.FindStringSubmatch(message); match != nil {
				message = message[len(match[0]):]
				line, _ = strconv.Atoi(match[1])
				line = content.fileLine(line)
			}
			if at := unquotedExpression(content, line); at > 0 && strings.HasPrefix(message, "did not find expected") {
				return nil, diag.Errorf(content.position(at, 0), diag.Unreadable, "not valid YAML: %s", openingHint)
			}
			return nil, diag.Errorf(content.position(line, 0), diag.Unreadable, "not valid YAML: %s%s", message, likelyCause(content, line))
		}
		content.renumber(&document)
		roots = append(roots, document.Content...)
	}
}

const openingHint = "an expression that begins with a quote or a bracket must be put in quotes whole, or under >-"

// opensLikeYAML fits an expression that begins as a list or a mapping would, or goes on after a quoted string.
var opensLikeYAML = regexp.MustCompile(`^[\s-]*\w*[eE]xpression: +([\[{]|('([^']|'')*'|"([^"\\]|\\.)*")\s*[^\s#,}'])`)

// unquotedExpression returns the first such line from a line on, or 0. The parser blames the start of the enclosing block.
func unquotedExpression(content *fileText, from int) int {
	number := 0
	for line := range bytes.Lines(content.data) {
		if number++; content.fileLine(number) >= from && opensLikeYAML.Match(line) {
			return content.fileLine(number)
		}
	}
	return 0
}

// opensWithStar fits a value that YAML takes for an alias with no name.
var opensWithStar = regexp.MustCompile(`: +\*\W`)

// likelyCause names the slips that the parser's messages do not. It reports many of them a line or two late.
func likelyCause(content *fileText, line int) string {
	for at := max(line, 1); at >= max(line-2, 1); at-- {
		switch written := content.position(at, 0).Text; {
		case strings.HasPrefix(strings.TrimLeft(written, " "), "\t"):
			return "; indent with spaces, not tabs"
		case strings.Contains(written, ":\u00a0"), strings.HasPrefix(written, "\u00a0"):
			return fmt.Sprintf("; line %d has a no-break space, as text copied from a web page may", at)
		case strings.HasPrefix(written, "```"):
			return "; remove the Markdown fence"
		case strings.HasPrefix(written, "//"):
			return "; a comment starts with #, and JSON has none"
		case at == line && strings.Contains(written, ": !"):
			return "; " + negationHint
		case at == line && opensWithStar.MatchString(written):
			return "; put a value that begins with *, such as a schedule, in quotes"
		case at == line && strings.Contains(written, " ? "):
			return "; put an expression that holds `: ` in quotes"
		}
	}
	return ""
}

// isCutList recognises the start of kubectl's YAML, which has the kind and the metadata after the items.
func isCutList(d *Document) bool {
	return d.Has("apiVersion") && d.Has("items") && !d.Has("metadata") && !strings.HasSuffix(d.Kind(), "List")
}

func isList(d *Document) bool {
	return strings.HasSuffix(d.Kind(), "List") && d.Has("items") && !d.Has("metadata.name")
}

// itemHeader is the type of a typed list's items, which an API server leaves out of them. Its kind is empty for any other list.
type itemHeader struct{ apiVersion, kind string }

func itemHeaderOf(list *Document) itemHeader {
	return itemHeader{list.APIVersion(), strings.TrimSuffix(list.Kind(), "List")}
}

func (c *contents) addRoot(d *Document) error {
	if isCutList(d) {
		return diag.Errorf(d.Position(""), diag.Unreadable, "this list has no kind that ends in List; the file may be cut short")
	}
	c.add(d)
	return nil
}

func (c *contents) add(d *Document) {
	items, header := d, itemHeader{}
	if isList(d) {
		items, header = d.Sub("items"), itemHeaderOf(d)
		c.pages = append(c.pages, pageOf(d, len(items.node.Content)))
	}
	if items.node.Kind == yaml.SequenceNode {
		c.addItems(items, header)
	} else if !isNull(items.node) {
		c.documents = append(c.documents, d)
	}
}

func (c *contents) addItems(items *Document, header itemHeader) {
	for _, item := range items.Items("") {
		if header.kind != "" && item.node.Kind == yaml.MappingNode {
			item = item.withDefault("kind", header.kind).withDefault("apiVersion", header.apiVersion)
		}
		c.add(item)
	}
}
