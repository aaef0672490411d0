package rulesets_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/ledger"
	"github.com/inflightops/inflightops/runtime/internal/metrics"
	"github.com/inflightops/inflightops/runtime/internal/rulesets"
)

const (
	ifos     = v1alpha1.InFlightOperationResource
	ruleSets = v1alpha1.OperationRuleSetResource
	byPods   = `podsExpression: "{'name': object.metadata.name}"`
)

var (
	healthy       = ConsistOf("Ready=True/Watching", "Validated=True/Valid")
	isStatusWrite = apitest.Is(ruleSets, "patch")
	errForbidden  = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("denied"))
)

// world is a supervisor with a real ledger.
type world struct {
	*apitest.Server
	*WithT
	t          *testing.T
	supervisor *rulesets.Supervisor
	stop       func()
	round      int64
}

func (*world) Read(context.Context) (kinds.Catalog, bool, error) {
	return apitest.Catalog(), false, nil
}

func run(t *testing.T, body func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{Server: apitest.New(t), WithT: NewWithT(t), t: t}
		w.ruleSet("widgets", "")
		w.ruleSet("gadgets", "")
		w.start()
		w.Expect(w.conditions("widgets")).To(healthy)
		body(w)
	})
}

func (w *world) start() {
	source := &feed.Source{Client: w.Client(), Timeout: 30 * time.Second, MaxSilence: 75 * time.Second}
	w.supervisor = rulesets.NewSupervisor(rulesets.Options{
		Source: source, Discovery: w, Meter: metrics.New(prometheus.NewRegistry()), Log: logr.Discard(),
		Ledger:    ledger.New(source, ledger.Options{Workers: 4, MaxActive: 1000}, logr.Discard()),
		Namespace: "ifo-system", SyncTimeout: 30 * time.Second, RequeueInterval: time.Minute,
	})
	w.stop = apitest.Go(w.t, w.supervisor.Run)
	w.Expect(w.prove()).To(Succeed())
}

// ruleSet detects Busy on a resource, and is named after it.
func (w *world) ruleSet(resource, more string) {
	w.Put(ruleSets, fmt.Sprintf("metadata: {name: %[1]s}\nspec:\n  target: {group: test, version: v1, resource: %[1]s}\n  rules: [{operation: Busy, expression: object.busy}]\n  %s", resource, more))
}

func (w *world) busy(resource, namespace, name string) {
	w.Put(resource, fmt.Sprintf("{metadata: {namespace: %s, name: %s}, busy: true}", namespace, name))
}

func (w *world) pod(name, node string) {
	w.Put("pods", fmt.Sprintf("{metadata: {namespace: ns, name: %s}, spec: {nodeName: %s}, status: {containerStatuses: [{state: {running: {}}}]}}", name, node))
}

// prove runs one round, as the heartbeat does.
func (w *world) prove() error {
	w.round++
	w.Put("leases", fmt.Sprint("metadata: {name: heartbeat}\nround: ", w.round))
	w.supervisor.BeginRound(w.round)
	ctx, cancel := context.WithTimeout(w.t.Context(), 30*time.Second)
	defer cancel()
	return w.supervisor.EndRound(ctx, w.round)
}

func (w *world) beat() error {
	ctx, cancel := context.WithTimeout(w.t.Context(), 10*time.Second)
	defer cancel()
	return w.supervisor.Settle(ctx)
}

func (w *world) status(name string) v1alpha1.OperationRuleSetStatus {
	all := apitest.List[v1alpha1.OperationRuleSet](w.Server, ruleSets)
	return all[slices.IndexFunc(all, func(r v1alpha1.OperationRuleSet) bool { return r.Name == name })].Status
}

func (w *world) conditions(name string) (conditions []string) {
	for _, condition := range w.status(name).Conditions {
		conditions = append(conditions, fmt.Sprintf("%s=%s/%s", condition.Type, condition.Status, condition.Reason))
	}
	return conditions
}

func (w *world) operations() []v1alpha1.InFlightOperation {
	return apitest.List[v1alpha1.InFlightOperation](w.Server, ifos)
}

func TestRoundsAndBeatsWriteNothingWhileIdle(t *testing.T) {
	run(t, func(w *world) {
		w.Expect(w.status("widgets").OperatorNamespace).To(Equal("ifo-system"))
		before := w.Count(isStatusWrite)
		for range 5 {
			apitest.Pass(30 * time.Second)
			began := time.Now()
			w.Expect(errors.Join(w.prove(), w.beat())).To(Succeed())
			w.Expect(time.Since(began)).To(BeNumerically("<", 1500*time.Millisecond))
		}
		w.Expect(w.Count(isStatusWrite)).To(Equal(before))
		w.Expect(w.Count(apitest.Is("pods", "list", "watch"))).To(BeZero())
	})
}

