package operator

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

const (
	tenantsOn = "TENANT_RECORDS=true"
	tenantCRD = v1alpha1.NamespacedInFlightOperationResource + "." + v1alpha1.Group
	// tellingRule copies into an operation all that a tenant must not see.
	tellingRule = widgets + busyRule + `nodesExpression: "[object.status.node]"
podsExpression: "{'name': 'helper', 'namespace': object.status.podsIn}"
parentExpression: "{'kind': 'Widget', 'name': 'top', 'namespace': object.status.parentIn}"
messageExpression: object.status.message
outcomeExpression: "object.status.phase == 'Done' ? 'Succeeded' : ''"
labels: {ifo.kubevirt.io/correlation-group: secret-group}
labelExpressions: [{key: where, expression: "'secret-label'"}]`
)

// copies describes each record for tenants as "namespace/subject".
func (r *rig) copies() ([]string, error) {
	var list v1alpha1.NamespacedInFlightOperationList
	err := r.Client.List(r.t.Context(), &list)
	copies := []string{}
	for _, record := range list.Items {
		copies = append(copies, record.Namespace+"/"+record.Spec.Subject.Name)
	}
	return copies, err
}

// tenantRequests notes the manager's requests that concern those records or their CRD, as "METHOD path".
type tenantRequests struct {
	mutex sync.Mutex
	seen  []string
}

func (l *tenantRequests) proxy(apiServer http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.Contains(request.URL.Path, v1alpha1.NamespacedInFlightOperationResource) {
			l.mutex.Lock()
			l.seen = append(l.seen, request.Method+" "+request.URL.Path)
			l.mutex.Unlock()
		}
		apiServer.ServeHTTP(w, request)
	})
}

func (l *tenantRequests) count(parts ...string) (n int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, request := range l.seen {
		if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(request, part) }) {
			n++
		}
	}
	return n
}

func exited(code int, stdout, stderr string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Stdout", MatchRegexp(stdout)), HaveField("Stderr", MatchRegexp(stderr)))
}

func TestATenantSeesTheirOwnOperationsAndNoMore(t *testing.T) {
	r := newRig(t)
	r.ApplyOperator(t, controlplane.OperatorNamespace, "tenants")
	if !r.StartControllers(t, "clusterrole-aggregation") {
		controlplane.Missing(t, "kube-controller-manager")
	}
	r.grant("pods", "", "list, watch")
	r.ruleSet("telling", tellingRule)
	for _, namespace := range []string{"shop", "secret-ns"} {
		r.ApplyYAML(t, fmt.Sprintf(`
{apiVersion: v1, kind: Namespace, metadata: {name: %[1]s}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: %[1]s}}
---
apiVersion: v1
kind: Pod
metadata: {name: helper, namespace: %[1]s}
spec: {containers: [{name: main, image: none}]}
status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: %[1]s is full}]}`, namespace))
	}
	busy := func(metadata, node, related string) client.Object {
		return r.object("Widget", metadata, fmt.Sprintf("phase: Busy, message: copying, node: %s, podsIn: %[2]s, parentIn: %[2]s", node, related))
	}
	const ownedByNode = "{name: linked, namespace: shop, ownerReferences: [{apiVersion: v1, kind: Node, name: secret-owner, uid: secret-uid}]}"
	own := busy("{name: own, namespace: shop}", "secret-node", "shop")
	busy(ownedByNode, "secret-node", "secret-ns")
	busy("{name: secret-widget, namespace: secret-ns}", "secret-node", "secret-ns")
	var requests tenantRequests
	r.StartManager(t, controlplane.ManagerOptions{Env: []string{tenantsOn}, Proxy: requests.proxy})

	r.Kubectl(t, "create", "rolebinding", "view", "-n", "shop", "--clusterrole=view", "--user=tenant")
	tenant := r.Impersonating(t, "tenant")
	kubectl := func(line string) controlplane.Result { return tenant.Run(t, "kubectl", strings.Fields(line)...) }
	r.Eventually(kubectl, later).WithArguments("get nifo -n shop -o wide").Should(
		exited(0, `(?s)linked +Busy +Active .*copying.*a pod outside this namespace.*own +Busy +Active .*pod helper: Unschedulable: shop is full`, "^$"))
	r.Expect(r.awaitActive("linked").Status.Cause).To(Equal("pod secret-ns/helper: Unschedulable: secret-ns is full"))
	r.Expect(kubectl("get nifo -n shop -o yaml --show-managed-fields").Stdout).To(And(ContainSubstring("name: top"), Not(ContainSubstring("secret"))))

	const warning = "Warning: these are the namespace's own records"
	for line, want := range map[string]OmegaMatcher{
		"get nifo -n secret-ns":           exited(1, "^$", "forbidden"),
		"delete nifo -n shop --all":       exited(1, "^$", "forbidden"),
		"ifo list -n shop":                exited(0, `(?s)shop +Widget/linked +Busy.*shop +Widget/own +Busy`, warning),
		"ifo tree -n shop":                exited(0, `Widget/top.*\n.*Widget/own +Busy`, warning),
		"ifo get widget/own -n shop":      And(exited(0, `Message: +copying`, warning), HaveField("Stdout", Not(ContainSubstring("Nodes:")))),
		"ifo list -n shop -o wide":        And(exited(0, `Widget/own`, warning), HaveField("Stdout", Not(ContainSubstring("<unknown>")))),
		"ifo get widget/none -n shop":     exited(2, "^$", "No operation is on record"),
		"ifo list":                        exited(2, "^$", "ifo-viewer, which the component user-roles installs.*add -n NAMESPACE"),
		"ifo list -n shop,secret-ns":      exited(2, "^$", "may not list namespacedinflightoperations.* in the namespace secret-ns"),
		"ifo list -n shop --node n1":      exited(2, "^$", "name no nodes"),
		"ifo check -n shop":               exited(2, "^CANNOT TELL(?s).*may not list inflightoperations", "^$"),
		"ifo wait -n shop --quiet-for 1s": exited(2, "^CANNOT TELL(?s).*may not list inflightoperations", ""),
	} {
		r.Expect(kubectl(line)).To(want, line)
	}

	plain := controlplane.Spawn(t, tenant.Command(t, "kubectl", "get", "nifo", "-n", "shop", "-o", "wide", "-w"))
	plugin := controlplane.Spawn(t, tenant.Command(t, "kubectl", "ifo", "list", "-n", "shop", "-w"))
	plain.AwaitOutput(t, "own")
	plugin.AwaitOutput(t, "Widget/own")
	before := requests.count("PATCH", "/linked-")
	busy(ownedByNode, "secret-elsewhere", "secret-ns")
	r.Eventually(r.active("linked"), later).Should(HaveField("Status.Nodes", ConsistOf("secret-elsewhere")))
	// With retention off, the operation is deleted as soon as it is Completed.
	r.Patch(t, own, "status: {phase: Done}")
	plain.AwaitOutput(t, "Succeeded")
	plugin.AwaitOutput(t, "Succeeded")
	r.soon(r.copies).Should(ConsistOf("shop/linked", "secret-ns/secret-widget"))
	r.Expect(requests.count("PATCH", "/linked-")).To(Equal(before), "a change of nodes alone costs no write")

	r.Kubectl(t, "delete", "nifo", "-n", "secret-ns", "--all", "--wait=false")
	r.Kubectl(t, "patch", "nifo", "-n", "shop", r.awaitActive("linked").Name, "--type=merge", "-p", `{"status": {"message": "edited"}}`)
	r.soon(func() string { return r.Kubectl(t, "get", "nifo", "-A", "-o", "jsonpath={.items[*].status.message}") }).Should(Equal("copying copying"))
}

