package source

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/inflightops/inflightops/internal/parallel"
)

// sizes say how a file is taken apart, in bytes.
type sizes struct {
	// whole is the largest file that is read in one go.
	whole int64
	// piece is the least that is parsed alone, and batch how much is parsed at a time.
	piece, batch int64
	// context is how far the parser may read on after a piece that is at fault.
	context int64
}

// EachObject passes what PagedObjects would return to visit, in order, using memory proportional to the largest object.
// A document is valid only during its visit. After a call of reset, the objects visited so far do not count.
func (f File) EachObject(visit func(*Document), reset func()) ([]Page, error) {
	return f.eachObject(sizes{whole: 1 << 20, piece: 4 << 10, batch: 256 << 10, context: 2 << 20}, visit, reset)
}

func (f File) eachObject(limits sizes, visit func(*Document), reset func()) ([]Page, error) {
	if f.fault != nil {
		return nil, f.fault
	}
	input, err := f.open()
	if err != nil {
		return nil, unreadable(f.Name, err)
	}
	defer input.Close()
	start, err := io.ReadAll(io.LimitReader(input, limits.whole+1))
	if err != nil {
		return nil, unreadable(f.Name, err)
	}
	f.load = func() ([]byte, error) { return start, nil }
	if int64(len(start)) > limits.whole {
		d, err := openDump(f.Name, start, input)
		defer d.close()
		if err != nil {
			return nil, err
		}
		s := stream{dump: d, sizes: limits, objects: objectFilter{visit: visit}}
		if err = s.run(); err == nil {
			return s.objects.finish()
		}
		if reset(); !errors.Is(err, errTangled) {
			return nil, f.malformed(err, d.namesKind)
		}
		f.load = func() ([]byte, error) { return d.read(0, d.size) }
	}
	objects, pages, err := f.PagedObjects()
	for _, object := range objects {
		visit(object)
	}
	return pages, err
}

// errTangled says that a file cannot be taken apart, as when one item refers to an anchor in another.
var errTangled = errors.New("the file must be read whole")

// stream reads a dump piece by piece.
type stream struct {
	*dump
	sizes
	objects objectFilter
	pieces  []piece
	// isJSON says which parser is used. beginsAsJSON is also true of YAML that opens with a bracket.
	isJSON, beginsAsJSON bool

	aliasBytes int
	// The list at hand: the index of its page, and the number of items in its outer pieces.
	page, outerItems int
}

// fault is how far a piece got. Reading a whole file reports any syntax error before all others.
type fault int

const (
	sound fault = iota
	badContent
	badSyntax
)

// parsed is what a piece holds.
type parsed struct {
	contents
	fault             fault
	items, aliasBytes int
}

func (s *stream) run() error {
	if err := s.split(); err != nil {
		return err
	}
	worst, at := sound, 0
	var to int
	for from := 0; from < len(s.pieces) && worst != badSyntax; from = to {
		to = s.reach(from, s.batch)
		for i, p := range parallel.Map(s.pieces[from:to], s.parsePiece) {
			if p.fault > worst {
				worst, at = p.fault, from+i
			}
			if worst == sound && !s.add(s.pieces[from+i], p) {
				return errTangled
			}
		}
	}
	if worst != sound {
		return s.diagnose(at, worst)
	}
	return nil
}

func (s *stream) split() (err error) {
	reader := s.reader()
	first, _ := reader.ReadByte()
	for first == ' ' || first == '\t' || first == '\n' {
		first, _ = reader.ReadByte()
	}
	if s.beginsAsJSON = first == '{' || first == '['; s.beginsAsJSON {
		s.pieces, err = s.splitJSON(s.piece)
	}
	if s.isJSON = len(s.pieces) > 0; !s.isJSON && err == nil {
		s.pieces, err = s.splitYAML(s.piece)
	}
	if len(s.pieces) == 0 && err == nil {
		return errTangled
	}
	for _, p := range s.pieces {
		if l := p.list; l != nil && l.about == nil {
			l.about = sync.OnceValue(func() listInfo { return s.parseFrame(l) })
		}
	}
	return err
}

// reach returns the index after the pieces that start within a distance of one.
func (s *stream) reach(from int, distance int64) int {
	to := from + 1
	for to < len(s.pieces) && s.pieces[to].start-s.pieces[from].start < distance {
		to++
	}
	return to
}

// add passes a piece's objects on. It reports whether the pieces still add up to what the whole file would give.
func (s *stream) add(p piece, found parsed) bool {
	if s.aliasBytes += found.aliasBytes; s.aliasBytes > maxAliasBytes {
		return false
	}
	if l := p.list; l != nil && l.about().isList && l.about().fault == sound {
		if p.span == l.first {
			s.page, s.outerItems = len(s.objects.pages), found.items
			s.objects.pages = append(s.objects.pages, l.about().pages...)
		}
		if l.depth > 0 {
			s.objects.pages[s.page].items += found.items
		}
		if p.span == l.last && s.outerItems+found.items != l.about().items {
			return false
		}
	}
	s.objects.add(found.contents)
	return true
}

