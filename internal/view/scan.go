package view

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"strings"
	"text/tabwriter"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/text"
)

// scanMessageLength is how many characters of a message a scan's table shows unless it is wide.
const scanMessageLength = 80

// Scanned is an operation that was found by evaluating a subject directly.
type Scanned struct {
	*v1alpha1.InFlightOperation
	// File holds the subject, and is empty if it came from a cluster.
	File string
}

// WriteScan writes the table of `ifoctl scan`, or nothing if there are no operations. It has no ages, which a file cannot show.
func WriteScan(w io.Writer, operations iter.Seq[Scanned], wide bool) error {
	var rows strings.Builder
	rows.WriteString("KIND\tNAMESPACE\tSUBJECT\tOPERATION\tCLASS\tPROGRESS\t")
	if wide {
		rows.WriteString("NODES\tRULESET\tFILE\t")
	}
	rows.WriteString("MESSAGE\n")
	headings := rows.Len()
	for op := range operations {
		cells := op.cells(wide)
		for i, cell := range cells {
			cells[i] = cmp.Or(text.Printable(cell), "-")
		}
		rows.WriteString(strings.Join(cells, "\t") + "\n")
	}
	if rows.Len() == headings {
		return nil
	}
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := io.WriteString(table, rows.String()); err != nil {
		return err
	}
	return table.Flush()
}

func (s Scanned) cells(wide bool) []string {
	progress := ""
	if s.Status.Progress != nil {
		progress = fmt.Sprintf("%d%%", *s.Status.Progress)
	}
	subject := &s.Spec.Subject
	cells := []string{subject.Kind, subject.Namespace, subject.Name, s.Spec.Operation, string(s.EffectiveClass()), progress}
	message := []rune(strings.Join(strings.Fields(Message(s.InFlightOperation)), " "))
	if wide {
		cells = append(cells, nodeNames(s.InFlightOperation), strings.Join(s.Status.DetectedBy, ","), s.File)
	} else if len(message) > scanMessageLength {
		message = append(message[:scanMessageLength-3], []rune("...")...)
	}
	return append(cells, string(message))
}
