package ask

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/test/controlplane"
)

// late answers a watch as a server whose cache is behind does: with no events, and a clean end on time.
func late(w http.ResponseWriter, r *http.Request) bool {
	_ = http.NewResponseController(w).Flush()
	span, _ := time.ParseDuration(r.URL.Query().Get("timeoutSeconds") + "s")
	wake.Sleep(r.Context(), span)
	return true
}

func brief(t *testing.T, o ifotest.Operator, patches ...string) func() {
	return func() {
		op := web(patches...)
		o.Create(t, op)
		o.Delete(t, op)
	}
}

// testWholeHistory needs an operator that makes rounds, and holds with or without bookmarks.
func testWholeHistory(t *testing.T, o ifotest.Operator, rules *v1alpha1.OperationRuleSet) {
	t.Run("a quiet cluster needs one period", func(t *testing.T) {
		s := &script{}
		expectClear(t, gateOn(t, o.Cluster, gate.Question{}, patient), s, 1)
		NewWithT(t).Expect(s.quietPeriods).To(HaveLen(1))
	})
	t.Run("an operation that a hung watch missed breaks it", func(t *testing.T) {
		c := intercept(t, o, "watch inflightoperations", func(n int, w http.ResponseWriter, r *http.Request) bool { return n == 1 && hang(n, w, r) })
		expectClear(t, gateOn(t, c, gate.Question{}, patient), on("Clear", brief(t, o)), 2)
	})
	t.Run("so does a blind ruleset that a hung watch missed", func(t *testing.T) {
		c := intercept(t, o, "watch operationrulesets", func(n int, w http.ResponseWriter, r *http.Request) bool { return n == 1 && hang(n, w, r) })
		expectClear(t, gateOn(t, c, gate.Question{}, patient), on("Clear", func() {
			o.Patch(t, rules, `status: {watchActive: false}`)
			o.Patch(t, rules, `status: {watchActive: true}`)
		}), 2)
	})
	t.Run("watches that stay behind the list are a doubt", func(t *testing.T) {
		expectDoubtWhileLate(t, o, func() { o.Create(t, web(`status: {class: Waiting}`)) })
	})
}

// expectDoubtWhileLate has the watches on operations deliver nothing of change, until the wait has said that it cannot tell.
func expectDoubtWhileLate(t *testing.T, o ifotest.Operator, change func()) {
	t.Helper()
	var caughtUp atomic.Bool
	c := intercept(t, o, "watch inflightoperations", func(_ int, w http.ResponseWriter, r *http.Request) bool { return !caughtUp.Load() && late(w, r) })
	s := on("Clear", change)
	s.steps["NotProven"] = func() { caughtUp.Store(true) }
	expectClear(t, gateOn(t, c, gate.Question{}, patient), s, 2)
	NewWithT(t).Expect(s.told).To(ContainElement("NotProven"))
}

func TestWaitOnAServerThatSendsNoBookmarks(t *testing.T) {
	t.Parallel()
	o, rules := ifotest.Install(t, controlplane.StartOnOldEtcd(t)), gatetest.RuleSet("apps", ifotest.Named)
	o.Create(t, rules)
	o.Prove(t)
	testWholeHistory(t, o, rules)
}