func TestANamespaceThatRefusesRecordsHarmsNothingElse(t *testing.T) {
	r := newRig(t)
	r.ApplyOperator(t, controlplane.OperatorNamespace, "tenants")
	r.ruleSet("busy", widgets+busyRule)
	r.ApplyYAML(t, `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: refuse}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [ifo.kubevirt.io], apiVersions: ["*"], resources: [namespacedinflightoperations], operations: [CREATE]}]
  validations: [{expression: "request.namespace != 'refusing' && object.spec.subject.name != 'banned'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: refuse}
spec: {policyName: refuse, validationActions: [Deny]}`)
	const each = 30
	var refusing []string
	for _, namespace := range []string{"refusing", "leaving"} {
		r.Kubectl(t, "create", "namespace", namespace)
		for i := range each {
			r.object("Widget", fmt.Sprintf("{name: w%d, namespace: %s}", i, namespace), "phase: Busy")
		}
	}
	for i := range each {
		refusing = append(refusing, fmt.Sprint("refusing/w", i))
	}
	r.Kubectl(t, "delete", "namespace", "leaving", "--wait=false")
	r.Eventually(func() error {
		probe := &v1alpha1.NamespacedInFlightOperation{Spec: v1alpha1.InFlightOperationSpec{Operation: "Probing"}}
		probe.Namespace, probe.Name = "refusing", "probe"
		return r.Client.Create(t.Context(), probe, client.DryRunAll)
	}, later).Should(MatchError(ContainSubstring("denied")))
	r.widget("banned", "phase: Busy")

	var requests tenantRequests
	settings, started := options(tenantsOn), time.Now()
	settings.Proxy = requests.proxy
	manager := r.StartManager(t, settings)
	manager.AwaitOutput(t, "Cannot create a tenant's record")
	r.Eventually(r.records, later).Should(HaveLen(2*each + 1))
	r.widget("welcome", "phase: Busy")
	r.Eventually(r.copies, later).Should(ConsistOf("default/welcome"))
	r.expectReady("busy")
	r.Expect(r.Run(t, "kubectl", "ifo", "check", "-n", "refusing")).To(exited(1, fmt.Sprintf("^BUSY: %d operations", each), ""))
	r.Expect(r.Run(t, "kubectl", "ifo", "check", "-n", "kube-system")).To(exited(0, "^CLEAR", ""))

	// Each of four workers may try once in each pause, and the pauses double from one second.
	allowed := 4
	for total := time.Second; total < time.Since(started); total = 2*total + time.Second {
		allowed += 4
	}
	r.Expect(requests.count("PATCH", "/refusing/")).To(BeNumerically("<=", allowed))
	r.Expect(requests.count("PATCH", "/leaving/")).To(BeNumerically("<=", allowed))
	r.Expect(manager.Logs()).NotTo(ContainSubstring("being terminated"))

	r.Kubectl(t, "delete", "validatingadmissionpolicybinding", "refuse")
	r.Eventually(r.copies, 2*later).Should(ConsistOf(append(refusing, "default/welcome", "default/banned")))
}

