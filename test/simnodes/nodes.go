// Package simnodes gives a test cluster nodes. kube-controller-manager and kube-scheduler run for real, and a small
// stand-in for kubelets renews node Leases, plays each pod's Behaviour, and goes silent for a reboot.
// A Judge says, from pods and nodes alone, whether maintenance did any harm.
//
//	nodes := simnodes.Start(t, c, simnodes.Options{Count: 4})
//	nodes.Create(t, simnodes.Database("db", 3, simnodes.Behaviour{ReadyAfter: 20 * time.Second}))
//	nodes.Settle(t, "db")
//	judge := simnodes.StartJudge(t, c)
//	c.Kubectl(t, "drain", "node-1", "--ignore-daemonsets")
//	nodes.Reboot(t, "node-1", 2*time.Second)
//	c.Kubectl(t, "uncordon", "node-1")
//	harm := judge.Report(t).Harm()
package simnodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

// The annotations of a node. Setting one by hand, as with `kubectl annotate`, has the same effect as the method.
const (
	// RebootAnnotation makes the node reboot, and stay down for the duration that is its value.
	RebootAnnotation = "simnodes/reboot"
	// PowerAnnotation is "off" for as long as the node is down. Only the Judge reads it: Kubernetes goes on
	// calling the node Ready until the grace period is over.
	PowerAnnotation = "simnodes/power"
)

// Options describe the nodes.
type Options struct {
	// Count nodes are made, named node-1, node-2 and so on. It is ignored if Names is set.
	Count int
	Names []string
	// GracePeriod is how long a silent node still reads Ready: 50 s in a real cluster, and 30 s here if unset.
	// On a busy machine, less than 10 s makes healthy nodes flap.
	GracePeriod time.Duration
}

// Nodes are the simulated nodes of one cluster.
type Nodes struct {
	// Names are in the order of Options.
	Names []string

	cluster *controlplane.Cluster
}

// Start adds nodes to a cluster, runs them and Kubernetes' workload controllers until t ends, and waits until
// pods can be scheduled. Without kube-controller-manager and kube-scheduler, it calls controlplane.Missing.
func Start(t controlplane.T, c *controlplane.Cluster, options Options) *Nodes {
	t.Helper()
	n := &Nodes{Names: options.Names, cluster: c}
	for i := 0; options.Names == nil && i < options.Count; i++ {
		n.Names = append(n.Names, fmt.Sprint("node-", i+1))
	}
	startControllers(t, c, cmp.Or(options.GracePeriod, 30*time.Second))

	api, err := kubernetes.NewForConfig(c.Config)
	controlplane.Must(t, err, "making a client")
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
	pods := newKubelet(api)
	for _, name := range n.Names {
		m := &machine{name: name, api: api, pods: pods}
		controlplane.Must(t, m.register(ctx), "registering "+name)
		running.Go(func() { m.run(ctx) })
	}
	running.Go(func() { pods.run(ctx) })

	for _, name := range n.Names {
		n.awaitUp(t, name, "")
	}
	return n
}

func startControllers(t controlplane.T, c *controlplane.Cluster, gracePeriod time.Duration) {
	t.Helper()
	const controllers = "deployment,replicaset,statefulset,daemonset,job,cronjob,disruption," +
		"nodelifecycle,taint-eviction-controller,podgc,garbagecollector,namespace"
	const qps, burst = "--kube-api-qps=200", "--kube-api-burst=400"
	if !c.StartComponent(t, "kube-scheduler", qps, burst) ||
		!c.StartComponent(t, "kube-controller-manager", qps, burst, "--controllers="+controllers,
			"--node-monitor-period=1s", "--node-monitor-grace-period="+gracePeriod.String()) {
		controlplane.Missing(t, "kube-controller-manager and kube-scheduler, which setup-envtest does not supply. "+
			"Put micromamba, mamba or conda on PATH, or set KUBEBUILDER_ASSETS to a folder that has them, kube-apiserver and kubectl")
	}
}

// Reboot takes a node down for a time, and waits until it is Ready under a new boot ID.
// Its containers die; those that may restart do, and need their time to become ready again.
func (n *Nodes) Reboot(t controlplane.T, name string, downFor time.Duration) {
	t.Helper()
	node := &corev1.Node{}
	node.Name = name
	n.cluster.Patch(t, node, fmt.Sprintf("metadata: {annotations: {%s: %s}}", RebootAnnotation, downFor))
	n.awaitUp(t, name, node.Status.NodeInfo.BootID)
}

// RebootCommand returns a command line that reboots the node whose name replaces "{}", for `kubectl ifo maintain`.
// Like `ssh NODE reboot`, it returns before the node is down.
func (n *Nodes) RebootCommand(t controlplane.T, downFor time.Duration) []string {
	t.Helper()
	return []string{
		n.cluster.Command(t, "kubectl").Path, "--kubeconfig", n.cluster.Kubeconfig, "--cache-dir", controlplane.TempDir(t),
		"annotate", "--overwrite", "node", "{}", RebootAnnotation + "=" + downFor.String(),
	}
}

// PowerOff makes a node go silent, within half a second, until PowerOn.
func (n *Nodes) PowerOff(t controlplane.T, name string) {
	t.Helper()
	node := &corev1.Node{}
	node.Name = name
	n.cluster.Patch(t, node, fmt.Sprintf(`metadata: {annotations: {%s: "off"}}`, PowerAnnotation))
}

// PowerOn boots a node that is off, and waits until it is Ready under a new boot ID.
func (n *Nodes) PowerOn(t controlplane.T, name string) {
	t.Helper()
	node := &corev1.Node{}
	node.Name = name
	// A reboot, so that the node gets a new boot ID even if it has not yet noticed that it was off.
	n.cluster.Patch(t, node, fmt.Sprintf("metadata: {annotations: {%s: 0s}}", RebootAnnotation))
	n.awaitUp(t, name, node.Status.NodeInfo.BootID)
}

func (n *Nodes) awaitUp(t controlplane.T, name, oldBootID string) {
	t.Helper()
	controlplane.Await(t, name+" to be up", func(ctx context.Context) error {
		var node corev1.Node
		if err := n.cluster.Client.Get(ctx, client.ObjectKey{Name: name}, &node); err != nil {
			return err
		}
		down := func(taint corev1.Taint) bool {
			return taint.Key == corev1.TaintNodeNotReady || taint.Key == corev1.TaintNodeUnreachable
		}
		switch {
		case node.Status.NodeInfo.BootID == oldBootID || poweredOff(&node):
			return errors.New("it has not booted")
		case !nodeReady(&node) || slices.ContainsFunc(node.Spec.Taints, down):
			return fmt.Errorf("it has the conditions %v and the taints %v", node.Status.Conditions, node.Spec.Taints)
		}
		return nil
	})
}

func nodeReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func poweredOff(node *corev1.Node) bool { return node.Annotations[PowerAnnotation] == "off" }
