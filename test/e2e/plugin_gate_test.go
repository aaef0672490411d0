package e2e

import (
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// pluginSetting has two nodes, and a rule by which a ConfigMap is Copying, on the node it names, until it is done.
const pluginSetting = `
{apiVersion: v1, kind: Node, metadata: {name: n1}}
---
{apiVersion: v1, kind: Node, metadata: {name: n2}}
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: copies}
spec:
  component: storage
  target: {group: "", version: v1, resource: configmaps}
  namespaces: [default]
  nodesExpression: "[object.data.node]"
  rules:
  - operation: Copying
    expression: has(object.data.percent) && int(object.data.percent) < 100
    progressExpression: int(object.data.percent)
    messageExpression: "'to ' + object.data.node"
    outcomeExpression: "object.data.percent == '100' ? 'Succeeded' : ''"
`

// pluginCluster returns a cluster with a running operator, and that cluster as a user with only the viewer role sees it.
func pluginCluster(t *testing.T, env ...string) (admin, viewer *controlplane.Cluster, manager *controlplane.Manager) {
	t.Helper()
	admin = ownCluster(t)
	admin.Apply(t, controlplane.Path("kustomize/operator"), controlplane.Path("kustomize/components/user-roles/roles.yaml"))
	admin.Kubectl(t, "create", "clusterrolebinding", "viewer", "--clusterrole=ifo-viewer", "--serviceaccount=default:viewer")
	admin.Kubectl(t, "create", "clusterrole", "copies", "--verb=get,list,watch", "--resource=configmaps")
	admin.Kubectl(t, "create", "clusterrolebinding", "copies", "--clusterrole=copies", "--serviceaccount=ifo-system:ifo-manager")
	admin.ApplyYAML(t, pluginSetting)
	manager = admin.StartManager(t, controlplane.ManagerOptions{Env: env})
	admin.AwaitRuleSets(t)
	return admin, admin.As(t, "default", "viewer"), manager
}

func setCopy(t *testing.T, c *controlplane.Cluster, name, percent string) {
	t.Helper()
	c.ApplyYAML(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: `+name+`}, data: {node: n1, percent: "`+percent+`"}}`)
}

func runPlugin(t *testing.T, c *controlplane.Cluster, args ...string) controlplane.Result {
	t.Helper()
	return c.Run(t, "kubectl", append([]string{"ifo"}, args...)...)
}

func spawnPlugin(t *testing.T, c *controlplane.Cluster, args ...string) *controlplane.Process {
	t.Helper()
	return controlplane.Spawn(t, c.Command(t, "kubectl", append([]string{"ifo"}, args...)...))
}

func exitWith(code int, stdout string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Stdout", MatchRegexp("(?s)"+stdout)))
}

func TestPluginCheck(t *testing.T) {
	g := NewWithT(t)
	c, viewer, manager := pluginCluster(t)
	g.Expect(runPlugin(t, viewer, "check")).To(exitWith(0, "^CLEAR"))

	// Nothing waits for the operator here: the gate has to.
	setCopy(t, c, "disk", "40")
	g.Expect(runPlugin(t, viewer, "check", "--node", "n1")).To(exitWith(1, "^BUSY.*ConfigMap/disk +Copying .*40% +n1 +to n1"))
	g.Expect(runPlugin(t, viewer, "check", "--node", "n2", "-n", "default", "-k", "cm")).To(exitWith(0, "^CLEAR.*Not counted: 1 elsewhere"))
	g.Expect(runPlugin(t, viewer, "check", "--ignore", "cm/disk", "-o", "json")).To(exitWith(0, `"verdict": "Clear".*"ignored": 1`))
	g.Expect(runPlugin(t, viewer, "check", "--node", "n3")).To(exitWith(2, `^CANNOT TELL.*no node "n3"`))

	setCopy(t, c, "disk", "no number")
	g.Expect(runPlugin(t, viewer, "check", "--node", "n2")).To(exitWith(2, "^CANNOT TELL.*ruleset copies is degraded"))
	setCopy(t, c, "disk", "100")
	g.Expect(runPlugin(t, viewer, "check")).To(exitWith(0, "^CLEAR"))

	c.ApplyYAML(t, `{apiVersion: ifo.kubevirt.io/v1alpha1, kind: OperationRuleSet, metadata: {name: secrets},
  spec: {target: {group: "", version: v1, resource: secrets}, rules: [{operation: Rotating, expression: "false"}]}}`)
	g.Expect(runPlugin(t, viewer, "check")).To(exitWith(2, "^CANNOT TELL.*ruleset secrets"))
	g.Eventually(func() controlplane.Result { return runPlugin(t, viewer, "check") }).
		Should(exitWith(2, `ruleset secrets is not ready \(Forbidden\).*list and watch secrets`))
	g.Expect(runPlugin(t, viewer, "check", "-c", "storage")).To(exitWith(0, "^CLEAR"))
	c.Kubectl(t, "delete", "operationruleset", "secrets")
	g.Expect(runPlugin(t, viewer, "history").Stderr).To(ContainSubstring("Retention is off"))

	// The Lease is fresh, the rulesets are Ready and no operation is on record.
	manager.Kill()
	setCopy(t, c, "unseen", "1")
	g.Expect(runPlugin(t, viewer, "check")).To(exitWith(2, "^CANNOT TELL.*the operator is stopped"))
	// The warning goes by the server's Date header, which can make the Lease look two seconds younger.
	g.Eventually(func() controlplane.Result { return runPlugin(t, viewer, "list") }).
		Should(And(exitWith(0, "^$"), HaveField("Stderr", ContainSubstring("Warning: the operator is stopped"))))

	c.StartManager(t, controlplane.ManagerOptions{})
	g.Expect(runPlugin(t, viewer, "check")).To(exitWith(1, "^BUSY.*ConfigMap/unseen"))
}

func TestPluginWait(t *testing.T) {
	c, viewer, manager := pluginCluster(t, "RETAIN_COMPLETED_IFOS=true")
	setCopy(t, c, "disk", "40")

	t.Run("exits 1 at the timeout", func(t *testing.T) {
		NewWithT(t).Expect(runPlugin(t, viewer, "wait", "--timeout", "1s")).To(exitWith(1, "^BUSY.*ConfigMap/disk"))
	})
	t.Run("outlasts a hang-up under nohup", func(t *testing.T) {
		signal.Ignore(syscall.SIGHUP)
		wait := spawnPlugin(t, viewer, "wait", "--timeout", "10s")
		wait.AwaitOutput(t, "waiting:")
		wait.Signal(t, syscall.SIGHUP)
		NewWithT(t).Expect(wait.Wait(t)).To(exitWith(1, "^BUSY"))
	})
	t.Run("exits 2 on a signal", func(t *testing.T) {
		// A child inherits a signal that is ignored, but not one that is handled.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
		defer signal.Reset(syscall.SIGHUP)
		for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			wait := spawnPlugin(t, viewer, "wait")
			wait.AwaitOutput(t, "waiting:")
			wait.Signal(t, sent)
			NewWithT(t).Expect(wait.Wait(t)).To(exitWith(2, "^CANNOT TELL.*interrupted"))
		}
	})
	t.Run("outlasts the API server, and an operation that begins meanwhile", func(t *testing.T) {
		wait := spawnPlugin(t, viewer, "wait", "--node", "n1", "--quiet-for", "5s", "--timeout", "5m")
		wait.AwaitOutput(t, "waiting: Copying on ConfigMap/default/disk")
		c.StopAPIServer(t)
		wait.AwaitOutput(t, "in doubt:")
		c.StartAPIServer(t)

		setCopy(t, c, "disk", "100")
		wait.AwaitOutput(t, "quiet:")
		setCopy(t, c, "late", "1")
		wait.AwaitOutput(t, "waiting: Copying on ConfigMap/default/late")
		setCopy(t, c, "late", "100")
		result := wait.Wait(t)
		g := NewWithT(t)
		g.Expect(result).To(exitWith(0, "^CLEAR: nothing has blocked node n1"))
		g.Expect(result.Stderr).To(And(ContainSubstring("ended: Copying on ConfigMap/default/late, Succeeded"), Not(ContainSubstring("\x1b"))))
		g.Expect(runPlugin(t, viewer, "history", "--outcome", "Succeeded")).To(And(exitWith(0, "disk .*■.*late .*■"), HaveField("Stderr", "")))
	})
	t.Run("exits 2 if the operator dies during the quiet period", func(t *testing.T) {
		wait := spawnPlugin(t, viewer, "wait", "--quiet-for", "5s", "--timeout", "15s")
		wait.AwaitOutput(t, "quiet:")
		manager.Kill()
		setCopy(t, c, "unseen", "1")
		NewWithT(t).Expect(wait.Wait(t)).To(exitWith(2, "^CANNOT TELL.*the operator is stopped"))
	})
	t.Run("exits 2 if the API server hangs", func(t *testing.T) {
		hung := viewer.Through(t, func(http.Handler) http.Handler {
			return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		})
		NewWithT(t).Expect(runPlugin(t, hung, "wait", "--timeout", "2s", "--request-timeout", "1s")).To(exitWith(2, "^CANNOT TELL.*did not answer in time"))
	})
}

func TestPluginCompletesThroughKubectl(t *testing.T) {
	g := NewWithT(t)
	c, _, _ := pluginCluster(t)
	setCopy(t, c, "disk", "40")
	links := t.TempDir()
	g.Expect(os.Symlink(controlplane.Binary(t, "kubectl-ifo"), filepath.Join(links, "kubectl_complete-ifo"))).To(Succeed())
	completions := func(words ...string) func() string {
		return func() string {
			kubectl := c.Command(t, "kubectl", append([]string{"__complete", "ifo"}, words...)...)
			kubectl.Env = append(kubectl.Env, "PATH="+links+string(os.PathListSeparator)+filepath.Dir(controlplane.Binary(t, "kubectl-ifo")))
			return controlplane.Output(t, kubectl)
		}
	}
	g.Expect(completions("ch")()).To(HavePrefix("check\t"))
	// A completion offers nothing if the cluster takes more than a moment to answer.
	g.Eventually(completions("wait", "--node", "")).Should(HavePrefix("n1\nn2\n:4"))
	g.Eventually(completions("list", "-c", "s")).Should(HavePrefix("storage\n:4"))
	g.Eventually(completions("get", "")).Should(HavePrefix("configmap/default/disk\n:4"))
}
