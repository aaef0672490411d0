package ask

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

// testManyOperations covers the second read of a crowd, which takes only what has changed.
func testManyOperations(t *testing.T, o ifotest.Operator) {
	o.Prove(t)
	o.Create(t, gatetest.RuleSet("apps", ifotest.Named))
	crowd := make([]*v1alpha1.InFlightOperation, cluster.ManyOperations+1)
	for i := range crowd {
		crowd[i] = gatetest.Operation(fmt.Sprint("Deployment/old/crowd-", i), "RollingOut", `status: {nodes: [n2]}`)
		o.Create(t, crowd[i])
	}
	onN1 := gate.Question{Filter: gate.Filter{Nodes: list{"n1"}}}

	type fault = func(int, http.ResponseWriter, *http.Request) bool
	for name, c := range map[string]struct {
		metadata, watch fault
		wholeLists      int
	}{
		"all is well":             {wholeLists: 1},
		"the watch is behind":     {watch: hang, wholeLists: 2},
		"the watch ends at once":  {watch: reply(""), wholeLists: 2},
		"the metadata is no list": {metadata: reply("{}"), wholeLists: 2},
		"the metadata is only a page": {wholeLists: 2,
			metadata: reply(`{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadataList", "metadata": {"resourceVersion": "1", "continue": "x"}, "items": []}`)},
	} {
		t.Run("changes during the proof count when "+name, func(t *testing.T) {
			g := NewWithT(t)
			moving, ending := gatetest.Operation("Deployment/prod/moving", "RollingOut", `status: {nodes: [n2]}`), web(`status: {nodes: [n2]}`)
			o.Create(t, moving, ending)
			var wholeLists atomic.Int64
			change := sync.OnceFunc(func() {
				o.Patch(t, moving, `status: {nodes: [n1], progress: 1}`)
				o.Patch(t, moving, `status: {progress: 2}`)
				o.Patch(t, ending, `status: {phase: Completed}`)
				o.Create(t, gatetest.Operation("Deployment/prod/new", "RollingOut", `status: {clusterWide: true}`))
			})
			through := o.Through(t, func(apiServer http.Handler) http.Handler {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					var handle fault
					switch {
					case strings.HasSuffix(r.URL.Path, "/leases"):
						change()
					case !strings.HasSuffix(r.URL.Path, "/inflightoperations"):
					case r.URL.Query().Has("watch"):
						handle = c.watch
					case strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadata"):
						handle = c.metadata
					default:
						wholeLists.Add(1)
					}
					if handle == nil || !handle(1, w, r) {
						apiServer.ServeHTTP(w, r)
					}
				})
			})
			report := gateOn(t, through, onN1, patient).Check(t.Context())
			g.Expect(answer(report)).To(Equal("Busy"))
			g.Expect(report.Blockers).To(HaveExactElements(HaveField("Status.Progress", HaveValue(BeEquivalentTo(2))), HaveField("Spec.Subject.Name", "new")))
			g.Expect(report.NotCounted.OtherNodes).To(Equal(len(crowd)))
			g.Expect(wholeLists.Load()).To(BeEquivalentTo(c.wholeLists))
		})
	}

	t.Run("the proof is asked for once the first list is fixed, and before all of it has come", func(t *testing.T) {
		var fixed, early atomic.Bool
		asked := make(chan struct{})
		noteAsked := sync.OnceFunc(func() { close(asked) })
		through := o.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "/leases") {
					early.CompareAndSwap(false, !fixed.Load())
					noteAsked()
				}
				if !strings.HasSuffix(r.URL.Path, "/inflightoperations") || fixed.Load() {
					apiServer.ServeHTTP(w, r)
					return
				}
				_ = http.NewResponseController(w).Flush() // Headers alone show nothing.
				whole := httptest.NewRecorder()
				r.Header.Del("Accept-Encoding")
				apiServer.ServeHTTP(whole, r)
				fixed.Store(true)
				_, _ = w.Write(whole.Body.Next(100))
				_ = http.NewResponseController(w).Flush()
				select {
				case <-asked:
					_, _ = whole.Body.WriteTo(w)
				case <-r.Context().Done():
				}
			})
		})
		g := NewWithT(t)
		g.Expect(answer(gateOn(t, through, onN1, patient).Check(t.Context()))).To(Equal("Clear"))
		g.Expect(early.Load()).To(BeFalse())
	})
}
