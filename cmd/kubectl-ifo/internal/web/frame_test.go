package web

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/live"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/gate/gatetest"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

func busyCluster(nodes, operations int) live.Snapshot {
	var s live.Snapshot
	for i := range nodes {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("n", i)}}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		s.Nodes = append(s.Nodes, live.Node{Object: node, Report: gate.Report{Verdict: gate.Busy}})
	}
	template := gatetest.Operation("Deployment/shop/web", "RollingOut", "status: {message: 2 of 3 pods are updated, progress: 66}")
	for i := range operations {
		op, node := template.DeepCopy(), &s.Nodes[i%nodes]
		op.Name, op.Status.Nodes = fmt.Sprint("op-", i), []string{node.Object.Name}
		op.Spec.Subject.Name, op.Spec.Subject.UID = fmt.Sprint("web-", i), types.UID(op.Name)
		s.Operations, node.Blockers = append(s.Operations, op), append(node.Blockers, op)
	}
	return s
}

// edited returns the snapshot after a change to one operation.
func edited(s live.Snapshot, i int, edit func(*v1alpha1.InFlightOperation)) live.Snapshot {
	s.Operations = slices.Clone(s.Operations)
	s.Operations[i] = s.Operations[i].DeepCopy()
	edit(s.Operations[i])
	return s
}

func TestOnlyWhatChangedIsSent(t *testing.T) {
	g, e, sent := NewWithT(t), &encoder{}, &frame{}
	send := func(s live.Snapshot) message {
		before := sent
		sent = e.encode(s)
		return sent.since(before)
	}
	row := func(part string) OmegaMatcher {
		return WithTransform(func(row json.RawMessage) string { return string(row) }, ContainSubstring(part))
	}
	s := busyCluster(2, 4)
	g.Expect(send(s)).To(And(HaveField("Nodes.Set", HaveLen(2)), HaveField("Operations.Set", HaveLen(4))))
	g.Expect(send(s)).To(And(HaveField("Nodes", BeZero()), HaveField("Operations", BeZero())))

	parent := func(name string) func(*v1alpha1.InFlightOperation) {
		return func(op *v1alpha1.InFlightOperation) {
			op.Status.Parent = &v1alpha1.Parent{Kind: "Deployment", Namespace: "shop", Name: name}
		}
	}
	s = edited(s, 0, parent("web-1"))
	g.Expect(send(s)).To(And(HaveField("Nodes", BeZero()), HaveField("Operations.Set", ConsistOf(row(`"id":"op-0"`)))))
	s = edited(s, 1, parent("web-2"))
	g.Expect(send(s).Operations.Set).To(ConsistOf(row(`"id":"op-1"`),
		row(`["apps","shop","Deployment/web-2","Deployment/web-1","Deployment/web-0"]`)), "a child moves with its parent")
	s.Operations = s.Operations[:3]
	g.Expect(send(s).Operations).To(Equal(changes{Gone: []string{"op-3"}}))
}

func TestANodeIsFreeOnlyIfItIsClearAndInService(t *testing.T) {
	for _, c := range []struct {
		verdict  gate.Verdict
		standing schedule.Standing
		permit   v1alpha1.PermitPhase
		want     state
	}{
		{gate.Clear, schedule.Standing{Ready: true}, "", free},
		{gate.CannotTell, schedule.Standing{Ready: true}, "", unknown},
		{"", schedule.Standing{Ready: true}, "", unknown},
		{gate.Clear, schedule.Standing{}, "", out},
		{gate.Clear, schedule.Standing{Ready: true, Cordoned: true}, "", out},
		{gate.Clear, schedule.Standing{Ready: true, Parked: true}, "", out},
		{gate.Clear, schedule.Standing{Ready: true, Tainted: true}, "", waiting},
		{gate.Clear, schedule.Standing{Ready: true, Tainted: true, Granted: true}, "", out},
		{gate.Clear, schedule.Standing{Ready: true, Cordoned: true}, v1alpha1.PermitWaiting, waiting},
		{gate.Clear, schedule.Standing{}, v1alpha1.PermitWaiting, out},
		{gate.Clear, schedule.Standing{Ready: true}, v1alpha1.PermitGranted, out},
		{gate.CannotTell, schedule.Standing{}, v1alpha1.PermitRecovering, recovering},
	} {
		var leading *v1alpha1.MaintenancePermit
		if c.permit != "" {
			leading = &v1alpha1.MaintenancePermit{Status: v1alpha1.MaintenancePermitStatus{Phase: c.permit}}
		}
		got, _ := stateOf(live.Node{Report: gate.Report{Verdict: c.verdict}}, c.standing, leading)
		NewWithT(t).Expect(got).To(Equal(c.want), "%+v", c)
	}
}

// BenchmarkUpdate encodes a change to one of 10,000 operations on 500 nodes, beside sending everything again.
func BenchmarkUpdate(b *testing.B) {
	for _, whole := range []bool{false, true} {
		b.Run(map[bool]string{false: "page", true: "baseline"}[whole], func(b *testing.B) {
			s, e := busyCluster(500, 10_000), &encoder{}
			sent, size := e.encode(s), 0
			for b.Loop() {
				if whole {
					e, sent = &encoder{}, &frame{}
				}
				s = edited(s, 0, func(op *v1alpha1.InFlightOperation) { *op.Status.Progress++ })
				next := e.encode(s)
				sent, size = next, len(marshal(next.since(sent)))
			}
			b.ReportMetric(float64(size), "bytes/message")
		})
	}
}
