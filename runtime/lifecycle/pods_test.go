package lifecycle_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

const placedRules = rules + `
podsExpression: "{'selector': {'matchLabels': {'app': object.?app.orValue('web')}}}"`

// placedWorld is a world whose operations are placed by the pods labelled app=web.
type placedWorld struct {
	*world
	pods *placement.Index
}

func newPlacedWorld(t *testing.T) *placedWorld {
	w := &placedWorld{world: newWorld(t), pods: placement.NewIndex()}
	w.define("a", placedRules)
	w.know(true)
	return w
}

func (w *placedWorld) know(known bool) []lifecycle.Record {
	w.pods.SetKnown("", known)
	return w.SetPods(w.pods)
}

func (w *placedWorld) put(name, app, node, state string) []lifecycle.Record {
	return w.PodChanged(w.pods.Put(placement.Decode(fmt.Sprintf(
		`{"metadata":{"namespace":"ns","name":%q,"labels":{"app":%q}},"spec":{"nodeName":%q},"status":{"containerStatuses":[{"state":%s}]}}`,
		name, app, node, state))))
}

func (w *placedWorld) run(name, node string) []lifecycle.Record {
	return w.put(name, "web", node, `{"running":{}}`)
}

func (w *placedWorld) remove(name string) []lifecycle.Record {
	return w.PodChanged(w.pods.Delete("ns", name))
}

func on(nodes ...string) OmegaMatcher {
	return ConsistOf(And(HaveField("Nodes", append([]string{}, nodes...)), HaveField("PartialNodes", BeEmpty())))
}

func partlyOn(nodes ...string) OmegaMatcher {
	return ConsistOf(And(HaveField("Nodes", BeNil()), HaveField("PartialNodes", ConsistOf(nodes))))
}

func TestAnOperationFollowsItsPods(t *testing.T) {
	w := newPlacedWorld(t)
	w.Expect(w.see("start: true")).To(on())
	w.Expect(w.run("a", "n1")).To(on("n1"))
	w.Expect(w.run("b", "n1")).To(BeEmpty())
	w.Expect(w.put("other", "db", "n3", `{"running":{}}`)).To(BeEmpty())
	w.Expect(w.put("c", "web", "n2", `{"waiting":{"reason":"ErrImagePull"}}`)).To(And(on("n1"), HaveEach(HaveField("Cause", "pod c: ImagePullBackOff"))))
	w.Expect(w.see("start: true")).To(BeEmpty())
	w.remove("b")
	w.Expect(w.put("a", "relabelled", "n1", `{"running":{}}`)).To(on())

	w.Expect(w.see("start: true, app: db")).To(And(on("n3"), HaveEach(HaveField("Cause", ""))))
	w.Expect(w.run("d", "n4")).To(BeEmpty(), "it no longer selects this pod")
	w.Expect(w.remove("other")).To(on())
}

func TestPlacementGoesOnWhileNoRuleMatches(t *testing.T) {
	for name, state := range map[string]string{"during the debounce": "start: false", "while the rule is unknown": ""} {
		t.Run(name, func(t *testing.T) {
			w := newPlacedWorld(t)
			w.run("a", "n1")
			w.see("start: true")
			w.see(state)
			w.Expect(w.remove("a")).To(And(are("Start"), on()))
			w.Expect(w.run("b", "n2")).To(on("n2"))
		})
	}
}

func TestUnknownPodsLeaveTheLastNodesAsPartial(t *testing.T) {
	w := newPlacedWorld(t)
	w.run("a", "n1")
	w.see("start: true")
	w.Expect(w.know(false)).To(partlyOn("n1"))
	w.Expect(w.see("start: true, message: changed")).To(partlyOn("n1"))
	w.Expect(w.remove("a")).To(BeEmpty())
	w.Expect(w.know(true)).To(on())

	never := newWorld(t)
	never.define("a", placedRules)
	never.Expect(never.see("start: true")).To(partlyOn(), "a tracker that was given no pods")
}

func TestACompletedRecordListsEveryNodeThatItInvolved(t *testing.T) {
	w := newPlacedWorld(t)
	w.see("start: true")
	w.run("a", "n2")
	w.remove("a")
	w.run("b", "n1")
	w.remove("b")
	w.Expect(w.see("start: false, outcome: Succeeded")).To(And(are("Start Succeeded"), on("n1", "n2")))
	w.Expect(w.run("c", "n3")).To(BeEmpty())

	w.see("start: true")
	w.know(false)
	w.Expect(w.Delete(w.uid)).To(partlyOn("n3"))
	w.Expect(w.know(true)).To(BeEmpty())
}

func TestAnAdoptedRecordKeepsItsPlacementUntilItIsEvaluated(t *testing.T) {
	earlier := newPlacedWorld(t)
	earlier.run("a", "n1")
	earlier.put("b", "web", "n2", `{"waiting":{"reason":"CrashLoopBackOff"}}`)
	stored := earlier.see("start: true")[0].Object(1)

	w := newPlacedWorld(t)
	w.setScopes(w.scope("a", true))
	w.Expect(w.Adopt(stored)[0].Object(1).Status).To(And(HaveField("Nodes", []string{"n1"}), HaveField("Cause", "pod b: CrashLoopBackOff")))
	w.Expect(w.run("c", "n3")).To(BeEmpty())
	w.Expect(w.know(false)).To(BeEmpty())
	w.Expect(w.see("start: true")).To(partlyOn("n1"))
	w.Expect(w.know(true)).To(on("n3"))
	w.Expect(w.Delete(w.uid)).To(on("n1", "n3"))
}

