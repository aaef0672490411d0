package ask

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/ifotest"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/test/controlplane"
)

func check(t *testing.T, c *controlplane.Cluster, patience time.Duration) string {
	t.Helper()
	return answer(gateOn(t, c, gate.Question{}, patience).Check(t.Context()))
}

func testHeartbeat(t *testing.T, o ifotest.Operator) {
	o.Create(t, gatetest.RuleSet("apps"))
	for name, arrange := range map[string]func(*testing.T) *controlplane.Cluster{
		"no Lease": func(*testing.T) *controlplane.Cluster { return o.Cluster },
		"a Lease renewed just before": func(t *testing.T) *controlplane.Cluster {
			o.Create(t, ifotest.Lease("ifo-system"))
			return o.Cluster
		},
		"a Lease that is only relabelled": func(t *testing.T) *controlplane.Cluster {
			lease := ifotest.Lease("ifo-system")
			o.Create(t, lease)
			ifotest.Repeat(t, func() {
				lease.Labels = map[string]string{"at": lease.ResourceVersion}
				_ = o.Client.Update(t.Context(), lease)
			})
			return o.Cluster
		},
		"a Lease that is restored again and again": func(t *testing.T) *controlplane.Cluster {
			t.Cleanup(func() { o.Delete(t, ifotest.Lease("ifo-system")) })
			ifotest.Repeat(t, func() {
				o.Delete(t, ifotest.Lease("ifo-system"))
				// A create that is cancelled can still be stored, after the clean-up.
				_ = o.Client.Create(context.WithoutCancel(t.Context()), ifotest.Lease("ifo-system"))
			})
			return o.Cluster
		},
		"one last renewal, of each of two Leases": func(t *testing.T) *controlplane.Cluster {
			o.Create(t, ifotest.Lease("ifo-system"), ifotest.Lease("old"))
			return before(t, o, 1, "watch leases", func() {
				o.Renew(t, "ifo-system")
				o.Renew(t, "old")
			})
		},
		"a watch that hangs": func(t *testing.T) *controlplane.Cluster {
			o.Beat(t, "ifo-system")
			return intercept(t, o, "watch leases", hang)
		},
	} {
		t.Run(name+" is no heartbeat", func(t *testing.T) {
			NewWithT(t).Expect(check(t, arrange(t), impatient)).To(Equal("NoHeartbeat"))
		})
	}

	t.Run("a Lease listed again after each dropped watch is no heartbeat", func(t *testing.T) {
		o.Create(t, ifotest.Lease("ifo-system"))
		dropsTwice := intercept(t, o, "watch leases", func(n int, _ http.ResponseWriter, _ *http.Request) bool { return n <= 2 })
		// Until the third list, the doubt is Unreachable.
		NewWithT(t).Expect(check(t, dropsTwice, 2*(retryPause+impatient))).To(Equal("NoHeartbeat"))
	})
	t.Run("a stale Lease does not hide a live one, unless it is the one to trust", func(t *testing.T) {
		g := NewWithT(t)
		o.Create(t, ifotest.Lease("ifo-system"))
		o.Beat(t, "old")
		report := gateOn(t, o.Cluster, gate.Question{}, patient).Check(t.Context())
		g.Expect(answer(report)).To(Equal("Clear"))
		g.Expect(report.Heartbeat).To(Equal("old/ifo-heartbeat"))

		pinned, err := cluster.New(o.Config, "ifo-system")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(answer(New(pinned, gate.Question{}, impatient).Check(t.Context()))).To(Equal("NoHeartbeat"))
	})
	t.Run("a dropped watch is opened again", func(t *testing.T) {
		o.Beat(t, "ifo-system")
		dropsOnce := intercept(t, o, "watch leases", func(n int, _ http.ResponseWriter, _ *http.Request) bool { return n == 1 })
		NewWithT(t).Expect(check(t, dropsOnce, patient)).To(Equal("Clear"))
	})
}

