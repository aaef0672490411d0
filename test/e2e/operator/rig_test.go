// Package operator tests the manager, as its own process and with only the rights we ship,
// through the faults of a real control plane.
package operator

import (
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

var raceDetector = func() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}()

// reaction is how soon the operator must react to an event. The race detector slows it several times over.
var reaction = func() time.Duration {
	if raceDetector {
		return 20 * time.Second
	}
	return 5 * time.Second
}()

const (
	debounce = time.Second
	// beatGap is longer than the time between two heartbeats.
	beatGap = 3 * time.Second
	poll    = 50 * time.Millisecond
	// later is ample for the operator to give up waiting for a proof or a write.
	later = time.Minute

	widgets = "target: {group: test.example, version: v1, resource: widgets}\n"
	// busyRule detects Busy on a widget whose phase is Busy.
	busyRule = "rules: [{operation: Busy, expression: \"has(object.status.phase) && object.status.phase == 'Busy'\"}]\n"
)

// rig is a control plane with our CRDs, and a Widget CRD that the manager may read.
type rig struct {
	*controlplane.Cluster
	*WithT
	t *testing.T
}

func newRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	return rigOn(t, controlplane.Borrow(t))
}

func rigOn(t *testing.T, cluster *controlplane.Cluster) *rig {
	t.Helper()
	r := &rig{Cluster: cluster, WithT: NewWithT(t), t: t}
	r.Apply(t, controlplane.Path("kustomize/operator"))
	r.define("Widget", "widgets", "v1")
	r.grant("widgets", "", "get, list, watch")
	return r
}

