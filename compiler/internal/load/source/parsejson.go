package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// jsonParser turns a stream of JSON values into the nodes that the YAML parser would give.
type jsonParser struct {
	text                 *fileText
	decoder              *json.Decoder
	offset, line, column int
	// runs are those of the text that are yet to come.
	runs []run
}

func parseJSON(content *fileText) ([]*yaml.Node, error) {
	p := jsonParser{text: content, decoder: json.NewDecoder(bytes.NewReader(content.data)), line: 1, column: 1, runs: content.runs}
	p.enterRun()
	p.decoder.UseNumber()
	var roots []*yaml.Node
	for p.skipToToken(); p.offset < len(content.data); p.skipToToken() {
		root, err := p.value(content.depth)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, nil
}

// skipToToken moves the position past what the decoder has consumed and the separators after it.
func (p *jsonParser) skipToToken() {
	data, consumed := p.text.data, int(p.decoder.InputOffset())
	for p.offset < len(data) && (p.offset < consumed || strings.IndexByte(" \t\n,:", data[p.offset]) >= 0) {
		r, size := utf8.DecodeRune(data[p.offset:])
		p.offset += size
		p.column++
		if isLineBreak(r) {
			p.line, p.column = p.line+1, 1
		}
		p.enterRun()
	}
}

// enterRun takes up the file's own position where an excerpt leaves something out.
func (p *jsonParser) enterRun() {
	if len(p.runs) > 0 && p.runs[0].offset == p.offset {
		p.line, p.column, p.runs = p.runs[0].line, p.runs[0].column, p.runs[1:]
	}
}

func (p *jsonParser) token() (json.Token, error) {
	p.skipToToken()
	token, err := p.decoder.Token()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, diag.Errorf(p.text.position(p.line, p.column), diag.Unreadable, "not valid JSON: %v", err)
	}
	return token, nil
}

func (p *jsonParser) value(depth int) (*yaml.Node, error) {
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line, Column: p.column}
	switch token := token.(type) {
	case string:
		node.Tag, node.Style, node.Value = tagString, yaml.DoubleQuotedStyle, token
	case json.Number:
		node.Value = token.String()
	case bool:
		node.Value = strconv.FormatBool(token)
	case json.Delim:
		node.Kind = yaml.SequenceNode
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		return node, p.children(node, depth+1)
	}
	return node, nil
}

func (p *jsonParser) children(node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return tooDeep(p.text, node)
	}
	for p.decoder.More() {
		child, err := p.value(depth)
		if err != nil {
			return err
		}
		node.Content = append(node.Content, child)
	}
	_, err := p.token()
	return err
}
