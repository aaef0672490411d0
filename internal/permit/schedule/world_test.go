package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// monday is noon, UTC.
var monday = time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)

// world is what the scheduler reads and writes, with the API server's rules for versions.
// Objects are replaced and never changed, so a reading stays as it was.
type world struct {
	t       testing.TB
	now     time.Time
	version int

	state        State
	stateVersion int
	permits      map[string]*v1alpha1.MaintenancePermit
	nodes        map[string]*corev1.Node
	policies     []*permit.Policy

	// A node with no entry in these has evictable pods, has no Lease, and is clear.
	pods     map[string]Fact[Pods]
	leases   map[string]int
	due      map[string]bool
	verdicts map[Question]gate.Report
}

func newWorld(t testing.TB, nodes ...string) *world {
	w := &world{
		t: t, now: monday, permits: map[string]*v1alpha1.MaintenancePermit{}, nodes: map[string]*corev1.Node{},
		pods: map[string]Fact[Pods]{}, leases: map[string]int{}, due: map[string]bool{}, verdicts: map[Question]gate.Report{},
	}
	for _, name := range nodes {
		w.addNode(name)
	}
	return w
}

func (w *world) nextVersion() string {
	w.version++
	return strconv.Itoa(w.version)
}

func (w *world) timestamp() metav1.Time { return metav1.NewTime(w.now.Truncate(time.Second)) }

func (w *world) addNode(name string) {
	w.nodes[name] = &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: name, UID: types.UID(w.nextVersion()), CreationTimestamp: metav1.NewTime(monday.Add(-24 * time.Hour)), Labels: map[string]string{},
	}}
	w.setReady(name, corev1.ConditionTrue)
}

func (w *world) editNode(name string, edit func(*corev1.Node)) {
	node := w.nodes[name].DeepCopy()
	edit(node)
	node.ResourceVersion = w.nextVersion()
	w.nodes[name] = Slim(node)
}

func (w *world) setReady(name string, status corev1.ConditionStatus) {
	w.editNode(name, func(node *corev1.Node) {
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: status, LastTransitionTime: w.timestamp()}}
	})
}

func (w *world) cordon(name string, cordoned bool) {
	w.editNode(name, func(node *corev1.Node) { node.Spec.Unschedulable = cordoned })
}

func (w *world) label(name, key, value string) {
	w.editNode(name, func(node *corev1.Node) { node.Labels[key] = value })
}

func (w *world) addPolicy(name, spec string) {
	w.t.Helper()
	object := &v1alpha1.MaintenancePolicy{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := yaml.UnmarshalStrict([]byte(spec), &object.Spec); err != nil {
		w.t.Fatal(err)
	}
	w.policies = append(w.policies, permit.Parse(object))
}

// ask creates a permit, and returns its name. Names sort in the order of asking.
func (w *world) ask(node string, edits ...func(*v1alpha1.MaintenancePermitSpec)) string {
	version := w.nextVersion()
	name := fmt.Sprintf("p%05d-%s", w.version, node)
	request := &v1alpha1.MaintenancePermit{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), ResourceVersion: version, Generation: 1, CreationTimestamp: w.timestamp()},
		Spec:       v1alpha1.MaintenancePermitSpec{Node: node, Holder: "night"},
	}
	for _, edit := range edits {
		edit(&request.Spec)
	}
	w.permits[name] = request
	return name
}

func forced(spec *v1alpha1.MaintenancePermitSpec)      { spec.Force, spec.Reason = true, "fire" }
func forEviction(spec *v1alpha1.MaintenancePermitSpec) { spec.ForEviction = true }
func byDay(spec *v1alpha1.MaintenancePermitSpec)       { spec.Holder = "day" }

func (w *world) editPermit(name string, edit func(*v1alpha1.MaintenancePermit)) {
	request := w.permits[name].DeepCopy()
	edit(request)
	request.ResourceVersion = w.nextVersion()
	w.permits[name] = request
}

func (w *world) release(name string) {
	w.editPermit(name, func(request *v1alpha1.MaintenancePermit) {
		request.Spec.Released = true
		request.Generation++
	})
}

// setBusy records a Job on the node, or with false its end.
func (w *world) setBusy(node string, busy bool) {
	report := gate.Report{Verdict: gate.Clear}
	if busy {
		job := &v1alpha1.InFlightOperation{ObjectMeta: metav1.ObjectMeta{Name: "job-" + node}}
		job.Spec = v1alpha1.InFlightOperationSpec{Operation: "Running", Subject: v1alpha1.Subject{Kind: "Job", Namespace: "ci", Name: "on-" + node}}
		job.Status.Nodes = []string{node}
		report = gate.Report{Verdict: gate.Busy, Blockers: []*v1alpha1.InFlightOperation{job}}
	}
	w.setVerdict(node, report)
}