func TestTheComponentTenantsComesAndGoes(t *testing.T) {
	r := newRig(t)
	r.ruleSet("busy", widgets+busyRule)
	r.widget("kept", "phase: Busy")
	gone := r.widget("gone", "phase: Busy")
	start := func(env ...string) (*controlplane.Manager, *tenantRequests) {
		requests := &tenantRequests{}
		return r.StartManager(t, controlplane.ManagerOptions{Env: env, Proxy: requests.proxy}), requests
	}

	t.Log("Off, it costs one request.")
	manager, requests := start()
	r.expectRecords("kept/Busy", "gone/Busy")
	r.Expect(r.As(t, "default", "tenant").Run(t, "kubectl", "ifo", "list", "-n", "default")).To(exited(2, "^$", "if the component tenants is installed.*ifo-viewer"))
	r.Kubectl(t, "create", "rolebinding", "owner", "-n", "default", "--clusterrole=cluster-admin", "--user=owner")
	owner := r.Impersonating(t, "owner")
	r.soon(func() controlplane.Result { return owner.Run(t, "kubectl", "ifo", "list", "-n", "default") }).Should(
		exited(0, "^$", `(?s)may be incomplete.*unless the component tenants is installed`))
	r.soon(func() int { return requests.count() }).ShouldNot(BeZero())
	manager.Stop(t)
	r.Expect(requests.count()).To(Equal(1))

	t.Log("The CRD may come after the setting.")
	r.RetryCRDCleanup(t)
	r.Kubectl(t, "delete", "crd", tenantCRD)
	manager, _ = start(tenantsOn)
	manager.AwaitOutput(t, tenantCRD+" is missing")
	r.ApplyOperator(t, controlplane.OperatorNamespace, "tenants")
	r.Eventually(r.copies, later).Should(ConsistOf("default/kept", "default/gone"))
	manager.Stop(t)

	t.Log("A new manager writes only what has changed.")
	r.delete(gone)
	manager, requests = start(tenantsOn)
	r.Eventually(r.copies, later).Should(ConsistOf("default/kept"))
	r.Expect(requests.count("PATCH", "/kept-")).To(BeZero())
	manager.Stop(t)

	t.Log("Pruning the component's roles under a running manager stops nothing.")
	manager, _ = start(tenantsOn)
	r.Kubectl(t, "delete", "clusterrole/ifo-manager-tenants", "clusterrolebinding/ifo-manager-tenants")
	r.soon(func() controlplane.Result {
		return r.Run(t, "kubectl", "auth", "can-i", "patch", tenantCRD, "-n", "default", "--as=system:serviceaccount:ifo-system:ifo-manager")
	}).Should(exited(1, "^no", ""))
	r.widget("late", "phase: Busy")
	manager.AwaitOutput(t, "Cannot create a tenant's record")
	r.Expect(r.Run(t, "kubectl", "ifo", "check")).To(exited(1, "^BUSY: 2 operations", ""))
	r.Expect(manager.Stop(t).Code).To(BeZero())

	t.Log("With the setting gone too, the next manager removes the records.")
	r.Expect(r.copies()).To(ConsistOf("default/kept"))
	manager, _ = start()
	r.Eventually(r.copies, later).Should(BeEmpty())
	manager.Stop(t)

	t.Log("Deleting the CRD under a running manager stops nothing.")
	r.ApplyOperator(t, controlplane.OperatorNamespace, "tenants")
	manager, _ = start(tenantsOn)
	r.Eventually(r.copies, later).Should(ConsistOf("default/kept", "default/late"))
	r.Kubectl(t, "delete", "crd", tenantCRD)
	manager.AwaitOutput(t, "may be out of date")
	r.Expect(r.Run(t, "kubectl", "ifo", "check")).To(exited(1, "^BUSY", ""))
	r.Expect(manager.Stop(t).Code).To(BeZero())
}
