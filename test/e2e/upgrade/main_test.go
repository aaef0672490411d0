// Package upgrade builds the last release, uses it, and upgrades to this tree. What was released is read
// from that release itself, so no list here can fall behind.
package upgrade

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	os.Exit(m.Run())
}

// fieldsOf lists the path and type of every value in a stream of JSON documents.
func fieldsOf(t *testing.T, text string) []string {
	t.Helper()
	fields := map[string]bool{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, below := range value {
				walk(path+"."+key, below)
			}
		case []any:
			for _, item := range value {
				walk(path+"[]", item)
			}
		case string:
			fields[path+": string"] = true
		case float64:
			fields[path+": number"] = true
		case bool:
			fields[path+": boolean"] = true
		}
	}
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		var document any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return slices.Sorted(maps.Keys(fields))
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		walk("", document)
	}
}

// expectKept fails if something that was released is gone, or if nothing was found to compare.
func expectKept(t *testing.T, what string, released, current []string) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(released).NotTo(BeEmpty(), "found no released %s", what)
	g.Expect(slices.DeleteFunc(slices.Clone(released), func(each string) bool { return slices.Contains(current, each) })).
		To(BeEmpty(), "released %s that are gone", what)
}
