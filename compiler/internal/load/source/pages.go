package source

import (
	"slices"
	"strconv"

	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Page is a List as one response holds it: all of it, or a part.
type Page struct {
	list listID
	// remaining counts the items on later pages. It is 0 if the API server did not say.
	items, remaining int
	// continued is where the continue token stands, or nil on a last page.
	continued *diag.Position
}

// listID is what all pages of a list share.
type listID struct{ apiVersion, kind, resourceVersion string }

func pageOf(list *Document, items int) Page {
	page := Page{list: listID{list.APIVersion(), list.Kind(), list.String("metadata.resourceVersion")}, items: items}
	if list.String("metadata.continue") == "" {
		return page
	}
	at := list.Position("metadata.continue")
	at.Text = "" // A response is one long line.
	page.continued = &at
	if count := list.Sub("metadata.remainingItemCount"); count != nil {
		page.remaining, _ = strconv.Atoi(count.node.Value) // What is no number counts as not said.
	}
	return page
}

// MissingPages reports each page of a list whose next page is not among the others.
func MissingPages(pages []Page) diag.List {
	var missing diag.List
	for _, page := range pages {
		if page.continued != nil && !slices.ContainsFunc(pages, page.leadsTo) {
			missing = append(missing, diag.Errorf(*page.continued, diag.Unreadable, "this %s goes on in a page that is not among the files", page.list.kind))
		}
	}
	return missing
}

// leadsTo finds the next page by the item counts, since no page names the token that fetched it.
// Without counts, it accepts the last page.
func (p Page) leadsTo(other Page) bool {
	switch {
	case p.list != other.list:
		return false
	case p.remaining == 0:
		return other.continued == nil
	}
	return other.items > 0 && other.items+other.remaining == p.remaining
}