func (w *world) setVerdict(node string, report gate.Report) {
	w.verdicts[Question{Node: node}], w.verdicts[Question{Node: node, ForEviction: true}] = report, report
}

func (w *world) read() Input {
	return Input{
		Now: w.now, State: w.state, Permits: slices.Collect(maps.Values(w.permits)),
		Policies: w.policies, Nodes: maps.Clone(w.nodes), KeepFor: 24 * time.Hour,
	}
}

// decide supplies the facts that the scheduler asks for, and no others.
func (w *world) decide(input Input) Plan {
	input.Facts = NewFacts()
	for {
		plan := Decide(input)
		if plan.Missing.Empty() {
			return plan
		}
		for node := range plan.Missing.Pods {
			pods, set := w.pods[node]
			pods.Value.Evictable = pods.Value.Evictable || !set
			input.Facts.Pods[node] = pods
		}
		for node := range plan.Missing.Leases {
			input.Facts.Leases[node] = Fact[string]{}
			if renewals := w.leases[node]; renewals > 0 {
				input.Facts.Leases[node] = Fact[string]{Value: strconv.Itoa(renewals)}
			}
		}
		for name := range plan.Missing.DaemonPodsDue {
			input.Facts.DaemonPodsDue[name] = Fact[bool]{Value: w.due[name]}
		}
		for question := range plan.Missing.Verdicts {
			report, set := w.verdicts[question]
			if !set {
				report.Verdict = gate.Clear
			}
			input.Facts.Verdicts[question] = report
		}
	}
}

// writeState stores the state, through its encoding, if the stored one still has the given version.
func (w *world) writeState(state State, version int) bool {
	if version != w.stateVersion {
		return false
	}
	decoded, err := DecodeState(state.Encode())
	if err != nil {
		w.t.Fatal(err)
	}
	w.state = decoded
	w.stateVersion++
	return true
}

func (w *world) writeTaint(taint Taint) {
	if stored := w.nodes[taint.Node.Name]; stored != nil && stored.ResourceVersion == taint.Node.ResourceVersion {
		w.editNode(stored.Name, func(node *corev1.Node) { node.Spec.Taints = taint.Taints })
	}
}

func (w *world) writeStatus(update Update) bool {
	stored := w.permits[update.Permit.Name]
	if stored == nil || stored.ResourceVersion != update.Permit.ResourceVersion {
		return false
	}
	// The API server ignores a write that changes nothing, so the version stays.
	if stored.Status.Message != update.Status.Message || stored.Status.Phase != update.Status.Phase ||
		stored.Status.ObservedGeneration != update.Status.ObservedGeneration || Overdue(stored.Status) != Overdue(update.Status) {
		w.editPermit(stored.Name, func(request *v1alpha1.MaintenancePermit) { request.Status = update.Status })
	}
	return true
}

// pass decides once, and writes all that follows.
func (w *world) pass(proven sets.Set[Ticket]) Plan {
	input := w.read()
	input.Proven = proven
	plan := w.decide(input)
	if plan.State != nil {
		w.writeState(*plan.State, w.stateVersion)
	}
	for _, taint := range plan.Taints {
		w.writeTaint(taint)
	}
	for _, update := range slices.Concat(plan.Updates, plan.Notes) {
		w.writeStatus(update)
	}
	for _, record := range plan.Expired {
		delete(w.permits, record.Name)
	}
	return plan
}

// settle runs the scheduler, with every proof succeeding at once, until it has nothing to write.
func (w *world) settle() {
	w.t.Helper()
	var plan Plan
	for range 20 {
		if plan = w.pass(plan.Prove); !plan.NeedsConsistentInput() && len(plan.Notes)+len(plan.Expired)+len(plan.Prove) == 0 {
			return
		}
	}
	w.t.Fatalf("the scheduler never stops writing: %+v", plan)
}

// after lets time pass, and settles.
func (w *world) after(d time.Duration) {
	w.t.Helper()
	w.now = w.now.Add(d)
	w.settle()
}

// renew renews the node's Lease, and settles.
func (w *world) renew(node string) {
	w.t.Helper()
	w.leases[node]++
	w.settle()
}

// finish releases a permit, and lets its node recover.
func (w *world) finish(name string) {
	w.t.Helper()
	w.release(name)
	w.settle()
	w.after(time.Minute)
	w.renew(w.permits[name].Spec.Node)
}

// status returns PHASE/REASON.
func (w *world) status(name string) string {
	return string(w.permits[name].Status.Phase) + "/" + Reason(w.permits[name].Status)
}

func (w *world) message(name string) string { return w.permits[name].Status.Message }

func (w *world) slots() []string { return slices.Sorted(maps.Keys(w.state.Slots)) }

func (w *world) tainted() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(w.nodes)), func(name string) bool { return !slices.ContainsFunc(w.nodes[name].Spec.Taints, ours) })
}