func TestAGracePeriodFollowsThePodsThatTheSubjectSelectsNow(t *testing.T) {
	w := newPlacedWorld(t)
	w.define("a", rules+"\nnodesExpression: object.nodes\npodsExpression: \"{'selector': {'matchLabels': {'app': object.app}}}\"")
	w.run("a", "n1")
	w.put("b", "db", "n2", `{"running":{}}`)
	w.Expect(w.see("start: true, app: web, nodes: [n9]")).To(on("n1", "n9"))
	w.Expect(w.see("start: false, nodes: []")).To(BeEmpty(), "a selector that is unknown now is as it was, and so are the named nodes")
	w.Expect(w.see("start: false, app: db")).To(And(are("Start"), on("n2", "n9")))
	w.Expect(w.remove("b")).To(on("n9"))
}

func TestAnAdoptedRecordThatNoLongerMatchesLetsGoOfNodesThatItsPodsHaveLeft(t *testing.T) {
	const named = placedRules + "\nnodesExpression: object.?nodes"
	earlier := newPlacedWorld(t)
	earlier.define("a", named)
	earlier.run("a", "n1")
	stored := earlier.see("start: true, nodes: [n9]")[0].Object(1)

	w := newPlacedWorld(t)
	w.define("a", named)
	w.run("b", "n2")
	w.setScopes(w.scope("a", true))
	w.Adopt(stored)
	w.see("start: false")
	w.setScopes(w.scope("a", false))
	w.Expect(w.Active()).To(on("n1", "n9"), "either may be a node that it named")
	w.Expect(w.see("start: false, nodes: [n9]")).To(And(are("Start"), on("n2", "n9")))
	w.Expect(w.remove("b")).To(on("n9"))
}

func TestNodesThatAnOperationHasLeftSurviveARestart(t *testing.T) {
	earlier := newPlacedWorld(t)
	earlier.see("start: true")
	earlier.run("a", "n1")
	earlier.run("b", "n2")
	stored := earlier.remove("a")[0].Object(1)
	earlier.Expect(stored.Status).To(And(HaveField("Nodes", []string{"n2"}), HaveField("FormerNodes", []string{"n1"})))

	w := newPlacedWorld(t)
	w.run("c", "n3")
	w.Adopt(stored)
	w.Expect(w.see("start: true")).To(And(on("n3"), HaveEach(HaveField("FormerNodes", []string{"n1", "n2"}))))
	w.Expect(w.see("start: false, outcome: Succeeded")).To(And(on("n1", "n2", "n3"), HaveEach(HaveField("FormerNodes", BeEmpty()))))
}

func TestRuleSetsThatShareAnOperationLoseNoNodes(t *testing.T) {
	w := newPlacedWorld(t)
	w.define("b", "drains: true\nnodesExpression: object.?nodes\nrules: [{operation: Start, expression: object.start}]")
	w.run("a", "n1")
	w.Expect(w.see("start: true")).To(And(partlyOn("n1"), HaveEach(HaveField("Drains", true))))
	w.Expect(w.see("start: true, nodes: [n2, '']")).To(partlyOn("n1", "n2"))
	w.Expect(w.see("start: true, nodes: [n2]")).To(on("n1", "n2"))
}

func TestInterruptibleFollowsTheAnnotationEvenDuringTheDebounce(t *testing.T) {
	w := newWorld(t)
	annotated := func(value string) lifecycle.Subject {
		return lifecycle.SubjectOf(map[string]any{"metadata": map[string]any{
			"uid": "u", "annotations": map[string]any{v1alpha1.AnnotationInterruptible: value}}})
	}
	_, matching := w.evaluate("start: true")
	_, stopped := w.evaluate("start: false")
	w.Expect(w.Observe(annotated("true"), matching...)[0].Object(1).Status.Interruptible).To(BeTrue())
	w.Expect(w.Observe(annotated("yes"), stopped...)).To(And(are("Start"), HaveEach(HaveField("Subject.Interruptible", false))))
}

func TestARecordIsSmallWhateverItsSubjectHolds(t *testing.T) {
	w := newWorld(t)
	w.define("a", rules+"\nnodesExpression: object.nodes\nlabelExpressions: [{key: a, expression: object.message}]")
	huge := strings.Repeat("<", 300_000)
	var nodes []any
	for i := range placement.MaxNodes {
		nodes = append(nodes, fmt.Sprint(i, huge[:240]))
	}
	subject := lifecycle.Subject{Subject: v1alpha1.Subject{APIVersion: huge, Kind: huge, Name: huge, UID: "u"}}
	for i := range 1000 {
		subject.OwnerReferences = append(subject.OwnerReferences, metav1.OwnerReference{APIVersion: huge, Kind: huge, Name: huge, Controller: new(i == 999)})
	}
	records := w.Observe(subject, w.programs["a"].Evaluate(map[string]any{"start": true, "message": huge, "nodes": nodes}))

	stored := records[0].Object(1)
	data, err := json.Marshal(stored)
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(len(data)).To(BeNumerically("<", 1<<20), "etcd refuses 1.5 MiB")
	w.Expect(stored.Spec.Subject.OwnerReferences).To(ContainElement(HaveField("Controller", HaveValue(BeTrue()))))
	w.Expect(stored.Status.Nodes).To(BeNil(), "a list that was cut short must not read as whole")
	w.Expect(stored.Status.PartialNodes).NotTo(BeEmpty())
}
