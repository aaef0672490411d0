package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/text"
)

// skipError is why something was not read. It is no fault, so it does not change scan's exit code.
type skipError struct {
	// noun is what is counted, and why is worded to follow it.
	noun, why string
}

func (s skipError) Error() string { return s.noun + " " + s.why }

var (
	errAbsent        = skipError{"resource", "that the cluster does not serve"}
	errClusterScoped = skipError{"cluster-scoped resource", "outside the namespace"}
	errForbidden     = skipError{"resource", "that you may not list"}
	errUntargeted    = skipError{"kind", "that no ruleset targets"}
	errExcluded      = skipError{"file", "that --exclude names"}
)

func (r *Result) skip(reason skipError, names ...string) {
	if r.skipped == nil {
		r.skipped = map[skipError][]string{}
	}
	r.skipped[reason] = append(r.skipped[reason], names...)
}

// SkipNotes says what was skipped: counted in one line or, if verbose, by name.
func (r *Result) SkipNotes(verbose bool) diag.List {
	var counts []string
	var named diag.List
	for _, reason := range []skipError{errForbidden, errAbsent, errClusterScoped, errUntargeted, errExcluded} {
		names := slices.Compact(slices.Sorted(slices.Values(r.skipped[reason])))
		if len(names) == 0 {
			continue
		}
		count := fmt.Sprintf("%s %s", text.Count(len(names), reason.noun), reason.why)
		counts, named = append(counts, count), append(named, diag.Notef(diag.Position{}, diag.Skipped, "skipped %s: %s", count, strings.Join(names, ", ")))
	}
	if verbose || len(counts) == 0 {
		return named
	}
	return diag.List{diag.Notef(diag.Position{}, diag.Skipped, "skipped %s; -v names them", strings.Join(counts, ", "))}
}
