// Package ui tests `kubectl ifo ui` in a real browser, against the real operator.
package ui

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(90 * time.Second)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	os.Exit(m.Run())
}

// states are the words on the tiles, by node.
type states = map[string]string

// rig is a cluster with the operator's manifests and the rules in testdata, and a browser. No manager runs yet.
type rig struct {
	*controlplane.Cluster
	*page
}

func newRig(t testing.TB, components ...string) *rig {
	findBrowser(t)
	c := controlplane.Borrow(t)
	c.ApplyOperator(t, controlplane.OperatorNamespace, append(components, "user-roles")...)
	c.Apply(t, "testdata")
	return &rig{c, newPage(t)}
}

func (r *rig) startManager(env ...string) *controlplane.Manager {
	return r.StartManager(r.t, controlplane.ManagerOptions{Env: append(env, "RETAIN_COMPLETED_IFOS=true")})
}

// addNodes creates Ready nodes, which run no pods.
func (r *rig) addNodes(zone string, names ...string) {
	for _, name := range names {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelTopologyZone: zone}}}
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}}
		r.Expect(r.Client.Create(r.t.Context(), node)).To(Succeed())
	}
}

// setTask creates or changes a subject of the rules in testdata.
func (r *rig) setTask(namespace, name, spec string) {
	r.ApplyYAML(r.t, fmt.Sprintf("apiVersion: example.com/v1\nkind: Task\nmetadata: {namespace: %s, name: %s}\nspec: %s", namespace, name, spec))
}

func (r *rig) setPolicy(name, spec string) {
	r.ApplyYAML(r.t, fmt.Sprintf("apiVersion: %s\nkind: MaintenancePolicy\nmetadata: {name: %s}\nspec: %s", v1alpha1.GroupVersion, name, spec))
}

func (r *rig) ask(node, holder, reason string) *v1alpha1.MaintenancePermit {
	p := &v1alpha1.MaintenancePermit{ObjectMeta: metav1.ObjectMeta{Name: node}, Spec: v1alpha1.MaintenancePermitSpec{Node: node, Holder: holder, Reason: reason}}
	r.Expect(r.Client.Create(r.t.Context(), p)).To(Succeed())
	return p
}

// statesAfterRounds asks the operator for a round, as someone else's check would, and gives the states.
func (r *rig) statesAfterRounds() (states, error) {
	request := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: controlplane.OperatorNamespace, Name: v1alpha1.ProofRequestLease}}
	r.Patch(r.t, request, fmt.Sprintf(`metadata: {annotations: {%s: "%d"}}`, v1alpha1.AnnotationRequested, time.Now().Unix()))
	return r.states()
}

// viewer returns the cluster as a user with the role ifo-viewer sees it through a proxy. The test fails if they try to write.
func (r *rig) viewer(faults controlplane.Middleware) *controlplane.Cluster {
	r.Kubectl(r.t, "create", "clusterrolebinding", "viewer", "--clusterrole=ifo-viewer", "--serviceaccount=default:viewer")
	return r.As(r.t, "default", "viewer").Through(r.t, func(apiServer http.Handler) http.Handler {
		if faults != nil {
			apiServer = faults(apiServer)
		}
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.Method != http.MethodGet {
				r.t.Errorf("the plugin sent %s %s", request.Method, request.URL)
			}
			apiServer.ServeHTTP(w, request)
		})
	})
}

// serve runs the plugin as a user, and returns the address that it prints.
func (r *rig) serve(user *controlplane.Cluster, flags ...string) (*controlplane.Process, string) {
	plugin := controlplane.Spawn(r.t, user.Command(r.t, "kubectl-ifo", append([]string{"ui"}, flags...)...))
	r.t.Cleanup(r.beforePluginEnds)
	plugin.AwaitOutput(r.t, "/\n")
	return plugin, regexp.MustCompile(`http://\S+`).FindString(plugin.Logs())
}
