// Package diag describes what is wrong with a user's file, and where.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Position is a place in a file. Line and Column count characters from 1, and are 0 when not known.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
	// Text is the source line, for showing under a message. Of a very long one, the first Omitted characters may be missing.
	Text    string `json:"-"`
	Omitted int    `json:"-"`
}

// String returns file:line:column, or as much of it as is known.
func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Severity says whether a diagnostic fails a command.
type Severity string

const (
	// Error always fails.
	Error Severity = "error"
	// Warning fails only with --strict.
	Warning Severity = "warning"
	// Note never fails.
	Note Severity = "note"
)

// Diagnostic is one finding.
type Diagnostic struct { //nolint:errname // Most are warnings and notes; only some travel as errors.
	Position
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Message  string   `json:"message"`
}

// Errorf returns a diagnostic of severity Error.
func Errorf(at Position, code Code, format string, args ...any) Diagnostic {
	return Diagnostic{at, Error, code, fmt.Sprintf(format, args...)}
}

// Warningf returns a diagnostic of severity Warning.
func Warningf(at Position, code Code, format string, args ...any) Diagnostic {
	return Diagnostic{at, Warning, code, fmt.Sprintf(format, args...)}
}

// Notef returns a diagnostic of severity Note.
func Notef(at Position, code Code, format string, args ...any) Diagnostic {
	return Diagnostic{at, Note, code, fmt.Sprintf(format, args...)}
}

// Error returns the position and the message, so that a diagnostic can travel as an error.
func (d Diagnostic) Error() string {
	if d.File == "" {
		return d.Message
	}
	return fmt.Sprintf("%s: %s", d.Position, d.Message)
}

// List is a collection of diagnostics.
type List []Diagnostic

// FromError returns the diagnostics that err carries. Any other error becomes one of code Unreadable.
func FromError(err error) List {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var list List
		for _, part := range joined.Unwrap() {
			list = append(list, FromError(part)...)
		}
		return list
	}
	if diagnostic, ok := errors.AsType[Diagnostic](err); ok {
		return List{diagnostic}
	}
	return List{Errorf(Position{}, Unreadable, "%v", err)}
}

// Err returns the diagnostics of severity Error as one error, or nil if there are none.
func (l List) Err() error {
	var errs []error
	for _, d := range l {
		if d.Severity == Error {
			errs = append(errs, d)
		}
	}
	return errors.Join(errs...)
}

// Count returns how many diagnostics have the severity.
func (l List) Count(severity Severity) int {
	count := 0
	for _, d := range l {
		if d.Severity == severity {
			count++
		}
	}
	return count
}

// Fails reports whether the list holds an error or, when strict, a warning.
func (l List) Fails(strict bool) bool {
	return l.Count(Error) > 0 || strict && l.Count(Warning) > 0
}

// Sorted returns the diagnostics in file order, without repeats.
func (l List) Sorted() List {
	return slices.Compact(slices.SortedFunc(slices.Values(l), func(a, b Diagnostic) int {
		return cmp.Or(
			strings.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Code, b.Code),
			strings.Compare(a.Message, b.Message),
		)
	}))
}
