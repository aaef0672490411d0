package test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/test/controlplane"
)

const claim = `
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
  annotations: {volume.kubernetes.io/storage-provisioner: example.com/disk, note: "on"}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
`

const claimsInUse = `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: claims}
spec:
  target: {version: v1, resource: persistentvolumeclaims}
  rules: [{operation: InUse, expression: has(object.spec.accessModes), podsExpression: "{'claim': object.metadata.name}"}]
`

const claimsUnused = `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: claims}
spec:
  target: {version: v1, resource: persistentvolumeclaims}
  rules: [{operation: Unused, expression: has(object.spec.accessModes), podsExpression: "{'claim': object.metadata.name, 'wanted': 1}"}]
`

func claimPod(name, node string, state suite.PodState, claim string) []byte {
	return suite.Pod{Name: name, Node: node, State: state, PodIdentity: suite.PodIdentity{Namespace: "default", Claims: []string{claim}}}.JSON()
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func TestRecord(t *testing.T) {
	t.Parallel()
	c := controlplane.Start(t, "--disable-admission-plugins=StorageObjectInUseProtection")
	expectPasses := func(g Gomega, recorded string) {
		result := c.Run(t, "ifoctl", "test", "--rules", "builtin:generic", writeFile(t, "recorded_test.yaml", recorded))
		g.Expect(result.Stdout).To(ContainSubstring("1 passed, 0 failed"), recorded)
		g.Expect(result.Code).To(BeZero(), result.Stdout)
	}

	t.Run("an object from its creation to its deletion", func(t *testing.T) {
		g := NewWithT(t)
		recorder := controlplane.Spawn(t, c.Command(t, "ifoctl", "record", "pvc/data"))
		recorder.AwaitOutput(t, "waiting for it to be created")
		pvc := c.ApplyYAML(t, claim)[0]
		c.Patch(t, pvc, `status: {phase: Bound}`)
		c.Patch(t, pvc, `status: {phase: Lost}`)
		g.Expect(c.Client.Delete(t.Context(), pvc)).To(Succeed())

		result := recorder.Wait(t)
		g.Expect(result.Code).To(BeZero(), result.Stderr)
		g.Expect(result.Stdout).To(MatchRegexp(`(?s)ruleSet: pvc-rules\n.*- object:.*active:\s+- Pending\n` +
			`.*- patch:\s+status:\s+phase: Bound\s+active: \[\]\s+completed:\s+- operation: Pending\s+outcome: Succeeded\n` +
			`.*- delete: true\s+active: \[\]\s+completed:\s+- operation: Lost\s+outcome: SubjectDeleted\n$`))
		g.Expect(result.Stdout).NotTo(Or(ContainSubstring("managedFields"), ContainSubstring("resourceVersion")))
		expectPasses(g, result.Stdout)
	})

	t.Run("until an interrupt, keeping only what the rules read", func(t *testing.T) {
		g := NewWithT(t)
		pvc := c.ApplyYAML(t, claim)[0]
		recorder := controlplane.Spawn(t, c.Command(t, "ifoctl", "record", "pvc/data", "--trim", "--name", "a loss"))
		recorder.AwaitOutput(t, "[Pending]")
		c.Patch(t, pvc, `status: {phase: Lost}`)
		recorder.AwaitOutput(t, "[Lost Pending]")
		recorder.Signal(t, syscall.SIGINT)

		result := recorder.Wait(t)
		g.Expect(result.Code).To(BeZero(), result.Stderr)
		g.Expect(result.Stdout).To(And(ContainSubstring("name: a loss"), ContainSubstring("phase: Lost"), Not(ContainSubstring("accessModes"))))
		expectPasses(g, result.Stdout)
	})

	t.Run("with the pods that the rules select", func(t *testing.T) {
		g := NewWithT(t)
		rules := writeFile(t, "rules.yaml", claimsInUse)
		c.ApplyYAML(t, claim)
		c.Store(t, podResource, decodePod(t, claimPod("other", "n9", "", "elsewhere")))
		recorder := controlplane.Spawn(t, c.Command(t, "ifoctl", "record", "pvc/data", "--trim", "--rules", rules))
		recorder.AwaitOutput(t, "[InUse]")
		twoOwners := decodePod(t, claimPod("b", "n2", "", "data"))
		twoOwners.SetOwnerReferences([]metav1.OwnerReference{{Kind: "A", Name: "a"}, {Kind: "B", Name: "b"}})
		c.Store(t, podResource, decodePod(t, claimPod("a", "n1", "ImagePullBackOff", "data")))
		c.Store(t, podResource, twoOwners)
		c.Unstore(t, podResource, twoOwners)
		g.Eventually(func() int { return strings.Count(recorder.Logs(), "the pods of claims changed") }, stepTimeout).Should(Equal(3))
		recorder.Signal(t, syscall.SIGINT)

		result := recorder.Wait(t)
		g.Expect(result.Code).To(BeZero(), result.Stderr)
		g.Expect(result.Stdout).To(MatchRegexp(`(?s)pods: \[\].*- name: a\s+node: n1\s+state: ImagePullBackOff.*cause: 'pod a: ImagePullBackOff'.*- object:.*name: b\n.*nodes:\s+- n2\n.*nodes: \[\]`))
		g.Expect(result.Stdout).NotTo(Or(ContainSubstring("n9"), ContainSubstring("image: main")))
		g.Expect(c.Run(t, "ifoctl", "test", "--rules", rules, writeFile(t, "pods_test.yaml", result.Stdout)).Stdout).To(ContainSubstring("1 passed, 0 failed"))

		noPods := c.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "/pods") {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				apiServer.ServeHTTP(w, r)
			})
		})
		g.Expect(noPods.Run(t, "ifoctl", "record", "pvc/data", "--rules", rules, "--for", "5s")).To(And(HaveField("Code", 0),
			HaveField("Stderr", ContainSubstring("you may not list the pods in default")), HaveField("Stdout", Not(ContainSubstring("pods:")))))
	})

	t.Run("an operation that only its pods open and complete", func(t *testing.T) {
		g := NewWithT(t)
		rules := writeFile(t, "rules.yaml", claimsUnused)
		c.ApplyYAML(t, strings.Replace(claim, "name: data", "name: logs", 1))
		first := decodePod(t, claimPod("first", "n1", "", "logs"))
		c.Store(t, podResource, first)
		recorder := controlplane.Spawn(t, c.Command(t, "ifoctl", "record", "pvc/logs", "--trim", "--rules", rules))
		recorder.AwaitOutput(t, "at 0s: []")
		c.Unstore(t, podResource, first)
		c.Store(t, podResource, decodePod(t, claimPod("second", "n2", "", "logs")))
		g.Eventually(func() int { return strings.Count(recorder.Logs(), "the pods of claims changed") }, stepTimeout).Should(Equal(2))
		recorder.Signal(t, syscall.SIGINT)

		result := recorder.Wait(t)
		g.Expect(result.Code).To(BeZero(), result.Stderr)
		g.Expect(result.Stdout).To(MatchRegexp(`(?s)- name: first\n.*active: \[\]\n.*- pods: \[\]\s+active:\s+- operation: Unused\n` +
			`.*- name: second\n.*active: \[\]\s+completed:\s+- operation: Unused\s+outcome: Succeeded\n`))
		g.Expect(c.Run(t, "ifoctl", "test", "--rules", rules, writeFile(t, "wanted_test.yaml", result.Stdout)).Stdout).To(ContainSubstring("1 passed, 0 failed"))
	})

	t.Run("for a set time", func(t *testing.T) {
		g := NewWithT(t)
		c.ApplyYAML(t, claim)
		result := c.Run(t, "ifoctl", "record", "pvc/data", "--for", "3s")
		g.Expect(result.Code).To(BeZero(), result.Stderr)
		g.Expect(result.Stdout).To(MatchRegexp(`- wait: \ds\n`))
		expectPasses(g, result.Stdout)
	})

	t.Run("a watch that breaks off is an error, and loses nothing", func(t *testing.T) {
		g := NewWithT(t)
		c.ApplyYAML(t, claim)
		listOnly := c.Through(t, func(apiServer http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Has("watch") {
					w.WriteHeader(http.StatusForbidden)
					return
				}
				apiServer.ServeHTTP(w, r)
			})
		})
		result := listOnly.Run(t, "ifoctl", "record", "pvc/data")
		g.Expect(result).To(And(HaveField("Code", 2), HaveField("Stderr", ContainSubstring("the watch broke off"))))
		expectPasses(g, result.Stdout)
	})

	t.Run("nothing to record is an error", func(t *testing.T) {
		stranger := c.As(t, "default", "stranger")
		for message, result := range map[string]controlplane.Result{
			"did not exist":                c.Run(t, "ifoctl", "record", "pvc/other", "--for", "2s"),
			"no ruleset targets secrets":   c.Run(t, "ifoctl", "record", "secret/data"),
			`no ruleset named "job-rules"`: c.Run(t, "ifoctl", "record", "pvc/data", "--ruleset", "job-rules"),
			"cannot list resource":         stranger.Run(t, "ifoctl", "record", "pvc/data"),
		} {
			NewWithT(t).Expect(result).To(And(HaveField("Code", 2), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring(message))))
		}
	})
}
