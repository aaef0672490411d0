package ledger_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/ledger"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

const ifos = v1alpha1.InFlightOperationResource

var (
	isWrite     = apitest.Is(ifos, "create", "update")
	errRefused  = apierrors.NewForbidden(schema.GroupResource{Resource: ifos}, "x", errors.New("denied by policy"))
	errInternal = apierrors.NewInternalError(errors.New("injected"))
)

// world is a ledger for one ruleset, whose operation is whatever its subject's field "doing" says.
type world struct {
	*apitest.Server
	*WithT
	t       *testing.T
	ledger  *ledger.Ledger
	source  *feed.Source
	program *program.Program
}

func run(t *testing.T, maxActive int, body func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{Server: apitest.New(t), WithT: NewWithT(t), t: t}
		w.program = program.NewCache().Compile(&v1alpha1.OperationRuleSet{ObjectMeta: metav1.ObjectMeta{Name: "rules"}, Spec: v1alpha1.OperationRuleSetSpec{
			NodesExpression: "object.nodes",
			RuleDetails:     v1alpha1.RuleDetails{OutcomeExpression: "'Succeeded'", MessageExpression: "object.message"},
			Rules:           []v1alpha1.Rule{{Operation: "A", Expression: "object.doing == 'A'"}, {Operation: "B", Expression: "object.doing == 'B'"}},
		}})
		w.source = &feed.Source{Client: w.Client(), Timeout: 30 * time.Second, MaxSilence: time.Minute}
		w.ledger = ledger.New(w.source, ledger.Options{Workers: 4, MaxActive: maxActive, Retention: ledger.Retention{TTL: time.Hour, MaxCount: 100}}, logr.Discard())
		w.ledger.SetScopes([]lifecycle.Scope{{RuleSet: "rules", Subjects: schema.GroupKind{Group: "test"}, Operations: []string{"A", "B"}}})
		apitest.Go(t, w.ledger.Run)
		apitest.Pass(time.Second)
		body(w)
	})
}

// see observes the subject "namespace/name".
func (w *world) see(subject, doing, message string, nodes ...any) {
	namespace, name, _ := strings.Cut(subject, "/")
	object := map[string]any{
		"apiVersion": "test/v1", "kind": "Widget", "metadata": map[string]any{"namespace": namespace, "name": name, "uid": subject},
		"doing": doing, "message": message, "nodes": append([]any{}, nodes...),
	}
	w.ledger.Observe(lifecycle.SubjectOf(object), []*program.Result{w.program.Evaluate(object)})
}

func (w *world) flush() []ledger.Gap {
	gaps, err := w.ledger.Flush(w.t.Context(), time.Minute)
	w.Expect(err).NotTo(HaveOccurred())
	return gaps
}

func (w *world) stored() []v1alpha1.InFlightOperation {
	return apitest.List[v1alpha1.InFlightOperation](w.Server, ifos)
}

func (w *world) records() (records []string) {
	for _, each := range w.stored() {
		records = append(records, fmt.Sprint(each.Spec.Subject.Name, " ", each.Spec.Operation, " ", each.Status.Phase))
	}
	return records
}

func TestWhatOpensIsStoredBeforeWhatCompletes(t *testing.T) {
	run(t, 10, func(w *world) {
		w.see("ns/w", "A", "")
		w.flush()
		w.Refuse(apitest.Is(ifos, "create"), errInternal)
		w.see("ns/w", "B", "")
		apitest.Pass(3 * time.Second)
		w.Expect(w.records()).To(ConsistOf("w A Active"))
		w.SetFault(nil)
		w.Expect(w.flush()).To(BeEmpty())
		w.Expect(w.records()).To(ConsistOf("w A Completed", "w B Active"))
	})
}

func TestLostRepliesMakeNoTwin(t *testing.T) {
	run(t, 10, func(w *world) {
		w.Delay(ifos, time.Hour)
		var writes atomic.Int64
		w.SetFault(func(request apitest.Request, serve func()) error {
			if !isWrite(request) || writes.Add(1)%2 == 0 {
				return nil
			}
			serve()
			return errors.New("connection reset")
		})
		for _, doing := range []string{"A", "", "A"} {
			w.see("ns/w", doing, "")
			w.Expect(w.flush()).To(BeEmpty())
		}
		w.Expect(w.records()).To(ConsistOf("w A Completed", "w A Active"))
	})
}

