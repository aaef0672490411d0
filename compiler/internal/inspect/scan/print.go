package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"

	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/internal/view"
)

// Formats returns the formats that Write takes, the default first.
func Formats() []string { return []string{"table", "wide", "json", "yaml"} }

// Write prints the operations. It makes one manifest at a time, since all together take several times the memory of the result.
func (r *Result) Write(w io.Writer, format string) error {
	out := bufio.NewWriter(w)
	var err error
	switch format {
	case "json":
		err = r.writeJSON(out)
	case "yaml":
		err = r.writeYAML(out)
	default:
		err = view.WriteScan(out, r.scanned, format == "wide")
	}
	return cmp.Or(err, out.Flush())
}

func (r *Result) writeJSON(out *bufio.Writer) error {
	const indent = "    "
	fmt.Fprint(out, "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [")
	separator, end := "\n", ""
	for operation := range r.scanned {
		item, err := report.MarshalJSON(operation.InFlightOperation, indent)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s%s%s", separator, indent, bytes.TrimSpace(item))
		separator, end = ",\n", "\n  "
	}
	fmt.Fprint(out, end, "]\n}\n")
	return nil
}

func (r *Result) writeYAML(out *bufio.Writer) error {
	fmt.Fprint(out, "apiVersion: v1\nitems:")
	if len(r.Operations) == 0 {
		fmt.Fprint(out, " []")
	}
	fmt.Fprintln(out)
	for operation := range r.scanned {
		item, err := report.MarshalJSON([]*v1alpha1.InFlightOperation{operation.InFlightOperation}, "")
		if err == nil {
			item, err = yaml.JSONToYAML(item)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%s", item)
	}
	fmt.Fprintln(out, "kind: List")
	return nil
}

// Summary says how much was looked at, so that finding nothing is not mistaken for having seen nothing.
func (r *Result) Summary() string {
	summary := text.Count(len(r.Operations), "operation") + " in " + text.Count(r.Objects, "object")
	if untargeted := len(r.skipped[errUntargeted]); untargeted > 0 {
		summary += "; no ruleset targets " + text.Count(untargeted, "other object")
	}
	if forbidden := len(r.skipped[errForbidden]); forbidden > 0 {
		summary += "; not allowed to list " + text.Count(forbidden, "resource")
	}
	if r.Findings.Count(diag.Error) > 0 {
		summary += "; there may be more, see the errors above"
	}
	return summary
}
