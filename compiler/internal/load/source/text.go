package source

import (
	"bytes"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// fileText is a file's content as UTF-8 with LF line ends.
type fileText struct {
	name  string
	data  []byte
	lines func() []string
	// repeats maps a key that replaced an earlier one to that one's line.
	repeats map[*yaml.Node]int
	// tree is nil unless the file belongs to one.
	tree *Tree
	// dump is nil unless the data is an excerpt of one, made of the runs.
	dump *dump
	runs []run
	// depth is how deep in its document the data's outermost value lies.
	depth int
}

func decodeText(name string, data []byte) (*fileText, error) {
	if len(data) > maxFileSize {
		return nil, tooLarge(name)
	}
	data, err := normalize(data)
	if err != nil {
		return nil, diag.Errorf(diag.Position{File: name}, diag.Unreadable, "not valid UTF-16: %v", err)
	}
	if !isText(data) {
		return nil, notText(name, 0, data)
	}
	return newFileText(name, data), nil
}

func newFileText(name string, data []byte) *fileText {
	return &fileText{name: name, data: data, repeats: map[*yaml.Node]int{}, lines: sync.OnceValue(func() []string { return splitLines(string(data)) })}
}

// notText names the first line that is not text, in data that comes after some lines.
func notText(name string, linesBefore int, data []byte) error {
	line := linesBefore + 1
	for content := range bytes.Lines(data) {
		if !isText(content) {
			break
		}
		line++
	}
	return diag.Errorf(diag.Position{File: name, Line: line}, diag.Unreadable, "not UTF-8 text, nor UTF-16 with a byte order mark; save the file as UTF-8")
}

// isText reports whether data is UTF-8 with no NUL, which neither YAML nor JSON allows.
func isText(data []byte) bool { return utf8.Valid(data) && !bytes.Contains(data, []byte{0}) }

func tooLarge(name string) error {
	return diag.Errorf(diag.Position{File: name}, diag.Unreadable, "larger than the limit of %d MiB", maxFileSize>>20)
}

func normalize(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return normalizeLines(data), err
}

const byteOrderMark = "\uFEFF"

func normalizeLines(data []byte) []byte {
	// Files joined with cat keep their byte order marks, each at the start of a line.
	for _, change := range [][2]string{{"\r\n", "\n"}, {"\r", "\n"}, {"\n" + byteOrderMark, "\n"}} {
		if bytes.Contains(data, []byte(change[0])) {
			data = bytes.ReplaceAll(data, []byte(change[0]), []byte(change[1]))
		}
	}
	return data
}

// lineBreaks agree with the YAML parser, whose line numbers index the lines.
const lineBreaks = "\n\u0085\u2028\u2029"

func isLineBreak(r rune) bool {
	return r == '\n' || r >= utf8.RuneSelf && strings.ContainsRune(lineBreaks, r)
}

func splitLines(content string) []string {
	var lines []string
	start := 0
	for i, r := range content {
		if isLineBreak(r) {
			lines = append(lines, content[start:i])
			start = i + utf8.RuneLen(r)
		}
	}
	return append(lines, content[start:])
}

func (t *fileText) position(line, column int) diag.Position {
	position := diag.Position{File: t.name, Line: line, Column: column}
	if t.dump != nil {
		position.Text, position.Omitted = t.lineAt(line, column)
	} else if lines := t.lines(); 1 <= line && line <= len(lines) {
		position.Text = lines[line-1]
	}
	return position
}
