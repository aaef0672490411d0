package simnodes

import (
	"context"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

const (
	tick = 500 * time.Millisecond
	// leaseInterval is a fifth of a real kubelet's, since tests scale their other times down too.
	leaseInterval = 2 * time.Second
)

// machine is one node's power, status and Lease.
type machine struct {
	name string
	api  kubernetes.Interface
	pods *kubelet

	bootID  string // empty while it is down
	bootAt  time.Time
	renewed time.Time
}

func (m *machine) register(ctx context.Context) error {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name:   m.name,
		Labels: map[string]string{corev1.LabelHostname: m.name, corev1.LabelOSStable: "linux", "node-role.kubernetes.io/worker": ""},
	}}
	_, err := m.api.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{})
	return err
}

func (m *machine) run(ctx context.Context) {
	// Like a kubelet, it tries again after any error: tests stop API servers and delete nodes on purpose.
	wait.UntilWithContext(ctx, func(ctx context.Context) { _ = m.step(ctx) }, tick)
}

func (m *machine) step(ctx context.Context) error {
	node, err := m.api.CoreV1().Nodes().Get(ctx, m.name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	if value, asked := node.Annotations[RebootAnnotation]; asked {
		m.setBootID("")
		m.bootAt = time.Now().Add(duration(value))
		return m.annotate(ctx, `%q: null, %q: "off"`, RebootAnnotation, PowerAnnotation)
	}
	rebootIsOver := !m.bootAt.IsZero() && time.Now().After(m.bootAt)
	if poweredOff(node) && !rebootIsOver {
		m.setBootID("")
		return nil
	}

	if m.bootID == "" {
		m.setBootID(string(uuid.NewUUID()))
	}
	if !nodeReady(node) || node.Status.NodeInfo.BootID != m.bootID {
		if err := m.postStatus(ctx, node); err != nil {
			return err
		}
	}
	if poweredOff(node) {
		// Last, so that the Judge does not take dead containers for ready ones in between.
		if !m.pods.restarted(m.name) {
			return m.renewLease(ctx, node)
		}
		if err := m.annotate(ctx, `%q: null`, PowerAnnotation); err != nil {
			return err
		}
	}
	m.bootAt = time.Time{}
	return m.renewLease(ctx, node)
}

func (m *machine) setBootID(id string) {
	m.bootID = id
	m.pods.setBootID(m.name, id)
}

func (m *machine) annotate(ctx context.Context, format string, keys ...any) error {
	patch := `{"metadata": {"annotations": {` + fmt.Sprintf(format, keys...) + `}}}`
	_, err := m.api.CoreV1().Nodes().Patch(ctx, m.name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	return err
}

func (m *machine) postStatus(ctx context.Context, node *corev1.Node) error {
	now := metav1.Now()
	ready := corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", Message: "kubelet is posting ready status",
		LastHeartbeatTime: now, LastTransitionTime: now,
	}
	for _, old := range node.Status.Conditions {
		if old.Type == ready.Type && old.Status == ready.Status {
			ready.LastTransitionTime = old.LastTransitionTime
		}
	}
	capacity := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("16"), corev1.ResourceMemory: resource.MustParse("64Gi"), corev1.ResourcePods: resource.MustParse("110"),
	}
	node.Status = corev1.NodeStatus{
		Capacity: capacity, Allocatable: capacity,
		Conditions: []corev1.NodeCondition{ready},
		NodeInfo:   corev1.NodeSystemInfo{BootID: m.bootID, OperatingSystem: "linux", KubeletVersion: "simulated"},
	}
	_, err := m.api.CoreV1().Nodes().UpdateStatus(ctx, node, metav1.UpdateOptions{})
	return err
}

func (m *machine) renewLease(ctx context.Context, node *corev1.Node) error {
	if time.Since(m.renewed) < leaseInterval {
		return nil
	}
	leases := m.api.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	now := metav1.NowMicro()
	patch := fmt.Sprintf(`{"spec": {"renewTime": %q}}`, now.UTC().Format(metav1.RFC3339Micro))
	_, err := leases.Patch(ctx, m.name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	if apierrors.IsNotFound(err) {
		_, err = leases.Create(ctx, &coordinationv1.Lease{
			ObjectMeta: metav1.ObjectMeta{Name: m.name, OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Node", Name: m.name, UID: node.UID}}},
			Spec:       coordinationv1.LeaseSpec{HolderIdentity: &m.name, LeaseDurationSeconds: new(int32(40)), RenewTime: &now},
		}, metav1.CreateOptions{})
	}
	if err == nil {
		m.renewed = now.Time
	}
	return err
}
