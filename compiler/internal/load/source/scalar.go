package source

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// PositionIn returns where a character of the string at field stands in the file, whatever its
// quoting, folding or indentation. The offset counts characters of the value from 0.
func (d *Document) PositionIn(field string, offset int) diag.Position {
	_, node, found := d.find(field)
	if !found || node.Tag != tagString {
		return d.Position(field)
	}
	// Every style changes only white space and escapes, so the n-th visible character
	// of the value is the n-th visible one of its source.
	before, total := 0, 0
	for i, r := range []rune(node.Value) {
		if !unicode.IsSpace(r) {
			total++
			if i < offset {
				before++
			}
		}
	}
	c := cursor{lines: d.text.lines(), line: node.Line - 1}
	c.nextLine()
	c.column = node.Column - 1
	c.enter(node.Style)
	for seen := 0; seen < total && !c.done; {
		line, column := c.line, c.column
		if unicode.IsSpace(c.decode(node.Style)) {
			continue
		}
		if seen == before {
			return d.text.position(line, column+1)
		}
		if seen++; seen == total {
			return d.text.position(c.line, c.column+1)
		}
	}
	return d.positionOf(node)
}

// cursor reads a file's characters. Its line counts from 1 and its column from 0.
type cursor struct {
	lines        []string
	current      []rune
	line, column int
	done         bool
}

func (c *cursor) nextLine() {
	if c.done = c.line >= len(c.lines); !c.done {
		c.current, c.column = []rune(c.lines[c.line]), 0
		c.line++
	}
}

func (c *cursor) peek() rune {
	if c.column >= len(c.current) {
		return '\n'
	}
	return c.current[c.column]
}

func (c *cursor) take() rune {
	r := c.peek()
	if c.column++; r == '\n' {
		c.nextLine()
	}
	return r
}

// enter moves past a scalar's anchor, tag and opening quote or block header.
func (c *cursor) enter(style yaml.Style) {
	for !c.done && (strings.ContainsRune("&!#", c.peek()) || unicode.IsSpace(c.peek())) {
		switch r := c.take(); {
		case r == '#':
			c.nextLine()
		case !unicode.IsSpace(r):
			for !unicode.IsSpace(c.peek()) {
				c.take()
			}
		}
	}
	switch {
	case style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		c.nextLine()
	case style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		c.take()
	}
}

// decode reads one character of a scalar. Of an escape it tells only whether it is white space.
func (c *cursor) decode(style yaml.Style) rune {
	r := c.take()
	switch {
	case r == '\'' && style&yaml.SingleQuotedStyle != 0:
		return c.take()
	case r != '\\' || style&yaml.DoubleQuotedStyle == 0:
		return r
	}
	switch r = c.take(); r {
	case 'n', 't', 'r', 'v', 'f', 'N', 'L', 'P', '_':
		return ' '
	case 'x':
		return c.hex(2)
	case 'U':
		return c.hex(8)
	case 'u':
		if r = c.hex(4); utf16.IsSurrogate(r) && strings.HasPrefix(string(c.current[c.column:]), `\u`) {
			c.column += len(`\u`)
			c.hex(4)
		}
	}
	return r
}

func (c *cursor) hex(digits int) rune {
	start := min(c.column, len(c.current))
	c.column = min(start+digits, len(c.current))
	value, _ := strconv.ParseInt(string(c.current[start:c.column]), 16, 32) // The parser has accepted the digits.
	return rune(value)
}