func testCheck(t *testing.T, o ifotest.Operator) {
	o.Prove(t)
	o.Create(t, gatetest.RuleSet("apps", ifotest.Named))

	t.Run("an operation recorded during the proof blocks", func(t *testing.T) {
		c := before(t, o, 1, "watch leases", func() { o.Create(t, web()) })
		NewWithT(t).Expect(check(t, c, patient)).To(Equal("Busy"))
	})
	t.Run("an operation that ends during the proof does not", func(t *testing.T) {
		op := web()
		o.Create(t, op)
		c := before(t, o, 1, "watch leases", func() { o.Delete(t, op) })
		NewWithT(t).Expect(check(t, c, patient)).To(Equal("Clear"))
	})
	t.Run("the gap between an operation and its successor is not clear", func(t *testing.T) {
		op := web()
		o.Create(t, op)
		c := intercept(t, o, "list operationrulesets", func(n int, _ http.ResponseWriter, _ *http.Request) bool {
			switch n {
			case 2:
				o.Delete(t, op)
			case 3:
				o.Create(t, gatetest.Operation("Deployment/prod/web", "Verifying"))
			}
			return false
		})
		NewWithT(t).Expect(check(t, c, patient)).To(Equal("Busy"))
	})
	t.Run("a ruleset created as the operations are read", func(t *testing.T) {
		c := before(t, o, 2, "list inflightoperations", func() { o.Create(t, gatetest.RuleSet("new", `status: {observedGeneration: -1}`)) })
		NewWithT(t).Expect(check(t, c, patient)).To(Equal("RuleSetUnobserved"))
	})
	t.Run("a ruleset that turns Ready just after the operations are read", func(t *testing.T) {
		syncing := gatetest.RuleSet("new", `status: {watchActive: false}`)
		o.Create(t, syncing)
		c := before(t, o, 3, "list operationrulesets", func() {
			o.Create(t, web())
			o.Patch(t, syncing, `status: {watchActive: true}`)
		})
		NewWithT(t).Expect(check(t, c, patient)).To(Equal("Busy"))
	})
	t.Run("the only ruleset deleted as the operations are read", func(t *testing.T) {
		only := gatetest.RuleSet("only", `spec: {component: only}`)
		o.Create(t, only)
		c := before(t, o, 2, "list inflightoperations", func() { o.Delete(t, only) })
		report := gateOn(t, c, gate.Question{Filter: gate.Filter{Components: list{"only"}}}, patient).Check(t.Context())
		NewWithT(t).Expect(answer(report)).To(Equal("UnknownName"))
	})
	t.Run("rulesets that never hold still", func(t *testing.T) {
		c := intercept(t, o, "list inflightoperations", func(n int, _ http.ResponseWriter, _ *http.Request) bool {
			o.Create(t, gatetest.RuleSet(fmt.Sprint("more-", n)))
			return false
		})
		NewWithT(t).Expect(check(t, c, patient)).To(Equal("RuleSetsChanging"))
	})
	t.Run("nodes and namespaces must exist", func(t *testing.T) {
		for want, filter := range map[string]gate.Filter{
			"Clear":                   {Nodes: list{"n1"}, Namespaces: list{"prod"}},
			"UnknownName":             {Nodes: list{"n1", "n9"}},
			"UnknownName,UnknownName": {Nodes: list{"n1/status"}, Namespaces: list{"pord"}},
		} {
			NewWithT(t).Expect(answer(gateOn(t, o.Cluster, gate.Question{Filter: filter}, patient).Check(t.Context()))).To(Equal(want))
		}
	})
	t.Run("no permission", func(t *testing.T) {
		NewWithT(t).Expect(check(t, o.As(t, "prod", "tenant"), patient)).To(Equal("AccessDenied"))
	})
	for name, fault := range map[string]func(int, http.ResponseWriter, *http.Request) bool{
		"hangs":           hang,
		"is empty":        reply(""),
		"is no list":      reply("{}"),
		"is cut short":    reply(`{"metadata": {"resourceVersion": "1"}, "items": [`),
		"is only a page":  reply(`{"metadata": {"resourceVersion": "1", "continue": "x"}, "items": []}`),
		"is a login page": reply("<html>"),
	} {
		t.Run("an answer that "+name, func(t *testing.T) {
			c := intercept(t, o, "list inflightoperations", fault)
			c.Config.Timeout = impatient
			NewWithT(t).Expect(check(t, c, patient)).To(Equal("Unreachable"))
		})
	}
}
