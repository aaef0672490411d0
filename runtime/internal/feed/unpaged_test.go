package feed

import (
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"
)

const (
	plainItem = `{"metadata": {"name": "a", "resourceVersion": "3"}}`
	// trickyItem has text that looks like the end of a list, and what a strict JSON reader refuses.
	trickyItem = `{"items": [], "text": "]}\"]} ` + "\xff" + `", "text": "\ud800"}`
	twoItems   = `"items": [` + plainItem + ",\n" + trickyItem + `]`
)

// Built-in kinds have their metadata first, and custom resources last.
var wholeLists = []string{
	`{"kind": "JobList", "metadata": {"resourceVersion": "7"}, ` + twoItems + `}`,
	`{"apiVersion": "test/v1", ` + twoItems + `, "kind": "WidgetList", "metadata": {"continue": "", "resourceVersion": "7"}}`,
}

func split(reply string) (items []string, version string, err error) {
	version, err = splitList(iotest.OneByteReader(strings.NewReader(reply)), func(object string) error {
		items = append(items, object)
		return nil
	})
	return items, version, err
}

func TestAListIsSplitIntoItsItems(t *testing.T) {
	g := NewWithT(t)
	for _, reply := range wholeLists {
		items, version, err := split(reply)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(items).To(Equal([]string{plainItem, trickyItem}))
		g.Expect(version).To(Equal("7"))
	}
}

func TestOnlyAWholeListHasAVersion(t *testing.T) {
	const status = `{"kind": "Status", "metadata": {}, "code": 504}`
	replies := []string{
		`[]`,
		`{"items": []}`,
		`{"metadata": {"resourceVersion": "7"}}`,
		`{"metadata": {"resourceVersion": "7"}, "items": {}}`,
		`{"metadata": {"resourceVersion": "7", "continue": "more"}, "items": []}`,
	}
	for _, whole := range wholeLists {
		for length := range len(whole) {
			replies = append(replies, whole[:length], whole[:length]+status)
		}
	}
	for _, reply := range replies {
		_, version, err := split(reply)
		NewWithT(t).Expect(err).To(HaveOccurred(), "%s has the version %q", reply, version)
	}
}

func TestSplittingStopsAtTheFirstItemThatIsRefused(t *testing.T) {
	refusal, visits := errors.New("stop"), 0
	_, err := splitList(strings.NewReader(wholeLists[0]), func(string) error { visits++; return refusal })
	NewWithT(t).Expect(err).To(MatchError(refusal))
	NewWithT(t).Expect(visits).To(Equal(1))
}
