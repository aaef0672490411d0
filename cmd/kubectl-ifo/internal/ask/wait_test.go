package ask

import (
	"context"
	"net/http"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
)

const quietFor = time.Second

// script runs each step once, inside the wait, when it first stands at that answer.
// The wait cannot go on meanwhile, so a step falls within the quiet period however slow the machine.
type script struct {
	steps map[string]func()

	quietPeriods []time.Time
	told         []string
}

func (s *script) Standing(report gate.Report, quietSince time.Time) {
	if n := len(s.quietPeriods); !quietSince.IsZero() && (n == 0 || !s.quietPeriods[n-1].Equal(quietSince)) {
		s.quietPeriods = append(s.quietPeriods, quietSince)
	}
	s.told = append(s.told, answer(report))
	if step := s.steps[answer(report)]; step != nil {
		delete(s.steps, answer(report))
		step()
	}
}

func (s *script) Ended(op *v1alpha1.InFlightOperation) { s.told = append(s.told, "ended "+op.Name) }
func (s *script) Disturbed(why string)                 { s.told = append(s.told, why) }

func on(answer string, step func()) *script {
	return &script{steps: map[string]func(){answer: step}}
}

// expectClear waits, and expects Clear at the end of the last of at least that many quiet periods.
func expectClear(t *testing.T, asker *Asker, s *script, periods int) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(answer(asker.Wait(t.Context(), quietFor, patient, s))).To(Equal("Clear"))
	g.Expect(len(s.quietPeriods)).To(BeNumerically(">=", periods), "told: %q", s.told)
	g.Expect(time.Since(s.quietPeriods[len(s.quietPeriods)-1])).To(BeNumerically(">=", quietFor))
}

func testWait(t *testing.T, o ifotest.Operator) {
	rules := gatetest.RuleSet("apps", ifotest.Named)
	o.Create(t, rules)
	t.Run("with a live operator", func(t *testing.T) {
		o.Prove(t)
		testQuietPeriod(t, o, rules)
		testWholeHistory(t, o, rules)
		t.Run("a watch cache that is late is not taken for one that sends no bookmarks", func(t *testing.T) {
			if os.Getenv("IFO_TEST_OLD_ETCD") != "" {
				t.Skip("nothing tells the two apart on a server that sends none")
			}
			expectDoubtWhileLate(t, o, brief(t, o))
		})
		testEndings(t, o)
	})
	t.Run("the operator dies during the quiet period", func(t *testing.T) {
		s := on("Clear", o.Prove(t))
		NewWithT(t).Expect(answer(gateOn(t, o.Cluster, gate.Question{}, impatient).Wait(t.Context(), quietFor, 3*impatient, s))).To(Equal("NoHeartbeat"))
	})
	t.Run("an operator that makes no rounds pauses, and comes back", func(t *testing.T) {
		s := on("Clear", o.Beat(t, "ifo-system"))
		s.steps["NoHeartbeat"] = func() { ifotest.Repeat(t, func() { o.Renew(t, "ifo-system") }) }
		expectClear(t, gateOn(t, o.Cluster, gate.Question{}, impatient), s, 2)
	})
}

func testQuietPeriod(t *testing.T, o ifotest.Operator, rules *v1alpha1.OperationRuleSet) {
	t.Run("it begins when the blocker ends", func(t *testing.T) {
		op := web()
		o.Create(t, op)
		s := on("Busy", func() { o.Patch(t, op, `status: {phase: Completed}`) })
		expectClear(t, gateOn(t, o.Cluster, gate.Question{}, patient), s, 1)
		NewWithT(t).Expect(s.told).To(Equal(list{"Busy", "ended " + op.Name, "Clear"}))
	})
	t.Run("an operation that opens and closes breaks it", func(t *testing.T) {
		expectClear(t, gateOn(t, o.Cluster, gate.Question{}, patient), on("Clear", brief(t, o)), 2)
	})
	t.Run("even during the last check", func(t *testing.T) {
		expectClear(t, gateOn(t, before(t, o, 4, "list inflightoperations", brief(t, o)), gate.Question{}, patient), &script{}, 2)
	})
	t.Run("one on another node does not", func(t *testing.T) {
		s := on("Clear", brief(t, o, `status: {nodes: [n2]}`))
		expectClear(t, gateOn(t, o.Cluster, gate.Question{Filter: gate.Filter{Nodes: list{"n1"}}}, patient), s, 1)
		NewWithT(t).Expect(s.quietPeriods).To(HaveLen(1))
	})
	t.Run("nor does anything else that could not block", func(t *testing.T) {
		s := on("Clear", func() {
			brief(t, o, `status: {nodes: [], cause: unschedulable}`)()
			brief(t, o, `status: {interruptible: true}`)()
			brief(t, o, gatetest.Stalled)()
			brief(t, o, `status: {phase: Completed, nodes: [n1, n2]}`)()
			o.Patch(t, rules, `status: {degradedNamespaces: [old], conditions: [{type: Ready, status: "True", reason: Watching, message: "", lastTransitionTime: "2026-03-01T11:00:00Z"},
  {type: Degraded, status: "True", reason: NotRecorded, message: "", lastTransitionTime: "2026-03-01T11:00:00Z"}]}`)
		})
		question := gate.Question{Filter: gate.Filter{Nodes: list{"n1"}, Namespaces: list{"prod"}}, IgnoreStalled: true}
		expectClear(t, gateOn(t, o.Cluster, question, patient), s, 1)
		NewWithT(t).Expect(s.quietPeriods).To(HaveLen(1))
		o.Patch(t, rules, `status: {degradedNamespaces: null, conditions: [{type: Ready, status: "True", reason: Watching, message: "", lastTransitionTime: "2026-03-01T11:00:00Z"}]}`)
	})
	t.Run("it begins when the blocker leaves the node", func(t *testing.T) {
		op := web(`status: {nodes: [n1, n2]}`)
		o.Create(t, op)
		s := on("Busy", func() { o.Patch(t, op, `status: {nodes: [n2]}`) })
		expectClear(t, gateOn(t, o.Cluster, gate.Question{Filter: gate.Filter{Nodes: list{"n1"}}}, patient), s, 1)
		NewWithT(t).Expect(s.told).To(Equal(list{"Busy", "Clear"}))
	})
	t.Run("a dropped watch breaks it", func(t *testing.T) {
		c := intercept(t, o, "watch inflightoperations", func(n int, _ http.ResponseWriter, _ *http.Request) bool { return n == 1 })
		expectClear(t, gateOn(t, c, gate.Question{}, patient), &script{}, 2)
	})
	t.Run("an expired watch breaks it", func(t *testing.T) {
		expired := reply(`{"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old resource version"}}`)
		c := intercept(t, o, "watch operationrulesets", func(n int, w http.ResponseWriter, r *http.Request) bool { return n == 1 && expired(n, w, r) })
		expectClear(t, gateOn(t, c, gate.Question{}, patient), &script{}, 2)
	})
	t.Run("a ruleset that is briefly blind breaks it", func(t *testing.T) {
		expectClear(t, gateOn(t, o.Cluster, gate.Question{}, patient), on("Clear", func() {
			o.Patch(t, rules, `status: {watchActive: false}`)
			o.Patch(t, rules, `status: {watchActive: true}`)
		}), 2)
	})
	t.Run("a new leader breaks it", func(t *testing.T) {
		s := on("Clear", func() { o.Patch(t, ifotest.Lease("ifo-system"), `spec: {holderIdentity: second}`) })
		expectClear(t, gateOn(t, o.Cluster, gate.Question{}, patient), s, 2)
		NewWithT(t).Expect(s.told).To(ContainElement(becauseOperatorChanged))
	})
}

