package feed

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/watch"
)

func TestVersionsWithNoOrderAreComparedOneByOne(t *testing.T) {
	g := NewWithT(t)
	object := func(name, version string) string {
		return fmt.Sprintf(`{"metadata":{"name":%q,"resourceVersion":%q}}`, name, version)
	}
	var delivered inventory
	delivered.setListVersion("opaque")
	delivered.add(object("a", "x"))
	delivered.add(object("b", "x"))

	listed := &snapshot{}
	listed.setListVersion("also-opaque")
	listed.add(object("a", "y"))
	g.Expect(delivered.holds(listed)).To(BeFalse())
	delivered.apply(watch.Deleted, object("b", "z"))
	g.Expect(delivered.holds(listed)).To(BeFalse(), "the count alone agrees")
	delivered.apply(watch.Modified, object("a", "y"))
	g.Expect(delivered.holds(listed)).To(BeTrue())
}