// listInfo is what the frame of a list says.
type listInfo struct {
	fault fault
	// isList is false for an object that merely has items.
	isList bool
	// pages has the list's page, with no items counted. A top-level array has none.
	pages      []Page
	itemHeader itemHeader
	// items counts those in the frame.
	items int
}

func (s *stream) parseFrame(l *list) listInfo {
	text, err := s.excerpt(l.frame()...)
	if err != nil {
		return listInfo{fault: badSyntax}
	}
	roots, _, fault := s.parseText(text)
	if fault != sound {
		return listInfo{fault: fault}
	}
	if len(roots) != 1 {
		return listInfo{}
	}
	frame := &Document{File: s.name, text: text, node: roots[0]}
	if isCutList(frame) {
		return listInfo{fault: badContent}
	}
	info, items := listInfo{}, frame
	if l.depth > 0 {
		if !isList(frame) {
			return listInfo{}
		}
		info, items = listInfo{pages: []Page{pageOf(frame, 0)}, itemHeader: itemHeaderOf(frame)}, frame.Sub("items")
	}
	info.isList = items.node.Kind == yaml.SequenceNode && (s.isJSON || items.node.Line == l.first.line)
	info.items = len(items.node.Content)
	return info
}

func (s *stream) parsePiece(p piece) parsed {
	l := p.list
	switch {
	case l == nil:
		return s.parseDocuments(p.span)
	case l.about().fault != sound:
		// An item may have a fault that comes before that of the frame.
		found := parsed{fault: s.parseItems(p).fault}
		if p.span == l.last {
			found.fault = max(found.fault, l.about().fault)
		}
		return found
	case l.about().isList:
		return s.parseItems(p)
	case p.span == l.first:
		return s.parseDocuments(l.span)
	}
	return parsed{}
}

func (s *stream) parseDocuments(at span) (found parsed) {
	text, err := s.excerpt(at)
	if err != nil {
		return parsed{fault: badSyntax}
	}
	var roots []*yaml.Node
	roots, found.aliasBytes, found.fault = s.parseText(text)
	for _, root := range roots {
		if found.addRoot(&Document{File: s.name, text: text, node: root}) != nil {
			return parsed{fault: badContent}
		}
	}
	return found
}

func (s *stream) parseItems(p piece) (found parsed) {
	text, err := s.excerpt(p.span)
	if err != nil {
		return parsed{fault: badSyntax}
	}
	text.depth = p.list.depth
	if s.isJSON {
		items := bytes.TrimSuffix(bytes.TrimRight(text.data, " \t\n"), []byte(","))
		text.data, text.runs[0].offset = slices.Concat([]byte("["), items, []byte("]")), 1
	}
	var roots []*yaml.Node
	if roots, found.aliasBytes, found.fault = s.parseText(text); found.fault != sound {
		return found
	}
	if len(roots) != 1 || roots[0].Kind != yaml.SequenceNode {
		return parsed{fault: badSyntax}
	}
	found.items = len(roots[0].Content)
	found.addItems(&Document{File: s.name, text: text, node: roots[0]}, p.list.about().itemHeader)
	return found
}

func (s *stream) parseText(text *fileText) (roots []*yaml.Node, aliasBytes int, _ fault) {
	parse := parseYAML
	if s.isJSON {
		parse = parseJSON
	}
	roots, err := parse(text)
	if err != nil {
		return nil, 0, badSyntax
	}
	expander := expander{text: text}
	for _, root := range roots {
		if _, err := expander.expand(root, text.depth); err != nil {
			return nil, 0, badContent
		}
	}
	return roots, expander.aliasBytes, sound
}

// diagnose returns the error that reading the whole file would give for a piece. A parser's message depends on
// what encloses the fault and what follows it, so it reads the piece among its neighbours and inside its list's frame.
func (s *stream) diagnose(at int, worst fault) error {
	if s.beginsAsJSON != s.isJSON {
		return errTangled
	}
	var spans []span
	for _, p := range s.pieces[max(at-1, 0):s.reach(min(at+1, len(s.pieces)-1), s.context)] {
		if spans = append(spans, p.span); p.list != nil {
			spans = append(spans, p.list.frame()...)
		}
	}
	text, err := s.excerpt(spans...)
	if err != nil {
		return err
	}
	if s.isJSON && worst == badSyntax {
		if _, err := parseYAML(text); err == nil {
			return errTangled
		}
	}
	if _, err = readText(text); err == nil || strings.Contains(err.Error(), "unknown anchor") {
		return errTangled
	}
	return err
}