func TestAnUpdateThatLandsLateCannotTakeANodeAway(t *testing.T) {
	run(t, 10, func(w *world) {
		w.see("ns/w", "A", "", "n1", "n2")
		apitest.Pass(2 * time.Second)
		late := make(chan func(), 1)
		w.SetFault(func(request apitest.Request, serve func()) error {
			if request.Verb != "update" {
				return nil
			}
			late <- serve
			return apierrors.NewTimeoutError("unanswered", 0)
		})
		w.see("ns/w", "A", "", "n1")
		land := <-late
		w.SetFault(nil)
		w.see("ns/w", "A", "", "n1", "n2")
		w.Expect(w.flush()).To(BeEmpty())
		w.Delay(ifos, time.Hour)
		land()
		w.Expect(w.stored()[0].Status.Nodes).To(ConsistOf("n1", "n2"))
	})
}

func TestNodesAreWrittenOnceASecondAndBeforeAFlushEnds(t *testing.T) {
	run(t, 10, func(w *world) {
		for n := range 100 {
			w.see("ns/w", "A", "", fmt.Sprint("n", n))
			apitest.Pass(50 * time.Millisecond)
		}
		began := time.Now()
		w.Expect(w.flush()).To(BeEmpty())
		w.Expect(time.Since(began)).To(BeNumerically("<=", time.Second))
		w.Expect(w.stored()[0].Status.Nodes).To(ConsistOf("n99"))
		w.Expect(w.Count(isWrite)).To(Equal(6))
	})
}

func TestAMessageWaitsTenSecondsAndHoldsNoFlush(t *testing.T) {
	run(t, 10, func(w *world) {
		w.see("ns/w", "A", "first")
		w.flush()
		w.see("ns/w", "A", "second")
		w.Expect(w.flush()).To(BeEmpty())
		apitest.Pass(9 * time.Second)
		w.Expect(w.stored()[0].Status.Message).To(Equal("first"))
		apitest.Pass(2 * time.Second)
		w.Expect(w.stored()[0].Status.Message).To(Equal("second"))
	})
}

func TestAWriteThatFailsIsAGapUntilItsSubjectIsGone(t *testing.T) {
	for name, fault := range map[string]struct {
		err  error
		wait time.Duration
	}{"a refusal at once": {errRefused, 0}, "any other fault once it is overdue": {errInternal, ledger.Overdue}} {
		t.Run(name, func(t *testing.T) {
			run(t, 10, func(w *world) {
				w.Refuse(isWrite, fault.err)
				w.see("tenant/w", "A", "")
				began := time.Now()
				w.Expect(w.flush()).To(ConsistOf(ledger.Gap{RuleSet: "rules", Namespace: "tenant", Reason: v1alpha1.ReasonNotRecorded,
					Message: "An operation of Widget tenant/w cannot be recorded: writing " + slices.Collect(w.ledger.Active())[0].Name(1) + ": " + fault.err.Error()}))
				w.Expect(time.Since(began)).To(BeNumerically("~", fault.wait, 50*time.Millisecond))

				w.ledger.Delete("tenant/w", nil)
				apitest.Pass(0)
				w.Expect(w.flush()).To(BeEmpty())
			})
		})
	}
}

func TestARefusedWriteIsRetriedEverLessOften(t *testing.T) {
	run(t, 10, func(w *world) {
		w.Refuse(isWrite, errRefused)
		w.see("tenant/w", "A", "")
		apitest.Pass(2 * time.Minute)
		w.Expect(w.Count(isWrite)).To(BeNumerically("<", 20))
		w.SetFault(nil)
		apitest.Pass(15 * time.Second)
		w.Expect(w.ledger.Gaps()).To(BeEmpty())
		w.Expect(w.records()).To(ConsistOf("w A Active"))
	})
}