func TestALateWatchPutsOnlyItsOwnRuleSetsInDoubt(t *testing.T) {
	run(t, func(w *world) {
		w.Delay("widgets", 5*time.Minute)
		w.busy("widgets", "ns", "w")
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.conditions("widgets")).To(ContainElement("Degraded=True/WatchBehind"))
		w.Expect(w.status("widgets").DegradedNamespaces).To(BeEmpty())
		w.Expect(w.conditions("gadgets")).To(healthy)

		began := time.Now()
		w.Expect(errors.Join(w.prove(), w.beat())).To(Succeed())
		w.Expect(time.Since(began)).To(BeNumerically("<", 2*time.Second), "nobody waits for it a second time")

		w.Delay("widgets", 0)
		apitest.Pass(4 * time.Second)
		w.Expect(w.beat()).To(Succeed())
		w.Expect(w.conditions("widgets")).To(healthy)
		w.Expect(w.operations()).To(HaveLen(1))
	})
}

func TestAProofFromAnEarlierRoundLiftsNoDoubt(t *testing.T) {
	run(t, func(w *world) {
		w.Delay("widgets", 20*time.Second)
		w.Expect(w.prove()).To(Succeed())
		w.busy("widgets", "ns", "w")
		w.Expect(w.prove()).To(Succeed())
		for len(w.operations()) == 0 {
			w.Expect(w.conditions("widgets")).To(ContainElement("Degraded=True/WatchBehind"))
			apitest.Pass(time.Second)
			w.Expect(w.beat()).To(Succeed())
		}
	})
}

func TestNothingIsClaimedWhileOurOwnKindsAreBehind(t *testing.T) {
	for _, resource := range []string{ruleSets, ifos} {
		run(t, func(w *world) {
			w.Delay(resource, time.Hour)
			w.ruleSet("widgets", "component: edited")
			w.busy("gadgets", "ns", "g")
			apitest.Pass(time.Second)
			w.Expect(w.prove()).To(MatchError(ContainSubstring("is not current")))
			w.Expect(w.beat()).To(MatchError(ContainSubstring("is not current")))
		})
	}
}

func TestASubjectPutsOnlyItsOwnNamespaceInDoubt(t *testing.T) {
	run(t, func(w *world) {
		w.Put("widgets", "metadata: {namespace: unreadable, name: w}")
		w.Refuse(apitest.Is(ifos, "create"), errForbidden)
		w.busy("widgets", "refused", "w")
		w.Expect(errors.Join(w.prove(), w.beat())).To(Succeed())
		w.Expect(w.status("widgets").DegradedNamespaces).To(Equal([]string{"refused", "unreadable"}))
		w.Expect(w.conditions("gadgets")).To(healthy)

		w.Delete("widgets", "refused", "w")
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.status("widgets").DegradedNamespaces).To(Equal([]string{"unreadable"}))
		w.Expect(w.conditions("widgets")).To(ContainElement("Degraded=True/EvaluationFailed"))
	})
}

func TestADoubtIsStoredBeforeABeatPassesOverItsCause(t *testing.T) {
	run(t, func(w *world) {
		w.Refuse(func(r apitest.Request) bool { return r.Verb == "create" || isStatusWrite(r) }, errForbidden)
		w.busy("widgets", "refused", "w")
		apitest.Pass(time.Second)
		w.Expect(w.beat()).NotTo(Succeed())
		w.Expect(w.prove()).NotTo(Succeed())
	})
}

func TestADoubtIsLiftedOnlyAfterTheOperationIsStored(t *testing.T) {
	run(t, func(w *world) {
		w.Put("widgets", "metadata: {namespace: ns, name: w}")
		w.Expect(w.prove()).To(Succeed())
		w.SetFault(func(request apitest.Request, _ func()) error {
			if request.Verb == "create" {
				time.Sleep(4 * time.Second)
			}
			return nil
		})
		w.busy("widgets", "ns", "w")
		for len(w.operations()) == 0 {
			w.Expect(w.status("widgets").DegradedNamespaces).To(ConsistOf("ns"))
			apitest.Pass(100 * time.Millisecond)
		}
		w.Expect(w.beat()).To(Succeed())
		w.Expect(w.conditions("widgets")).To(healthy)
	})
}

func TestGoodNewsThatLandsLateHidesNoDoubt(t *testing.T) {
	run(t, func(w *world) {
		broken := func() { w.Put("widgets", "metadata: {namespace: ns, name: w}") }
		broken()
		w.Expect(w.prove()).To(Succeed())
		late := make(chan func(), 1)
		w.SetFault(func(request apitest.Request, serve func()) error {
			if !isStatusWrite(request) {
				return nil
			}
			select {
			case late <- serve:
			default: // Only the first write lands, however many follow it.
			}
			return apierrors.NewTimeoutError("unanswered", 0)
		})
		w.Put("widgets", "{metadata: {namespace: ns, name: w}, busy: false}")
		land := <-late
		broken()
		apitest.Pass(0)
		w.SetFault(nil)
		w.Expect(w.prove()).To(Succeed())
		w.Delay(ruleSets, time.Hour)
		land()
		w.Expect(w.status("widgets").DegradedNamespaces).To(ConsistOf("ns"))
	})
}

