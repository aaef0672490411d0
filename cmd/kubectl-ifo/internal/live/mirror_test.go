package live

import (
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestAMirrorStaysCurrentOnOneListUntilTheStoreGoesBack(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Start(t)
	g.SetDefaultEventuallyTimeout(time.Minute)
	var lists atomic.Int32
	var restored atomic.Bool
	proxied := c.Through(t, func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery == "" {
				lists.Add(1)
			}
			if r.URL.Query().Has("fieldSelector") && restored.Swap(false) {
				fmt.Fprint(w, `{"metadata": {"resourceVersion": "1"}}`)
				return
			}
			apiServer.ServeHTTP(w, r)
		})
	})
	client, err := cluster.New(proxied.Config, "")
	g.Expect(err).NotTo(HaveOccurred())
	m := newMirror(client.Sources().Nodes)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() { m.run(t.Context()) })

	// currentNodes returns the copy once it claims to have every change up to now.
	currentNodes := func() (names []string) {
		now := time.Now()
		g.Eventually(func() time.Time { return m.take().asOf }).Should(BeTemporally(">", now))
		for _, node := range m.take().objects {
			names = append(names, node.Name)
		}
		return names
	}
	g.Expect(currentNodes()).To(BeEmpty())
	// The second write moves the store's version and not the watch, so that only a bookmark can catch up.
	c.ApplyYAML(t, "{apiVersion: v1, kind: Node, metadata: {name: n1}}")
	c.ApplyYAML(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}")
	g.Expect(currentNodes()).To(ConsistOf("n1"))
	if os.Getenv("IFO_TEST_OLD_ETCD") == "" {
		g.Expect(lists.Load()).To(BeEquivalentTo(1))
	}

	before := lists.Load()
	restored.Store(true)
	g.Eventually(func() freshness { return m.take().freshness }).Should(Satisfy(func(f freshness) bool {
		return f.fault != nil && f.fault.Message == errWentBack.Message
	}))
	g.Expect(currentNodes()).To(ConsistOf("n1"))
	g.Expect(lists.Load()).To(BeNumerically(">", before))
}
