package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
)

// piece is a span that should parse alone: whole documents, or whole items of a list.
type piece struct {
	span
	// list is nil for documents.
	list *list
}

// list is a document that is cut between its items.
type list struct {
	span
	// depth is 0 for a top-level array, and 1 for the items of a List.
	depth int
	// first and last are its outer pieces.
	first, last span
	// about parses the frame on first use.
	about func() listInfo
}

// frame returns the document less all its pieces but the outer ones.
func (l *list) frame() []span {
	return []span{{l.start, l.first.end, l.line, l.column}, {l.last.start, l.end, l.last.line, l.last.column}}
}

// splitter collects a dump's pieces. The boundaries come from a quick scan of the text that may be wrong; parsing confirms them.
type splitter struct {
	// least is the size from which a piece ends at the next chance.
	least  int64
	pieces []piece
	// The document at hand.
	document span
	depth    int
	items    []span
	inItems  bool
}

func (s *splitter) startDocument(at span) {
	s.endItems(at.start)
	s.document.end = at.start
	last := len(s.pieces) - 1
	switch {
	case len(s.items) > 2:
		l := &list{span: s.document, depth: s.depth, first: s.items[0], last: s.items[len(s.items)-1]}
		for _, items := range s.items {
			s.pieces = append(s.pieces, piece{items, l})
		}
	case last >= 0 && s.pieces[last].list == nil && s.pieces[last].end-s.pieces[last].start < s.least:
		s.pieces[last].end = at.start
	case s.document.start < at.start:
		s.pieces = append(s.pieces, piece{span: s.document})
	}
	s.document, s.items = at, nil
}

// startItems reports whether the array that begins here is the document's first, which is the only one to be cut.
func (s *splitter) startItems(depth int) bool {
	if s.inItems = s.items == nil; s.inItems {
		s.depth, s.items = depth, []span{}
	}
	return s.inItems
}

func (s *splitter) startItem(at span) {
	last := len(s.items) - 1
	if last >= 0 {
		s.items[last].end = at.start
	}
	if last < 0 || at.start-s.items[last].start >= s.least {
		s.items = append(s.items, at)
	}
}

func (s *splitter) endItems(offset int64) {
	if s.inItems && len(s.items) > 0 {
		s.items[len(s.items)-1].end = offset
	}
	s.inItems = false
}

var (
	documentMarker = regexp.MustCompile(`^---(\s|$)`)
	itemsKey       = regexp.MustCompile(`^items:(\s+#.*)?\s*$`)
)

// yamlSplitter finds the documents of YAML, and the items of a list in block style.
type yamlSplitter struct {
	splitter
	// next is the depth of the list that a dash would start now, or -1.
	next int
	// indent is that of the items' dashes.
	indent int
}

// splitYAML returns no pieces for text with a directive, which holds for more than its own lines.
func (d *dump) splitYAML(least int64) ([]piece, error) {
	at := span{line: 1, column: 1}
	s := yamlSplitter{splitter: splitter{least: least, document: at}}
	for reader := d.reader(); at.start < d.size; {
		line, err := reader.ReadSlice('\n')
		if bytes.HasPrefix(line, []byte("%")) {
			return nil, nil
		}
		s.line(line, at)
		if errors.Is(err, bufio.ErrBufferFull) {
			start := bytes.Clone(line)
			line, err = reader.ReadBytes('\n')
			line = append(start, line...)
		}
		if err != nil && (!errors.Is(err, io.EOF) || len(line) == 0) {
			return nil, unreadable(d.name, err)
		}
		at.start, at.line = at.start+int64(len(line)), at.line+countLineBreaks(line)
	}
	s.startDocument(at)
	return s.pieces, nil
}

func (s *yamlSplitter) line(line []byte, at span) {
	content := bytes.TrimLeft(line, " ")
	indent := len(line) - len(content)
	if trimmed := bytes.TrimLeft(content, " \t\n"); len(trimmed) == 0 || trimmed[0] == '#' || s.inItems && indent > s.indent {
		return
	}
	dash := content[0] == '-' && (len(content) == 1 || strings.IndexByte(" \t\n", content[1]) >= 0)
	next := s.next
	s.next = -1
	switch {
	case indent == 0 && documentMarker.Match(line):
		s.startDocument(at)
		s.next = 0
	case dash && s.inItems && indent == s.indent, dash && next >= 0 && s.startItems(next):
		s.indent = indent
		s.startItem(at)
	default:
		if s.endItems(at.start); indent == 0 && itemsKey.Match(line) {
			s.next = 1
		}
	}
}

// jsonSplitter finds the top-level values of JSON, and the items of a list.
type jsonSplitter struct {
	splitter
	nesting           int
	inString, escaped bool
	// recent is the start of the last string directly inside a top-level value.
	recent []byte
	// itemIsNext is true after an array's bracket or comma.
	itemIsNext bool
}

// splitJSON returns no pieces for text that is plainly not JSON. It may still be YAML.
func (d *dump) splitJSON(least int64) ([]piece, error) {
	at := span{line: 1, column: 1}
	s := jsonSplitter{splitter: splitter{least: least, document: at}}
	for reader := d.reader(); at.start < d.size; {
		r, size, err := reader.ReadRune()
		switch {
		case err != nil:
			return nil, unreadable(d.name, err)
		case s.inString:
			s.stringCharacter(r)
		case r != ' ' && r != '\n' && r != '\t' && !s.token(r, at):
			return nil, nil
		}
		at.start, at.column = at.start+int64(size), at.column+1
		if isLineBreak(r) {
			at.line, at.column = at.line+1, 1
		}
	}
	s.startDocument(at)
	return s.pieces, nil
}

func (s *jsonSplitter) stringCharacter(r rune) {
	s.inString, s.escaped = s.escaped || r != '"', !s.escaped && r == '\\'
	if s.inString && s.nesting == 1 && len(s.recent) <= len("items") {
		s.recent = append(s.recent, string(r)...)
	}
}

// token takes a character outside strings, and reports whether to go on.
func (s *jsonSplitter) token(r rune, at span) bool {
	if s.nesting == 0 {
		if r != '{' && r != '[' {
			return false
		}
		s.startDocument(at)
	}
	amongItems := s.inItems && s.nesting == s.depth+1
	if s.itemIsNext && r != ']' {
		s.startItem(at)
	}
	s.itemIsNext = amongItems && r == ','
	switch r {
	case '"':
		s.inString, s.recent = true, s.recent[:0]
	case '[':
		if !s.inItems && (s.nesting == 0 || s.nesting == 1 && string(s.recent) == "items") {
			s.itemIsNext = s.startItems(s.nesting)
		}
		s.nesting++
	case '{':
		s.nesting++
	case ']', '}':
		if s.nesting--; amongItems {
			s.endItems(at.start)
		}
	case '\'', '#', '&', '*':
		return false
	}
	return true
}
