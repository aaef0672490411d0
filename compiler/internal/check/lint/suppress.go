package lint

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// SuppressibleCodes lists the findings that rest on a schema or on judgement.
// The others are what the API server or the operator would refuse, or what would defeat them.
func SuppressibleCodes() []string {
	return []string{
		string(diag.UnknownResource), string(diag.UnservedVersion), string(diag.UnknownOperation), string(diag.TrackingLabel),
		string(diag.AlteredLabel), string(diag.Untyped), string(diag.UnknownField), string(diag.WrongType), string(diag.EnumValue),
		string(diag.UnguardedRead), string(diag.ConstantRule), string(diag.EmptyAll), string(diag.CostLimit),
		string(diag.Unplaced), string(diag.Endless),
	}
}

// Suppressible reports whether findings of the code may be suppressed.
func Suppressible(code diag.Code) bool { return slices.Contains(SuppressibleCodes(), string(code)) }

const directiveName = "ifoctl:ignore"

// A directive is a YAML or CEL comment: its name, codes with commas between, then any reason.
var directivePattern = regexp.MustCompile(`(?:^|\s)(?:#|//)\s*(` + directiveName + `)\b[ \t]*([\w-]*(?:[ \t]*,[ \t]*[\w-]+)*)`)

// suppression silences one code on a range of lines.
type suppression struct {
	code        diag.Code
	first, last int
}

func suppress(found diag.List, documents []*source.Document) diag.List {
	byFile := map[string][]suppression{}
	for _, document := range documents {
		if _, done := byFile[document.File]; !done {
			suppressions, faults := readDirectives(document.File, document.FileLines())
			byFile[document.File], found = suppressions, append(found, faults...)
		}
	}
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(byFile[d.File], func(s suppression) bool { return s.code == d.Code && s.first <= d.Line && d.Line <= s.last })
	})
}

func readDirectives(file string, lines []string) (suppressions []suppression, faults diag.List) {
	for i, line := range lines {
		if !strings.Contains(line, directiveName) {
			continue
		}
		match := directivePattern.FindStringSubmatchIndex(line)
		if match == nil {
			continue
		}
		at := diag.Position{File: file, Line: i + 1, Column: utf8.RuneCountInString(line[:match[2]]) + 1, Text: line}
		last := reach(lines, i) + 1
		for code := range strings.SplitSeq(line[match[4]:match[5]], ",") {
			if code = strings.TrimSpace(code); Suppressible(diag.Code(code)) {
				suppressions = append(suppressions, suppression{diag.Code(code), at.Line, last})
			} else {
				faults = append(faults, diag.Warningf(at, diag.InvalidIgnore, "%q is not a code that can be ignored%s", code, text.DidYouMean(code, SuppressibleCodes())))
			}
		}
	}
	return suppressions, faults
}

// reach returns the index of the last line that a directive covers. At the end of a line, it covers that line.
// On its own line, it covers the next line and all that is nested below that. Above a document, it covers the whole document.
func reach(lines []string, directive int) int {
	subject := directive
	for subject < len(lines)-1 && (isBlank(lines[subject]) || isSeparator(lines[subject])) {
		subject++
	}
	if subject == directive {
		return directive
	}
	wholeDocument := startsDocument(lines, subject)
	last := subject
	for i := subject + 1; i < len(lines) && !isSeparator(lines[i]); i++ {
		if isBlank(lines[i]) {
			continue
		}
		if !wholeDocument && depth(lines[i]) <= depth(lines[subject]) {
			break
		}
		last = i
	}
	return last
}

func startsDocument(lines []string, at int) bool {
	for at--; at >= 0 && isBlank(lines[at]); at-- {
		continue
	}
	return at < 0 || isSeparator(lines[at])
}

func isSeparator(line string) bool { return strings.HasPrefix(line, "---") }

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//")
}

// depth ranks a list item deeper than its parent key, which may have the same indentation, and less deep than its own keys.
func depth(line string) int {
	content := strings.TrimLeft(line, " ")
	depth := 2 * (len(line) - len(content))
	if content == "-" || strings.HasPrefix(content, "- ") {
		depth++
	}
	return depth
}