func (r *rig) define(kind, plural string, served ...string) *unstructured.Unstructured {
	r.t.Helper()
	var versions strings.Builder
	for _, version := range []string{"v1", "v2"} {
		fmt.Fprintf(&versions, "  - {name: %s, served: %t, storage: %t, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}\n",
			version, slices.Contains(served, version), version == "v1")
	}
	return r.ApplyYAML(r.t, fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.test.example}
spec:
  group: test.example
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
%[3]s`, kind, plural, versions.String()))[0]
}

// grant sets what the manager may do with a resource, in one namespace or everywhere.
func (r *rig) grant(resource, namespace, verbs string) {
	r.t.Helper()
	role, where := "ClusterRole", ""
	if namespace != "" {
		role, where = "Role", ", namespace: "+namespace
	}
	r.ApplyYAML(r.t, fmt.Sprintf(`
apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]s
metadata: {name: read-%[2]s%[3]s}
rules: [{apiGroups: ["*"], resources: [%[2]s], verbs: [%[4]s]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: %[1]sBinding
metadata: {name: read-%[2]s%[3]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[1]s, name: read-%[2]s}
subjects: [{kind: ServiceAccount, name: ifo-manager, namespace: ifo-system}]`, role, resource, where, verbs))
}

// options keep history and shorten the grace period; the given settings come after, and win.
func options(env ...string) controlplane.ManagerOptions {
	return controlplane.ManagerOptions{Env: append([]string{"DEBOUNCE_THRESHOLD=" + debounce.String(), "RETAIN_COMPLETED_IFOS=true"}, env...)}
}

func (r *rig) start(env ...string) *controlplane.Manager {
	r.t.Helper()
	return r.StartManager(r.t, options(env...))
}

func (r *rig) ruleSet(name, spec string) *unstructured.Unstructured {
	r.t.Helper()
	indented := regexp.MustCompile(`(?m)^`).ReplaceAllString(spec, "  ")
	return r.ApplyYAML(r.t, fmt.Sprintf("apiVersion: ifo.kubevirt.io/v1alpha1\nkind: OperationRuleSet\nmetadata: {name: %s}\nspec:\n%s", name, indented))[0]
}

// widget creates or replaces a widget in the default namespace.
func (r *rig) widget(name, status string) *unstructured.Unstructured {
	r.t.Helper()
	return r.object("Widget", "{name: "+name+"}", status)
}

func (r *rig) object(kind, metadata, status string) *unstructured.Unstructured {
	r.t.Helper()
	return r.ApplyYAML(r.t, fmt.Sprintf("apiVersion: test.example/v1\nkind: %s\nmetadata: %s\nstatus: {%s}", kind, metadata, status))[0]
}

func (r *rig) delete(object client.Object) {
	r.t.Helper()
	r.Expect(r.Client.Delete(r.t.Context(), object)).To(Succeed())
}

func (r *rig) operations() ([]v1alpha1.InFlightOperation, error) {
	var list v1alpha1.InFlightOperationList
	err := r.Client.List(r.t.Context(), &list)
	return list.Items, err
}

// records describes each stored operation as "subject/operation", followed by " outcome" once it has one.
func (r *rig) records() ([]string, error) {
	operations, err := r.operations()
	records := []string{}
	for _, operation := range operations {
		record := operation.Spec.Subject.Name + "/" + operation.Spec.Operation
		if !operation.Active() {
			record += " " + string(operation.Status.Outcome)
		}
		records = append(records, record)
	}
	return records, err
}

func (r *rig) soon(actual any) AsyncAssertion {
	r.t.Helper()
	return r.Eventually(actual, reaction, poll)
}

func (r *rig) expectRecords(want ...string) {
	r.t.Helper()
	r.soon(r.records).Should(ConsistOf(want))
}

// expectAfterGrace is expectRecords for a change that waits for the grace period.
func (r *rig) expectAfterGrace(want ...string) {
	r.t.Helper()
	r.Eventually(r.records, debounce+reaction, poll).Should(ConsistOf(want))
}

// expectSteady asserts that the records stay as given for longer than a grace period.
func (r *rig) expectSteady(want ...string) {
	r.t.Helper()
	r.Consistently(r.records, 2*debounce, poll).Should(ConsistOf(want))
}

// active returns the one Active operation of a subject.
func (r *rig) active(subject string) func() (*v1alpha1.InFlightOperation, error) {
	return func() (*v1alpha1.InFlightOperation, error) {
		operations, err := r.operations()
		operations = slices.DeleteFunc(operations, func(o v1alpha1.InFlightOperation) bool { return !o.Active() || o.Spec.Subject.Name != subject })
		if err != nil || len(operations) != 1 {
			return nil, fmt.Errorf("%s has %d Active operations (%w)", subject, len(operations), err)
		}
		return &operations[0], nil
	}
}

func (r *rig) awaitActive(subject string) (found *v1alpha1.InFlightOperation) {
	r.t.Helper()
	r.soon(func() (err error) { found, err = r.active(subject)(); return err }).Should(Succeed())
	return found
}

// expectCondition waits for a ruleset to have, at its generation, a condition such as "Ready=True/Watching", and returns its status.
func (r *rig) expectCondition(ruleSet, want string) (status v1alpha1.OperationRuleSetStatus) {
	r.t.Helper()
	r.soon(func(g Gomega) {
		var object v1alpha1.OperationRuleSet
		g.Expect(r.Client.Get(r.t.Context(), client.ObjectKey{Name: ruleSet}, &object)).To(Succeed())
		status = object.Status
		g.Expect(status.ObservedGeneration).To(Equal(object.Generation))
		g.Expect(conditionsOf(status)).To(ContainElement(want))
	}).Should(Succeed())
	return status
}

func (r *rig) statusOf(ruleSet string) v1alpha1.OperationRuleSetStatus {
	r.t.Helper()
	var object v1alpha1.OperationRuleSet
	r.Expect(r.Client.Get(r.t.Context(), client.ObjectKey{Name: ruleSet}, &object)).To(Succeed())
	return object.Status
}

func (r *rig) expectReady(ruleSet string) {
	r.t.Helper()
	r.expectCondition(ruleSet, "Ready=True/Watching")
	r.soon(func() []string { return conditionsOf(r.expectCondition(ruleSet, "Ready=True/Watching")) }).
		Should(ConsistOf("Ready=True/Watching", "Validated=True/Valid"))
}

func conditionsOf(status v1alpha1.OperationRuleSetStatus) (conditions []string) {
	for _, condition := range status.Conditions {
		conditions = append(conditions, fmt.Sprintf("%s=%s/%s", condition.Type, condition.Status, condition.Reason))
	}
	return conditions
}

func messageOf(status v1alpha1.OperationRuleSetStatus, condition string) string {
	return meta.FindStatusCondition(status.Conditions, condition).Message
}

func (r *rig) lastBeat() *metav1.MicroTime {
	var lease coordinationv1.Lease
	err := r.Client.Get(r.t.Context(), client.ObjectKey{Namespace: controlplane.OperatorNamespace, Name: v1alpha1.HeartbeatLease}, &lease)
	r.Expect(client.IgnoreNotFound(err)).To(Succeed())
	return lease.Spec.RenewTime
}

func (r *rig) expectBeat() {
	r.t.Helper()
	r.soon(r.lastBeat).ShouldNot(Equal(r.lastBeat()))
}

// awaitTrustedBeat returns at the first renewal that is followed by every ruleset reading Ready and not Degraded, which is when a gate may look.
func (r *rig) awaitTrustedBeat() {
	r.t.Helper()
	last, began := r.lastBeat(), time.Now()
	r.Eventually(func(g Gomega) {
		previous := last
		last = r.lastBeat()
		g.Expect(last).NotTo(Equal(previous))
		g.Expect(last.Time).To(BeTemporally(">", began), "a killed manager's last renewal may be stored late")
		var ruleSets v1alpha1.OperationRuleSetList
		g.Expect(r.Client.List(r.t.Context(), &ruleSets)).To(Succeed())
		for _, ruleSet := range ruleSets.Items {
			g.Expect(ruleSet.Status.ObservedGeneration).To(Equal(ruleSet.Generation))
			g.Expect(conditionsOf(ruleSet.Status)).To(And(ContainElement("Ready=True/Watching"), Not(ContainElement(HavePrefix("Degraded=True")))))
		}
	}, 3*reaction, poll/5).Should(Succeed())
}

// expectNoBeat allows for a renewal that was already under way, and for one that began before the manager learned of the fault.
func (r *rig) expectNoBeat() {
	r.t.Helper()
	last, since, renewals := r.lastBeat(), time.Now(), 0
	r.Eventually(func() time.Duration {
		quiet := time.Since(since)
		if now := r.lastBeat(); !now.Equal(last) {
			last, since, quiet = now, time.Now(), 0
			renewals++
			r.Expect(renewals).To(BeNumerically("<=", 2), "the heartbeat goes on")
		}
		return quiet
	}, later, poll).Should(BeNumerically(">", beatGap))
}

// metric returns the value of the series, written as in the text format, or -1 if there is none.
func (r *rig) metric(manager *controlplane.Manager, series string) func() float64 {
	pattern := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`)
	return func() float64 {
		found := pattern.FindStringSubmatch(manager.Metrics(r.t))
		if found == nil {
			return -1
		}
		value, err := strconv.ParseFloat(found[1], 64)
		r.Expect(err).NotTo(HaveOccurred())
		return value
	}
}

// widgetOnRecord makes a Busy widget, and waits for its operation.
func (r *rig) widgetOnRecord(name string) *unstructured.Unstructured {
	r.t.Helper()
	subject := r.widget(name, "phase: Busy")
	r.awaitActive(name)
	return subject
}