func TestAFieldFromANewerVersionIsNotEvaluated(t *testing.T) {
	run(t, func(w *world) {
		w.ruleSet("widgets", "futureField: true")
		w.Expect(w.prove()).To(Succeed())
		w.Expect(w.conditions("widgets")).To(ContainElements("Ready=False/UnknownField", "Stalled=True/UnknownField"))
		w.Expect(w.status("widgets").Conditions[0].Message).To(ContainSubstring("spec.futureField"))
	})
}

func TestOperationsAreWrittenWithTheirNodesAndKeepThemThroughARestart(t *testing.T) {
	run(t, func(w *world) {
		w.pod("w", "n1")
		w.SetFault(func(request apitest.Request, _ func()) error {
			if request.Resource == "pods" && request.Query.Has("limit") {
				time.Sleep(5 * time.Second)
			}
			return nil
		})
		w.ruleSet("widgets", byPods)
		apitest.Pass(time.Second)
		w.busy("widgets", "ns", "w")
		apitest.Pass(10 * time.Second)
		w.stop()
		w.start()
		apitest.Pass(10 * time.Second)
		w.Expect(w.operations()).To(ConsistOf(HaveField("Status.Nodes", ConsistOf("n1"))))
		w.Expect(w.Count(apitest.Is(ifos, "create", "update"))).To(Equal(1))
	})
}

func TestPodsThatAreForbiddenOrLateLeaveTheNodesUnknown(t *testing.T) {
	for want, fault := range map[string]func(*world){
		"Forbidden":   func(w *world) { w.Refuse(apitest.Is("pods", "list", "watch"), errForbidden) },
		"WatchBehind": func(w *world) { w.Delay("pods", time.Hour) },
	} {
		run(t, func(w *world) {
			w.ruleSet("widgets", byPods)
			w.pod("w", "n1")
			w.busy("widgets", "ns", "w")
			w.Expect(w.prove()).To(Succeed())

			fault(w)
			w.pod("w", "n2")
			w.Expect(w.prove()).To(Succeed())
			w.Expect(w.conditions("widgets")).To(ConsistOf("Ready=True/Watching", "Validated=True/Valid", "PodsUnknown=True/"+want))
			w.Expect(w.conditions("gadgets")).To(healthy)
			w.Expect(w.operations()[0].Status).To(And(HaveField("Nodes", BeNil()), HaveField("PartialNodes", Not(BeEmpty()))))

			w.SetFault(nil)
			w.Delay("pods", 0)
			apitest.Pass(5 * time.Second)
			w.Expect(w.prove()).To(Succeed())
			w.Expect(w.conditions("widgets")).To(healthy)
			w.Expect(w.operations()[0].Status.Nodes).To(ConsistOf("n2"))
		})
	}
}

// Whatever is late or lost, a ruleset that reads as healthy after a round has every operation that began before it, on its node.
func TestNoRoundEndsWithAnOperationMissing(t *testing.T) {
	var trusted, doubted int
	for seed := range uint64(40) {
		run(t, func(w *world) {
			random := rand.New(rand.NewPCG(seed, 0))
			w.ruleSet("widgets", byPods)
			for n := range 5 {
				w.injectFault(random)
				apitest.Pass(time.Duration(random.IntN(3000)) * time.Millisecond)
				name := fmt.Sprint("w", n)
				w.pod(name, name)
				w.busy("widgets", "ns", name)
				if w.prove() != nil {
					continue
				}
				apitest.Pass(time.Duration(random.IntN(3000)) * time.Millisecond)
				if !slices.Equal(w.conditions("widgets"), []string{"Ready=True/Watching", "Validated=True/Valid"}) {
					doubted++
					continue
				}
				trusted++
				w.Expect(w.operations()).To(ContainElement(HaveField("Status.Nodes", ConsistOf(name))), "seed %d, operation %d", seed, n)
			}
		})
	}
	g := NewWithT(t)
	g.Expect(trusted).To(BeNumerically(">", 30))
	g.Expect(doubted).To(BeNumerically(">", 30))
}

func (w *world) injectFault(random *rand.Rand) {
	resources := []string{"widgets", "pods", ifos, ruleSets}
	for _, resource := range resources {
		w.Delay(resource, 0)
	}
	w.SetFault(nil)
	resource, delay := resources[random.IntN(len(resources))], time.Duration(random.IntN(25_000))*time.Millisecond
	var requests atomic.Int64
	switch random.IntN(4) {
	case 0, 1:
		w.Delay(resource, delay)
	case 2:
		w.SetFault(func(request apitest.Request, serve func()) error {
			if request.Resource != resource || requests.Add(1)%3 == 0 {
				return nil
			}
			time.AfterFunc(delay, serve)
			return errors.New("connection reset")
		})
	default:
		w.supervisor.Relist()
		w.Delay(resource, delay/4)
	}
}
