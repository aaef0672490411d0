package subjects_test

import (
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/subjects"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// world is a watch on widgets, and the ledger that it reports to.
type world struct {
	*apitest.Server
	*WithT
	source  *feed.Source
	watch   *subjects.Watch
	adopted chan struct{}

	mutex sync.Mutex
	known map[types.UID]string
}

func (w *world) Adopted() <-chan struct{}             { return w.adopted }
func (w *world) Evaluated(string, time.Duration, int) {}

func (w *world) Observe(subject lifecycle.Subject, _ []*program.Result) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.known[subject.UID] = subject.Kind + "/" + subject.Name
}

func (w *world) Delete(uid types.UID, _ []*program.Result) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	delete(w.known, uid)
}

func (w *world) Subjects(schema.GroupKind, string) []types.UID {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Collect(maps.Keys(w.known))
}

func (w *world) names() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Collect(maps.Values(w.known))
}

func run(t *testing.T, body func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{Server: apitest.New(t), WithT: NewWithT(t), adopted: make(chan struct{}), known: map[types.UID]string{}}
		w.source = &feed.Source{Client: w.Client(), Timeout: time.Minute, MaxSilence: time.Minute}
		rules := program.NewCache().Compile(&v1alpha1.OperationRuleSet{ObjectMeta: metav1.ObjectMeta{Name: "rules"},
			Spec: v1alpha1.OperationRuleSetSpec{Rules: []v1alpha1.Rule{{Operation: "Busy", Expression: "object.busy"}}}})
		w.watch = subjects.Watcher{Source: w.source, Ledger: w, Meter: w, Log: logr.Discard(), OnChange: func() {}}.
			New(subjects.Target{Resource: schema.GroupVersionResource{Group: "test", Version: "v1", Resource: "widgets"}, Kind: "Widget"}, []*program.Program{rules})
		w.watch.Start()
		defer w.watch.Stop()
		body(w)
	})
}

func TestNoSubjectIsObservedBeforeAdoptionOrAfterStop(t *testing.T) {
	run(t, func(w *world) {
		w.Put("widgets", "{metadata: {name: a}, busy: true}")
		apitest.Pass(time.Minute)
		w.Expect(w.names()).To(BeEmpty())
		close(w.adopted)
		apitest.Pass(time.Second)
		w.watch.Stop()
		w.Put("widgets", "{metadata: {name: b}, busy: true}")
		apitest.Pass(time.Minute)
		w.Expect(w.names()).To(ConsistOf("Widget/a"))
	})
}

func TestFailuresAreKeptByNamespaceAndLastThroughAList(t *testing.T) {
	run(t, func(w *world) {
		close(w.adopted)
		for _, name := range []string{"fixed", "deleted", "broken"} {
			w.Put("widgets", "metadata: {namespace: "+name+", name: "+name+"}")
		}
		apitest.Pass(time.Second)
		w.Put("widgets", "{metadata: {namespace: fixed, name: fixed}, busy: false}")
		apitest.Pass(time.Second)

		w.SetFault(func(apitest.Request, func()) error { time.Sleep(5 * time.Second); return nil })
		w.source.Relist()
		apitest.Pass(time.Second)
		w.Server.Delete("widgets", "deleted", "deleted")
		w.Expect(w.watch.Failures("rules")).To(HaveLen(2))
		apitest.Pass(time.Minute)
		w.Expect(w.watch.Failures("rules")).To(And(HaveLen(1), HaveKeyWithValue("broken", ContainSubstring("Widget broken/broken"))))
		w.Expect(w.names()).To(ConsistOf("Widget/fixed", "Widget/broken"))
	})
}