func testEndings(t *testing.T, o ifotest.Operator) {
	t.Run("busy at the timeout, however short", func(t *testing.T) {
		o.Create(t, web())
		report := gateOn(t, o.Cluster, gate.Question{}, patient).Wait(t.Context(), quietFor, time.Millisecond, &script{})
		NewWithT(t).Expect(report).To(And(HaveField("Verdict", gate.Busy), HaveField("Blockers", HaveLen(1))))
	})
	t.Run("not quiet for long enough at the timeout", func(t *testing.T) {
		report := gateOn(t, o.Cluster, gate.Question{}, patient).Wait(t.Context(), time.Hour, time.Second, &script{})
		NewWithT(t).Expect(report).To(And(HaveField("Verdict", gate.Busy), HaveField("Blockers", BeEmpty())))
	})
	t.Run("no quiet period", func(t *testing.T) {
		NewWithT(t).Expect(answer(gateOn(t, o.Cluster, gate.Question{}, patient).Wait(t.Context(), 0, 0, &script{}))).To(Equal("Clear"))
	})
	t.Run("a typo ends it without a timeout", func(t *testing.T) {
		report := gateOn(t, o.Cluster, gate.Question{Filter: gate.Filter{Nodes: list{"n9"}}}, patient).Wait(t.Context(), quietFor, 0, &script{})
		NewWithT(t).Expect(answer(report)).To(Equal("UnknownName"))
	})
	t.Run("what is ignored or selected may end meanwhile", func(t *testing.T) {
		ignored, selected := web(), gatetest.Operation("Deployment/prod/mine", "RollingOut", `metadata: {labels: {mine: x}}`)
		o.Create(t, ignored, selected)
		question := gate.Question{Filter: gate.Filter{Selector: labels.SelectorFromSet(labels.Set{"mine": "x"})}, Ignore: []gate.Ref{{Kind: "deploy", Name: "web"}}}
		expectClear(t, gateOn(t, o.Cluster, question, patient), on("Busy", func() {
			o.Delete(t, ignored)
			o.Delete(t, selected)
		}), 1)
	})
	t.Run("a subject of the ignored name in another namespace blocks", func(t *testing.T) {
		ignored, other := web(), gatetest.Operation("Deployment/dev/web", "RollingOut")
		o.Create(t, ignored)
		s := on("Clear", func() {
			o.Delete(t, ignored)
			o.Create(t, other)
		})
		s.steps["Busy"] = func() { o.Delete(t, other) }
		expectClear(t, gateOn(t, o.Cluster, gate.Question{Ignore: []gate.Ref{{Kind: "deploy", Name: "web"}}}, patient), s, 2)
	})
	t.Run("a doubt that lifts as time runs out is not the answer", func(t *testing.T) {
		o.Create(t, web())
		const timeout = 2 * time.Second
		c := intercept(t, o, "list inflightoperations", func(n int, w http.ResponseWriter, _ *http.Request) bool {
			switch n {
			case 1:
				http.Error(w, "not now", http.StatusInternalServerError)
			case 2:
				<-time.After(timeout) // The second look is still under way at the deadline.
			}
			return n == 1
		})
		NewWithT(t).Expect(answer(gateOn(t, c, gate.Question{}, patient).Wait(t.Context(), quietFor, timeout, &script{}))).To(Equal("Busy"))
	})
	t.Run("an interruption", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		NewWithT(t).Expect(answer(gateOn(t, o.Cluster, gate.Question{}, patient).Wait(ctx, quietFor, 0, on("Clear", cancel)))).To(Equal("Interrupted"))
	})
}
