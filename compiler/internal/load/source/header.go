package source

import "github.com/inflightops/inflightops/compiler/internal/report/diag"

// CheckHeader reports an apiVersion or a kind other than the one given.
func (d *Document) CheckHeader(apiVersion, kind string) diag.List {
	var found diag.List
	for _, header := range []struct{ field, want string }{{"apiVersion", apiVersion}, {"kind", kind}} {
		if got := d.String(header.field); got != header.want {
			found = append(found, diag.Errorf(d.Position(header.field), diag.InvalidValue, "%s must be %q, not %q", header.field, header.want, got))
		}
	}
	return found
}
