package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// writeGitHub prints workflow commands, which GitHub Actions shows as annotations on the lines at fault.
func (r *Report) writeGitHub(w io.Writer) error {
	message := strings.NewReplacer("%", "%25", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
	var out strings.Builder
	for _, d := range r.diagnostics() {
		command := string(d.Severity)
		if d.Severity == diag.Note {
			command = "notice"
		}
		fmt.Fprintf(&out, "::%s ", command)
		if d.File != "" {
			fmt.Fprintf(&out, "file=%s,", property.Replace(text.Printable(filepath.ToSlash(d.File))))
		}
		if d.Line > 0 {
			fmt.Fprintf(&out, "line=%d,col=%d,", d.Line, max(d.Column, 1))
		}
		fmt.Fprintf(&out, "title=%s::%s\n", d.Code, message.Replace(printableLines(d.Message)))
	}
	_, err := fmt.Fprintln(w, out.String()+r.summary())
	return err
}
