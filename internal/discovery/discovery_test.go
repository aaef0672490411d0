package discovery_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/internal/discovery"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/test/controlplane"
)

const patience = time.Minute

const unreachableAPI = `
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.down.example}
spec: {group: down.example, version: v1, groupPriorityMinimum: 100, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: default, name: missing}}
`

func TestCache(t *testing.T) {
	cluster := controlplane.Start(t)
	var requests atomic.Int64
	var standIn atomic.Pointer[http.HandlerFunc]
	proxied := cluster.Through(t, func(server http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			requests.Add(1)
			if answer := standIn.Load(); answer != nil {
				(*answer)(w, request)
				return
			}
			server.ServeHTTP(w, request)
		})
	})
	answerWith := func(t *testing.T, answer http.HandlerFunc) {
		standIn.Store(&answer)
		t.Cleanup(func() { standIn.Store(nil) })
	}
	newCache := func(g Gomega, maxAge time.Duration) *discovery.Cache {
		client, err := rest.HTTPClientFor(proxied.Config)
		g.Expect(err).NotTo(HaveOccurred())
		cache, err := discovery.NewCache(proxied.Config, client, maxAge)
		g.Expect(err).NotTo(HaveOccurred())
		return cache
	}
	read := func(g Gomega, cache *discovery.Cache) (kinds.Catalog, bool) {
		catalog, changed, err := cache.Read(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		return catalog, changed
	}

	t.Run("describes each resource", func(t *testing.T) {
		g := NewWithT(t)
		catalog, changed := read(g, newCache(g, time.Hour))
		g.Expect(changed).To(BeTrue())
		deployments, _ := catalog.Get(schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"})
		g.Expect(deployments).To(And(
			HaveField("Kind", "Deployment"), HaveField("Singular", "deployment"), HaveField("Namespaced", true), HaveField("ShortNames", ConsistOf("deploy")),
			HaveField("Verbs", ContainElements("list", "watch")), HaveField("Subresources", ConsistOf("scale", "status"))))
		g.Expect(catalog.Versions(schema.GroupResource{Group: "autoscaling", Resource: "horizontalpodautoscalers"})).
			To(HaveExactElements(HaveField("Version", "v2"), HaveField("Version", "v1")))
	})

	t.Run("asks once while nothing changes, and in full when the catalog is old", func(t *testing.T) {
		for maxAge, want := range map[time.Duration]int64{time.Hour: 1, 0: 2} {
			cache := newCache(NewWithT(t), maxAge)
			NewWithT(t).Eventually(func(g Gomega) {
				requests.Store(0)
				catalog, changed := read(g, cache)
				g.Expect(changed).To(BeFalse())
				g.Expect(requests.Load()).To(Equal(want))
				g.Expect(catalog.Group("apps")).NotTo(BeEmpty())
			}, patience).Should(Succeed())
		}
	})

	t.Run("notices a group that does not answer", func(t *testing.T) {
		g := NewWithT(t)
		cache := newCache(g, time.Hour)
		before, _ := read(g, cache)
		g.Expect(before.Unavailable("down.example")).To(BeFalse())
		cluster.ApplyYAML(t, unreachableAPI)
		g.Eventually(func(g Gomega) {
			catalog, changed := read(g, cache)
			version, err := catalog.Failure("down.example")
			g.Expect(err).To(HaveOccurred())
			g.Expect([]any{version, changed, catalog.Unavailable("apps")}).To(Equal([]any{"v1", true, false}))
		}, patience, 100*time.Millisecond).Should(Succeed())
	})

	t.Run("returns a 429 at once, with its Retry-After", func(t *testing.T) {
		g := NewWithT(t)
		cold, warm := newCache(g, time.Hour), newCache(g, time.Hour)
		read(g, warm)
		answerWith(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "600")
			http.Error(w, "too many requests", http.StatusTooManyRequests)
		})
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		for _, cache := range []*discovery.Cache{cold, warm} {
			_, _, err := cache.Read(ctx)
			seconds, _ := apierrors.SuggestsClientDelay(err)
			g.Expect(seconds).To(Equal(600), "%v", err)
		}
	})

	t.Run("refuses an answer with no groups", func(t *testing.T) {
		g := NewWithT(t)
		answerWith(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
		_, _, err := newCache(g, time.Hour).Read(t.Context())
		g.Expect(err).To(MatchError(ContainSubstring("lacks the API groups")))
	})
}
