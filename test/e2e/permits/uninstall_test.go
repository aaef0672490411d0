package permits

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestTheDocumentedCommandClearsTheTaintsOfAManagerThatIsGone(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addBareNodes(2)
	manager := r.startManager(nil)
	r.await(r.ask("n2"), `^Granted/`)
	manager.Kill()
	r.Expect(r.tainted()).To(ConsistOf("n2"))

	page, err := os.ReadFile(controlplane.Path("docs/permits.md"))
	r.Expect(err).NotTo(HaveOccurred())
	script := regexp.MustCompile("(?s)## Turning permits off.*?```sh\n(.*?)```").FindSubmatch(page)
	r.Expect(script).NotTo(BeNil())
	for range 2 {
		r.Shell(t, string(script[1]))
		r.Expect(r.tainted()).To(BeEmpty())
	}
}
