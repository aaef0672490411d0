package controlplane

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// EvictionGateName is the name of the gate's Service, Secret and webhook configuration.
const EvictionGateName = "ifo-eviction-gate"

// EvictionGate stands in for the Service of the component eviction-gate, since there is no kube-proxy.
// The API server still checks the gate's own certificate against the Service's name.
//
//	c.ApplyOperator(t, controlplane.OperatorNamespace, "high-availability", "permits", "eviction-gate")
//	gate := c.RouteEvictionGate(t, controlplane.OperatorNamespace)
//	gate.StartManager(t, controlplane.ManagerOptions{})
type EvictionGate struct {
	cluster   *Cluster
	namespace string

	mu       sync.Mutex
	replicas []string
}

// RouteEvictionGate sends the API server's calls of the webhook to the managers that the result starts.
// Apply the component eviction-gate first.
func (c *Cluster) RouteEvictionGate(t T, namespace string) *EvictionGate {
	t.Helper()
	gate := &EvictionGate{cluster: c, namespace: namespace}
	host, port, err := net.SplitHostPort(startRelay(t, gate.dial).Address)
	Must(t, err, "reading the relay's address")
	c.Kubectl(t, "patch", "service", EvictionGateName, "--namespace", namespace, "--type=merge", "--patch",
		fmt.Sprintf(`{"spec": {"type": "ExternalName", "externalName": %q}}`, host))
	c.Kubectl(t, "patch", "mutatingwebhookconfiguration", EvictionGateName, "--type=json", "--patch",
		fmt.Sprintf(`[{"op": "replace", "path": "/webhooks/0/clientConfig/service/port", "value": %s}]`, port))
	return gate
}

// dial connects to the newest replica that is running.
func (g *EvictionGate) dial() (net.Conn, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, address := range slices.Backward(g.replicas) {
		if connection, err := net.Dial("tcp", address); err == nil {
			return connection, nil
		}
	}
	return nil, errors.New("no manager is running")
}

// StartManager runs one more replica, with permits and the gate on. It waits until the API server gets an answer
// from the gate. Pass --leader-elect if there will be several.
func (g *EvictionGate) StartManager(t T, options ManagerOptions) *Manager {
	t.Helper()
	address := FreeAddress(t)
	options.Namespace = g.namespace
	options.Args = slices.Concat(options.Args, []string{"--eviction-gate-bind-address=" + address})
	options.Env = slices.Concat([]string{"PERMITS=true", "TMPDIR=" + TempDir(t)}, options.Env)
	m := g.cluster.StartManager(t, options)

	g.mu.Lock()
	first := len(g.replicas) == 0
	g.replicas = append(g.replicas, address)
	g.mu.Unlock()
	if first {
		g.awaitCalled(t, m)
	}
	return m
}

// awaitCalled waits for the API server to load the webhook and its CA bundle. Until then evictions would be allowed.
func (g *EvictionGate) awaitCalled(t T, m *Manager) {
	t.Helper()
	api, err := kubernetes.NewForConfig(g.cluster.Config)
	Must(t, err, "making a client")
	Await(t, "the API server to call the eviction gate", func(ctx context.Context) error {
		err := api.PolicyV1().Evictions(g.namespace).Evict(ctx, &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: g.namespace, Name: "no-such-pod"}})
		if strings.Contains(m.Metrics(t), `ifo_eviction_gate_answers_total{outcome="NotDraining"} 0`) {
			return fmt.Errorf("it has answered nothing; the last eviction ended with: %w", err)
		}
		return nil
	})
}

// Addresses returns the host:port of the gate in each replica that has been started.
func (g *EvictionGate) Addresses() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.replicas)
}
