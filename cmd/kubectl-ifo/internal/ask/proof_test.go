package ask

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/test/controlplane"
)

func rounds(holder string, begun, ended int64) v1alpha1.Rounds {
	return v1alpha1.Rounds{Holder: holder, Begun: begun, Ended: ended, Interval: time.Second}
}

// testRounds plays one write after another to a check that has read begun=5, ended=3.
// A check that accepts none of them gives up after three times its patience.
func testRounds(t *testing.T, o ifotest.Operator) {
	o.Create(t, gatetest.RuleSet("apps", ifotest.Named))
	type writes = []v1alpha1.Rounds
	for name, c := range map[string]struct {
		writes writes
		want   string
	}{
		"a later round ends":                {writes{rounds("first", 6, 3), rounds("first", 7, 6)}, "Clear"},
		"only earlier rounds end":           {writes{rounds("first", 5, 4), rounds("first", 6, 5)}, "NotProven"},
		"another process has higher ones":   {writes{rounds("second", 9, 8), rounds("second", 9, 9)}, "NotProven"},
		"another process ends a later one":  {writes{rounds("second", 1, 0), rounds("second", 2, 2)}, "Clear"},
		"the numbers go down, and up again": {writes{rounds("first", 2, 2), rounds("first", 3, 3)}, "Clear"},
		"processes come and go":             {writes{rounds("a", 1, 0), rounds("b", 1, 0), rounds("c", 1, 0), rounds("c", 2, 2)}, "NotProven"},
	} {
		t.Run(name, func(t *testing.T) {
			o.OfferRounds(t, rounds("first", 5, 3))
			ifotest.Repeat(t, func() { o.Renew(t, ifotest.Namespace) })
			through := before(t, o, 1, "watch leases", func() {
				for _, write := range c.writes {
					o.SetRounds(t, write)
				}
			})
			NewWithT(t).Expect(check(t, through, map[bool]time.Duration{true: patient, false: impatient}[c.want == "Clear"])).To(Equal(c.want))
		})
	}

	t.Run("a check asks for one round, and says so", func(t *testing.T) {
		o.Prove(t)
		var requests atomic.Int64
		c := intercept(t, o, "list "+v1alpha1.ProofRequestLease, func(int, http.ResponseWriter, *http.Request) bool { return requests.Add(1) < 0 })
		g, report := NewWithT(t), gateOn(t, c, gate.Question{}, patient).Check(t.Context())
		g.Expect(answer(report)).To(Equal("Clear"))
		g.Expect(report.Proof.Time).To(BeTemporally("~", time.Now(), time.Minute))
		g.Expect(report.Proof).To(Equal(gate.Proof{Method: gate.Round, Time: report.Proof.Time, Lease: "ifo-system/ifo-heartbeat"}))
		g.Expect(requests.Load()).To(BeEquivalentTo(1))
	})
	t.Run("one who may not ask waits for the periodic round, however long the interval", func(t *testing.T) {
		periodic := v1alpha1.Rounds{Holder: "first", Interval: time.Hour}
		o.OfferRounds(t, periodic)
		var due atomic.Pointer[time.Time]
		ifotest.Repeat(t, func() {
			if o.Renew(t, ifotest.Namespace); due.Load() != nil && time.Now().After(*due.Load()) {
				periodic.Begun, periodic.Ended = 1, 1
				o.SetRounds(t, periodic)
			}
		})
		c := intercept(t, o, "list "+v1alpha1.ProofRequestLease, func(_ int, w http.ResponseWriter, _ *http.Request) bool {
			due.Store(new(time.Now().Add((patiencesPerRound + 1) * impatient)))
			http.Error(w, "forbidden", http.StatusForbidden)
			return true
		})
		report := gateOn(t, c, gate.Question{}, impatient).Check(t.Context())
		NewWithT(t).Expect(report).To(And(HaveField("Verdict", gate.Clear), HaveField("Proof.Periodic", true)))
	})
	t.Run("a dead operator is given one patience, not a round's", func(t *testing.T) {
		o.OfferRounds(t, rounds("first", 5, 5))
		NewWithT(t).Expect(check(t, o.Cluster, impatient)).To(Equal("NoHeartbeat"))
	})
	t.Run("no read can be answered from a late cache", func(t *testing.T) {
		o.Prove(t)
		c := o.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if query := r.URL.Query(); query.Has("watch") == (query.Get("resourceVersion") == "") || query.Get("resourceVersion") == "0" {
					t.Errorf("%s may be stale", r.URL)
				}
				apiServer.ServeHTTP(w, r)
			})
		})
		question := gate.Question{Filter: gate.Filter{Nodes: list{"n1"}, Namespaces: list{"prod"}}}
		expectClear(t, gateOn(t, c, question, patient), &script{}, 1)
	})
	t.Run("rounds that an older operator left in place do not count", func(t *testing.T) {
		o.OfferRounds(t, rounds("newer", 5, 5))
		ifotest.Repeat(t, func() { o.Renew(t, ifotest.Namespace) })
		g, report := NewWithT(t), gateOn(t, o.Cluster, gate.Question{}, patient).Check(t.Context())
		g.Expect(report).To(And(HaveField("Verdict", gate.Clear), HaveField("Proof.Method", gate.Heartbeat)))

		o.Create(t, gatetest.RuleSet("placed", `spec: {podsExpression: "[]"}`))
		g.Expect(check(t, o.Cluster, patient)).To(Equal("OperatorTooOld"))
	})
}

