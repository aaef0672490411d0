package source

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// span is a stretch of a dump, and the line and column at which it starts.
type span struct {
	start, end   int64
	line, column int
}

// run is a span as part of a fileText, with the offset and the line that it has there.
type run struct {
	span
	offset, textLine int
}

// excerpt returns the spans as one text, whose positions are still those of the file.
func (d *dump) excerpt(spans ...span) (*fileText, error) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var runs []run
	for _, s := range spans {
		if last := len(runs) - 1; last >= 0 && s.start <= runs[last].end {
			runs[last].end = max(runs[last].end, s.end)
		} else {
			runs = append(runs, run{span: s})
		}
	}
	var data []byte
	for i := range runs {
		part, err := d.read(runs[i].start, runs[i].end)
		if err != nil {
			return nil, err
		}
		runs[i].offset, runs[i].textLine = len(data), 1+countLineBreaks(data)
		data = append(data, part...)
	}
	text := newFileText(d.name, data)
	text.dump, text.runs = d, runs
	return text, nil
}

func countLineBreaks(data []byte) int {
	count := 0
	for _, lineBreak := range lineBreaks {
		count += bytes.Count(data, []byte(string(lineBreak)))
	}
	return count
}

// fileLine turns a line of the text into that of the file.
func (t *fileText) fileLine(line int) int {
	for _, r := range slices.Backward(t.runs) {
		if r.textLine <= line {
			return r.line + line - r.textLine
		}
	}
	return line
}

// renumber gives parsed YAML the lines of the file.
func (t *fileText) renumber(node *yaml.Node) {
	node.Line = t.fileLine(node.Line)
	for _, child := range node.Content {
		t.renumber(child)
	}
}

// margin is how many bytes of a line are read on either side of a run. It is more than a report shows.
const margin = 512

// lineAt returns an excerpt's line around a position, and how many characters come before that. Minified JSON is all one line.
func (t *fileText) lineAt(line, column int) (text string, omitted int) {
	for _, r := range slices.Backward(t.runs) {
		if r.line > line || r.line == line && column > 0 && r.column > column {
			continue
		}
		// A message can do without its source line.
		before, _ := t.dump.read(r.start-margin, r.start)
		from, _ := t.dump.read(r.start, r.end+margin)
		lines := splitLines(strings.ToValidUTF8(string(from), ""))
		if line > r.line {
			if line-r.line < len(lines) {
				text = lines[line-r.line]
			}
			return text, 0
		}
		earlier := splitLines(strings.ToValidUTF8(string(before), ""))
		start := earlier[len(earlier)-1]
		return start + lines[0], r.column - 1 - utf8.RuneCountInString(start)
	}
	return "", 0
}
