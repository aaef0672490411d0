package feed

import (
	"maps"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"
)

// inventory sums up a collection at one resource version, so that what a feed has delivered can be compared with a list.
type inventory struct {
	version string
	count   int
	// versions holds each object's version, but only where versions cannot be ordered, as some aggregated APIs' cannot.
	versions map[string]string
}

// setListVersion must come before add.
func (i *inventory) setListVersion(version string) {
	if i.version = version; i.versions == nil && !ordered(version) {
		i.versions = map[string]string{}
	}
}

func (i *inventory) add(object string) {
	if i.count++; i.versions != nil {
		i.versions[keyOf(object)] = versionOf(object)
	}
}

func (i *inventory) apply(event watch.EventType, object string) {
	i.version = versionOf(object)
	switch event {
	case watch.Added:
		i.count++
	case watch.Deleted:
		i.count--
	}
	switch {
	case i.versions == nil:
	case event == watch.Deleted:
		delete(i.versions, keyOf(object))
	case event != watch.Bookmark:
		i.versions[keyOf(object)] = i.version
	}
}

// snapshot is a consistent list of a collection's metadata.
type snapshot struct {
	inventory
	// newest is the highest version of any object in it.
	newest string
}

// holds reports whether the objects are those of the snapshot. Events come in order, so once the newest
// object has been delivered, only deletions can be outstanding, and each of those shows in the count.
func (i *inventory) holds(listed *snapshot) bool {
	if i.versions != nil || listed.versions != nil {
		return i.versions != nil && listed.versions != nil && maps.Equal(i.versions, listed.versions)
	}
	return i.count == listed.count && (listed.count == 0 || atLeast(i.version, listed.newest))
}

func versionOf(object string) string {
	return strings.Clone(gjson.Get(object, "metadata.resourceVersion").Str)
}

func keyOf(object string) string {
	metadata := gjson.Get(object, "metadata")
	return metadata.Get("namespace").Str + "/" + metadata.Get("name").Str
}

// ordered reports whether a resource version can be compared with others of its resource.
func ordered(version string) bool {
	return atLeast(version, version)
}

// atLeast says no if the versions cannot be compared.
func atLeast(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order >= 0
}

// NewerVersion reports whether resource version a is later than b. It says yes if they cannot be compared.
func NewerVersion(a, b string) bool {
	return !atLeast(b, a)
}