func TestAFlushThatRunsOutOfPatienceNamesWhatIsLeft(t *testing.T) {
	run(t, 10, func(w *world) {
		w.SetFault(func(apitest.Request, func()) error { time.Sleep(3 * time.Second); return nil })
		w.see("slow/w", "A", "")
		w.Expect(w.ledger.Flush(w.t.Context(), time.Second)).To(ConsistOf(And(HaveField("Namespace", "slow"), HaveField("Queued", true))))
		w.Expect(w.ledger.Gaps()).To(BeEmpty())
		w.Expect(w.flush()).To(BeEmpty())
	})
}

func TestTheActiveLimitIsAGapOnlyWhereItRefuses(t *testing.T) {
	run(t, 1, func(w *world) {
		w.see("first/a", "A", "")
		w.flush()
		w.see("second/b", "A", "")
		w.Expect(w.flush()).To(ConsistOf(And(HaveField("Namespace", "second"), HaveField("Reason", v1alpha1.ReasonTooManyOperations))))
		w.see("first/a", "", "")
		apitest.Pass(time.Second)
		w.Expect(w.flush()).To(BeEmpty())
		w.Expect(w.records()).To(ConsistOf("a A Completed", "b A Active"))
	})
}

func TestABacklogDoesNotGrowWithoutLimit(t *testing.T) {
	run(t, 10, func(w *world) {
		release := make(chan struct{})
		w.SetFault(func(apitest.Request, func()) error { <-release; return errRefused })
		for n := range 10_100 {
			subject := fmt.Sprint("ns", n, "/w")
			w.see(subject, "A", "")
			w.ledger.Delete(types.UID(subject), nil)
		}
		w.see("last/running", "A", "")
		gaps := w.flush()
		w.Expect(gaps).To(HaveLen(10_001), "only operations that are over are dropped")
		w.Expect(gaps[0].Namespace).To(Equal("last"))
		w.t.Cleanup(func() { close(release) })
	})
}

func TestAfterARestoreTheStoredOperationsArePutRight(t *testing.T) {
	run(t, 10, func(w *world) {
		w.see("ns/moved", "A", "", "n1")
		w.see("ns/ended", "A", "")
		w.flush()
		restore := w.Backup()
		w.see("ns/moved", "A", "", "n2")
		w.see("ns/ended", "", "")
		w.see("ns/begun", "A", "")
		w.flush()
		apitest.Pass(time.Second)

		restore()
		w.source.Relist()
		apitest.Pass(3 * time.Second)
		w.Expect(w.flush()).To(BeEmpty())
		w.Expect(w.records()).To(ConsistOf("moved A Active", "ended A Completed", "begun A Active"))
		w.Expect(w.stored()).To(ContainElement(HaveField("Status.Nodes", ConsistOf("n2"))))
	})
}

func TestAnOperationWhoseEndIsRefusedIsDeleted(t *testing.T) {
	run(t, 10, func(w *world) {
		w.see("tenant/w", "A", "")
		w.flush()
		w.Refuse(apitest.Is(ifos, "create", "update", "delete"), errRefused)
		w.ledger.Delete("tenant/w", nil)
		w.Expect(w.flush()).To(ConsistOf(HaveField("Message", ContainSubstring("denied by policy"))))

		w.Refuse(isWrite, errRefused)
		apitest.Pass(time.Second)
		w.Expect(w.flush()).To(BeEmpty())
		w.Expect(w.records()).To(BeEmpty())
	})
}

func TestAnOperationThatAFinalizerKeepsIsCompletedOnceThatIsAllowed(t *testing.T) {
	run(t, 10, func(w *world) {
		w.see("tenant/w", "A", "")
		w.flush()
		held := w.stored()[0]
		held.Finalizers = []string{"example.com/archive"}
		manifest, err := json.Marshal(held)
		w.Expect(err).NotTo(HaveOccurred())
		w.Put(ifos, string(manifest))
		apitest.Pass(time.Second)

		w.Refuse(isWrite, errRefused)
		w.ledger.Delete("tenant/w", nil)
		apitest.Pass(time.Minute)
		w.Expect(w.flush()).To(ConsistOf(HaveField("Message", ContainSubstring("denied by policy"))))

		w.SetFault(nil)
		apitest.Pass(15 * time.Second)
		w.Expect(w.flush()).To(BeEmpty())
		w.Expect(w.records()).To(ConsistOf("w A Completed"))
	})
}
