package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// excerptReach is how many characters are shown on either side of the caret.
const excerptReach = 100

func (r *Report) writeText(w io.Writer) error {
	var out strings.Builder
	for _, finding := range r.Findings.Sorted() {
		out.WriteString(describe(finding))
	}
	for _, c := range r.Cases {
		switch {
		case len(c.Failures) > 0:
			fmt.Fprintf(&out, "--- FAIL: %s: %s\n", text.Printable(c.owner()), text.Printable(c.Name))
		case r.Verbose:
			fmt.Fprintf(&out, "--- ok: %s: %s\n", text.Printable(c.owner()), text.Printable(c.Name))
		}
		for _, failure := range c.Failures {
			out.WriteString(describe(failure))
		}
	}
	_, err := fmt.Fprintln(w, out.String()+r.summary())
	return err
}

// WriteFindings prints findings as the text format does, without a summary.
func WriteFindings(w io.Writer, findings diag.List) error {
	for _, finding := range findings.Sorted() {
		if _, err := io.WriteString(w, describe(finding)); err != nil {
			return err
		}
	}
	return nil
}

// describe gives a finding's first line, its source line with a caret, and then the rest of its message.
func describe(d diag.Diagnostic) string {
	var out strings.Builder
	if d.File != "" {
		out.WriteString(text.Printable(d.String()) + ": ")
	}
	lines := strings.Split(strings.TrimRight(d.Message, "\n"), "\n")
	fmt.Fprintf(&out, "%s: %s [%s]\n", d.Severity, text.Printable(lines[0]), d.Code)
	number := fmt.Sprintf("%4d", d.Line)
	// The gutter also keeps a line from passing for a finding, or for a command to a CI runner.
	gutter := strings.Repeat(" ", len(number)) + " | "
	if d.Text != "" && d.Severity != diag.Note {
		before, after := excerpt(d.Position)
		fmt.Fprintf(&out, "%s | %s%s\n", number, before, after)
		if d.Column > 0 {
			fmt.Fprintf(&out, "%s%s^\n", gutter, strings.Repeat(" ", uniseg.StringWidth(before)))
		}
	}
	for _, line := range lines[1:] {
		out.WriteString(strings.TrimRight(gutter+text.Printable(line), " ") + "\n")
	}
	return out.String()
}

// excerpt splits the source line at the position. Minified JSON is all one line, so it is cut short.
func excerpt(at diag.Position) (before, after string) {
	line := []rune(strings.ReplaceAll(at.Text, "\t", " "))
	caret := min(max(at.Column-1-at.Omitted, 0), len(line))
	start, end := max(caret-excerptReach, 0), min(caret+excerptReach, len(line))
	before, after = text.Printable(string(line[start:caret])), text.Printable(string(line[caret:end]))
	if start > 0 {
		before = "..." + before
	}
	if end < len(line) {
		after += "..."
	}
	return before, after
}

// printableLines is Printable for text whose line breaks are to be kept.
func printableLines(content string) string {
	lines := strings.Split(content, "\n")
	for i, line := range lines {
		lines[i] = text.Printable(line)
	}
	return strings.Join(lines, "\n")
}