func testTrust(t *testing.T, o ifotest.Operator) {
	t.Run("a Lease in another namespace is no heartbeat", func(t *testing.T) {
		o.Create(t, gatetest.RuleSet("apps", ifotest.Named))
		o.Beat(t, "prod")
		NewWithT(t).Expect(check(t, o.Cluster, impatient)).To(Equal("NoHeartbeat"))
	})
	t.Run("nor if the rulesets name the operator only during the check", func(t *testing.T) {
		rules := gatetest.RuleSet("apps")
		o.Create(t, rules)
		o.Beat(t, "prod")
		c := before(t, o, 1, "watch leases", func() { o.Patch(t, rules, ifotest.Named) })
		NewWithT(t).Expect(check(t, c, impatient)).To(Equal("NoHeartbeat"))
	})
	t.Run("rounds count only where the rulesets name the operator", func(t *testing.T) {
		o.Create(t, gatetest.RuleSet("apps"))
		o.Prove(t)
		NewWithT(t).Expect(gateOn(t, o.Cluster, gate.Question{}, patient).Check(t.Context()).Proof.Method).To(Equal(gate.Heartbeat))
	})
	t.Run("the rulesets and the flag must agree", func(t *testing.T) {
		g := NewWithT(t)
		o.Create(t, gatetest.RuleSet("apps", ifotest.Named))
		o.Prove(t)
		o.Beat(t, "old")
		for namespace, want := range map[string]string{ifotest.Namespace: "Clear", "old": "OperatorMismatch"} {
			pinned, err := cluster.New(o.Config, namespace)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(answer(New(pinned, gate.Question{}, patient).Check(t.Context()))).To(Equal(want))
		}
		o.Create(t, gatetest.RuleSet("other", `status: {operatorNamespace: old}`))
		g.Expect(check(t, o.Cluster, patient)).To(Equal("OperatorMismatch"))
	})
}

func testNodes(t *testing.T, o ifotest.Operator) {
	o.Create(t, gatetest.RuleSet("apps", ifotest.Named))
	o.Prove(t)
	verdicts := func(c *controlplane.Cluster, selector string, nodes ...string) string {
		report := gateOn(t, c, gate.Question{Filter: gate.Filter{Nodes: nodes}}, patient).Nodes(t.Context(), selector)
		all := list{string(report.Verdict)}
		for _, node := range report.Nodes {
			all = append(all, node.Name+"="+answer(node.Report))
		}
		return strings.Join(all, " ")
	}
	g := NewWithT(t)
	g.Expect(verdicts(o.Cluster, "")).To(Equal("Clear n1=Clear n2=Clear"))
	g.Expect(verdicts(o.Cluster, "no-such-label")).To(Equal("CannotTell"))

	op := web(`status: {nodes: [n2]}`)
	o.Create(t, op)
	g.Expect(verdicts(o.Cluster, "", "n9", "n2", "n1")).To(Equal("CannotTell n9=UnknownName n2=Busy n1=Clear"))

	ending := intercept(t, o, "list "+v1alpha1.ProofRequestLease, func(n int, _ http.ResponseWriter, _ *http.Request) bool {
		if o.Delete(t, op); n > 1 {
			t.Error("a second round was requested")
		}
		return false
	})
	g.Expect(verdicts(ending, "")).To(Equal("Busy n1=Clear n2=Busy"), "its successor may not be on record yet")
}

// testNewerAPI leaves the CRD changed.
func testNewerAPI(t *testing.T, o ifotest.Operator) {
	o.Create(t, gatetest.RuleSet("apps", ifotest.Named))
	o.Prove(t)
	o.Kubectl(t, "patch", "crd", "operationrulesets.ifo.kubevirt.io", "--type=json",
		`-p=[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/rules/items/properties/alsoFor", "value": {"type": "string"}}]`)
	broken := gatetest.RuleSet("future", `spec: {component: future}`)
	o.Create(t, broken)
	o.Patch(t, broken, `status: {watchActive: false}`)
	g, asker := NewWithT(t), gateOn(t, o.Cluster, gate.Question{Filter: gate.Filter{Components: list{"apps"}}}, patient)
	g.Expect(answer(asker.Check(t.Context()))).To(Equal("Clear"))

	g.Eventually(func() string {
		return o.Kubectl(t, "patch", "ors", "future", "--type=json", `-p=[{"op": "add", "path": "/spec/rules/0/alsoFor", "value": "apps"}]`, "-o=jsonpath={.spec.rules[0]}")
	}, patient).Should(ContainSubstring("alsoFor"))
	g.Expect(answer(asker.Check(t.Context()))).To(Equal("RuleSetUnobserved"))
	ruleSets, err := asker.client.RuleSets(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(fmt.Sprint(ruleSets.UnknownFields)).To(Equal("map[future:[spec.rules[0].alsoFor]]"))
}
