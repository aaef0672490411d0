package permits

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// oneDaemonSet serves a DaemonSet and a node, and no pods.
type oneDaemonSet struct {
	client.Client
	set             appsv1.DaemonSet
	node            corev1.Node
	getErr, listErr error
}

func (o *oneDaemonSet) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	*into.(*appsv1.DaemonSet) = o.set
	return o.getErr
}

func (o *oneDaemonSet) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	if nodes, ok := into.(*corev1.NodeList); ok {
		nodes.Items = []corev1.Node{o.node}
	}
	return o.listErr
}

func TestAMissingDaemonSetPodIsAwaitedIfItBelongsOnTheNode(t *testing.T) {
	template := func(spec string) string { return "spec: {template: {spec: {" + spec + "}}}" }
	zone := func(name string) string {
		return template("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
			"{nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [" + name + "]}]}]}}}")
	}
	for _, c := range []struct {
		name, set, taint string
		awaited          bool
	}{
		{"the status still counts the lost pod as ready", "status: {desiredNumberScheduled: 3, currentNumberScheduled: 3, numberReady: 3}", "", true},
		{"the status still counts the lost pod as scheduled", "status: {desiredNumberScheduled: 3, currentNumberScheduled: 3, numberReady: 2}", "", true},
		{"the node is still tainted from its outage", "", "{key: node.kubernetes.io/not-ready, effect: NoSchedule}", true},
		{"the node's network is not up yet", "", "{key: node.kubernetes.io/network-unavailable, effect: NoSchedule}", true},
		{"the node is cordoned", "", "{key: node.kubernetes.io/unschedulable, effect: NoSchedule}", true},
		{"a taint is only a preference", "", "{key: gpu, effect: PreferNoSchedule}", true},
		{"a taint is tolerated", template("tolerations: [{key: gpu, operator: Exists}]"), "{key: gpu, effect: NoSchedule}", true},
		{"a taint is not tolerated", template("tolerations: [{key: other, operator: Exists}]"), "{key: gpu, effect: NoSchedule}", false},
		{"an overdue permit's taint is still there", "", "{key: ifo.kubevirt.io/maintenance, value: granted, effect: NoSchedule}", false},
		{"the affinity matches", zone("a"), "", true},
		{"the affinity does not match", zone("b"), "", false},
		{"the template names the node", template("nodeName: n1"), "", true},
		{"the template names another node", template("nodeName: n2"), "", false},
		{"it has left the node, and cannot create a pod for another",
			template("nodeSelector: {zone: b}") + ", status: {desiredNumberScheduled: 2, currentNumberScheduled: 1, numberReady: 1}", "", false},
		{"its deletion waits for a finalizer", `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}`, "", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			cluster := &oneDaemonSet{}
			g.Expect(yaml.UnmarshalStrict([]byte("{"+c.set+"}"), &cluster.set)).To(Succeed())
			g.Expect(yaml.UnmarshalStrict([]byte("{metadata: {name: n1, labels: {zone: a}}, spec: {taints: ["+c.taint+"]}}"), &cluster.node)).To(Succeed())
			g.Expect((&Controller{live: cluster}).readDaemonPodDue(t.Context(), "n1/sys/csi")).To(Equal(c.awaited))
		})
	}
}

func TestADeletedDaemonSetIsNotAwaitedButAFailedReadIsAnError(t *testing.T) {
	g := NewWithT(t)
	gone := &oneDaemonSet{getErr: apierrors.NewNotFound(appsv1.Resource("daemonsets"), "csi")}
	g.Expect((&Controller{live: gone}).readDaemonPodDue(t.Context(), "n1/sys/csi")).To(BeFalse())

	refused := errors.New("connection refused")
	for _, cluster := range []*oneDaemonSet{{getErr: refused}, {listErr: refused}} {
		_, err := (&Controller{live: cluster}).readDaemonPodDue(t.Context(), "n1/sys/csi")
		g.Expect(err).To(MatchError(refused))
	}
}
