package source

import "github.com/inflightops/inflightops/compiler/internal/report/diag"

// Stray returns an error for the first document that has no kind, or nil.
// In ifoctl's own files, such a document is the rest of the one above it, and would otherwise be skipped silently.
func Stray(documents []*Document) error {
	for _, d := range documents {
		if d.Kind() == "" {
			return diag.Errorf(d.Position(""), diag.Unreadable, "this document has no kind; if it belongs to the one above, remove the --- between them")
		}
	}
	return nil
}
