package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/test/controlplane"
)

// notedRoles puts a Role's note wherever a subject's text can go. A Role is one of the few kinds whose name may hold anything.
const notedRoles = `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: notes}
spec:
  target: {group: rbac.authorization.k8s.io, version: v1, resource: roles}
  namespaces: [default]
  variables: [{name: note, expression: "object.metadata.?annotations.?note.orValue('')"}]
  labelExpressions: [{key: note, expression: variables.note}]
  nodesExpression: "[variables.note]"
  parentExpression: "{'kind': variables.note, 'name': variables.note}"
  rules:
  - {operation: Noting, expression: "variables.note != ''", messageExpression: variables.note}
`

func TestControlCharactersCostNoRecordAndNoFormat(t *testing.T) {
	g := NewWithT(t)
	c := ownCluster(t)
	c.ApplyOperator(t, controlplane.OperatorNamespace, "tenants")
	c.Kubectl(t, "create", "clusterrole", "notes", "--verb=get,list,watch", "--resource=roles")
	c.Kubectl(t, "create", "clusterrolebinding", "notes", "--clusterrole=notes", "--serviceaccount=ifo-system:ifo-manager")
	c.ApplyYAML(t, "{apiVersion: v1, kind: Node, metadata: {name: n1}}")
	c.ApplyYAML(t, notedRoles)
	c.StartManager(t, controlplane.ManagerOptions{Env: []string{"RETAIN_COMPLETED_IFOS=true", "TENANT_RECORDS=true"}})
	c.AwaitRuleSets(t)
	rules := filepath.Join(t.TempDir(), "rules.yaml")
	g.Expect(os.WriteFile(rules, []byte(notedRoles), 0o600)).To(Succeed())

	var controls []rune
	for r := range rune(0xa0) {
		if text.Unsafe(r) {
			controls = append(controls, r)
		}
	}
	note := "a\u2028\u2029\ufeff\ufffe\uffff" + string(controls) + "z"
	role := &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{
		Namespace: "default", Name: "a\x1b[2J\n\x7f\u009bz", Annotations: map[string]string{"note": note},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "example.com/" + note, Kind: note, Name: note, UID: types.UID(note)}},
	}}
	g.Expect(c.Client.Create(t.Context(), role)).To(Succeed())

	var stored v1alpha1.InFlightOperationList
	awaitStored := func(phase v1alpha1.Phase) {
		g.Eventually(func() ([]v1alpha1.InFlightOperation, error) {
			err := c.Client.List(t.Context(), &stored, client.MatchingLabels{v1alpha1.LabelSubjectName: v1alpha1.LabelValue(role.Name)})
			return stored.Items, err
		}, time.Minute, 100*time.Millisecond).Should(ConsistOf(HaveField("Status.Phase", phase)))
	}
	awaitStored(v1alpha1.PhaseActive)
	ifo := stored.Items[0]
	storedNote := text.Storable(note)
	g.Expect(ifo.Status.Message).To(Equal(storedNote))
	g.Expect(ifo.Spec.Subject.Name).To(Equal("a\x1b[2J\n" + `\x7f\u009bz`))
	g.Expect(ifo.Labels).To(HaveKeyWithValue("note", v1alpha1.LabelValue(note)))

	// expectKubectl waits for the stored objects of a resource to hold some text, and compares kubectl's two formats.
	expectKubectl := func(resource, holding string) {
		t.Helper()
		g.Eventually(func(g Gomega) {
			asJSON := c.Kubectl(t, "get", resource, "--all-namespaces", "-o", "json")
			g.Expect(asJSON).To(ContainSubstring(holding))
			g.Expect(yaml.YAMLToJSON([]byte(c.Kubectl(t, "get", resource, "--all-namespaces", "-o", "yaml")))).To(MatchJSON(asJSON))
		}, time.Minute, 100*time.Millisecond).Should(Succeed())
	}
	expectKubectl("ifos", ifo.Name)
	expectKubectl("nifos", ifo.Name)
	expectKubectl("events", ifo.Name)

	run := func(code int, name string, args ...string) string {
		t.Helper()
		result := c.Run(t, name, args...)
		g.Expect(result.Code).To(Equal(code), "%q: %s%s", args, result.Stdout, result.Stderr)
		g.Expect(strings.IndexFunc(result.Stdout+result.Stderr, func(r rune) bool { return r != '\n' && text.Unsafe(r) })).To(Equal(-1), "%q", result)
		return result.Stdout
	}
	// expectFormats asks for each format. One for machines must give back the note that the program read, if it holds the note at all.
	expectFormats := func(formats string, code int, holdsNote bool, name string, args ...string) {
		t.Helper()
		for format := range strings.FieldsSeq(formats) {
			out := run(code, name, append(slices.Clip(args), "--output", format)...)
			if format != "json" && format != "yaml" {
				continue
			}
			var document any
			g.Expect(yaml.Unmarshal([]byte(out), &document)).To(Succeed(), out)
			if holdsNote {
				encodedNote, _ := json.Marshal(map[string]string{"ifoctl": note, "kubectl-ifo": storedNote}[name])
				g.Expect(json.Marshal(document)).To(ContainSubstring(string(encodedNote)), "%q as %s", args, format)
			}
		}
	}
	const all = "table wide json yaml"
	expectFormats(all, 0, true, "kubectl-ifo", "list")
	expectFormats(all, 0, true, "kubectl-ifo", "get", ifo.Name)
	expectFormats("json", 0, true, "kubectl-ifo", "get", "role/"+role.Name)
	expectFormats(all, 0, true, "kubectl-ifo", "tree")
	expectFormats(all, 0, false, "kubectl-ifo", "summary")
	expectFormats("table yaml", 0, false, "kubectl-ifo", "nodes")
	expectFormats("wide json yaml", 1, true, "kubectl-ifo", "check")
	expectFormats(all, 0, true, "ifoctl", "scan", "--rules", rules)
	expectFormats("text wide json", 1, true, "ifoctl", "check", "--rules", rules)
	expectFormats("text json", 0, true, "ifoctl", "eval", "object.metadata", "role/"+role.Name)
	expectFormats("text json", 1, false, "ifoctl", "diff", "builtin:velero", rules, "--live")

	recorder := controlplane.Spawn(t, c.Command(t, "ifoctl", "record", "role/"+role.Name, "--rules", rules))
	recorder.AwaitOutput(t, "[Noting]")
	role.Annotations["key"], role.Annotations["note"] = "\x7f", "\u0085"+note
	g.Expect(c.Client.Update(t.Context(), role)).To(Succeed())
	g.Expect(c.Client.Delete(t.Context(), role)).To(Succeed())
	recorded := recorder.Wait(t)
	g.Expect(recorded.Code).To(BeZero(), recorded.Stderr)
	suite := filepath.Join(t.TempDir(), "recorded_test.yaml")
	for code, content := range []string{recorded.Stdout, strings.Replace(recorded.Stdout, "SubjectDeleted", "Failed", 1)} {
		g.Expect(os.WriteFile(suite, []byte(content), 0o600)).To(Succeed())
		expectFormats("text json junit sarif github", code, false, "ifoctl", "test", "-v", "--rules", rules, suite)
	}

	awaitStored(v1alpha1.PhaseCompleted)
	expectFormats(all, 0, false, "kubectl-ifo", "history")
	g.Eventually(func() ([]corev1.Event, error) {
		var events corev1.EventList
		err := c.Client.List(t.Context(), &events, client.MatchingFields{"involvedObject.uid": string(role.UID)})
		return events.Items, err
	}, time.Minute, 100*time.Millisecond).Should(ConsistOf(HaveField("Reason", "OperationStarted"), HaveField("Reason", "OperationCompleted")))

	t.Log("A ruleset's status names the subject on which a rule fails.")
	c.ApplyYAML(t, strings.Replace(notedRoles, "variables.note != ''", "object.metadata.annotations.absent == ''", 1))
	g.Expect(c.Client.Create(t.Context(), &rbacv1.Role{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: role.Name}})).To(Succeed())
	expectKubectl("ors", "cannot be evaluated")
}
