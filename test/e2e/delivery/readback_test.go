package delivery

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/inflightops/inflightops/test/controlplane"
)

// Argo CD shows an object as OutOfSync for ever if the API server changes a value that the manifest owns.
func TestEveryObjectReadsBackAsItWasWritten(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Borrow(t)
	c.Apply(t, controlplane.Path("test/e2e/testdata/prometheus-operator.yaml"))

	guards, err := filepath.Glob(controlplane.Path("rules/*/guards/*.yaml"))
	g.Expect(guards, err).NotTo(BeEmpty())
	for i, file := range guards {
		guards[i] = "- {name: " + strings.TrimSuffix(filepath.Base(file), ".yaml") + ", action: Warn, exempt: {groups: [admins]}}\n"
	}
	// These quantities are not in the form in which they are stored.
	options := strings.Replace(everyOption(t), "limits: {memory: 1Gi}", "limits: {memory: 1024Mi, cpu: 1.5001}", 1)
	keys := "guards:\n" + strings.Join(guards, "") + "packs: [builtin:all]\noverrides: [{ruleSet: job-rules, namespaces: [default]}]\n" + policies + "operator:\n" + indent(options)
	g.Expect(alterations(t, c, renderEnvironment(t, keys))).To(BeEmpty())

	// The charts' packs are the overlay's, as another test shows.
	values := "packs: []\n" + everyOption(t) + policies
	g.Expect(alterations(t, c, renderCharts(t, controlplane.Helm4, controlplane.OperatorNamespace, values, ""))).To(BeEmpty())

	g.Expect(alterations(t, c, `
apiVersion: v1
kind: PodTemplate
metadata: {name: no-divisor, namespace: default}
template:
  spec:
    containers:
    - name: main
      image: main
      env: [{name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory}}}]`)).To(ConsistOf(ContainSubstring(`"divisor":"0"`)))
}

// alterations applies manifests, and describes each value of theirs that is stored differently.
func alterations(t *testing.T, c *controlplane.Cluster, manifests string) []string {
	t.Helper()
	var found []string
	written := controlplane.Decode(t, manifests)
	for i, stored := range c.ApplyYAML(t, manifests) {
		owned := map[string]any{}
		entries, _, _ := unstructured.NestedSlice(stored.Object, "metadata", "managedFields")
		for _, entry := range entries {
			if entry := entry.(map[string]any); entry["operation"] == "Apply" {
				owned = entry["fieldsV1"].(map[string]any)
			}
		}
		// The server adds to the metadata, even of an object that owns none of it.
		owned["f:metadata"] = map[string]any{"f:labels": map[string]any{"f:": nil}, "f:annotations": map[string]any{"f:": nil}}
		found = append(found, compare(identity(stored), written[i].Object, stored.Object, owned)...)
	}
	return found
}

// compare follows the server's own record of ownership. Where that ends, the value is owned whole, and
// a default that is added inside it is a change. Elsewhere the server may add fields beside ours.
func compare(path string, written, stored any, owned map[string]any) (found []string) {
	writtenMap, isMap := written.(map[string]any)
	storedMap, _ := stored.(map[string]any)
	writtenList, isList := written.([]any)
	storedList, _ := stored.([]any)
	switch {
	case reflect.DeepEqual(written, stored):
	case isMap && len(owned) > 0:
		for key, value := range writtenMap {
			inner, _ := owned["f:"+key].(map[string]any)
			found = append(found, compare(path+"."+key, value, storedMap[key], inner)...)
		}
	case isList && len(owned) > 0 && len(writtenList) == len(storedList):
		for i, item := range storedList {
			found = append(found, compare(fmt.Sprintf("%s[%d]", path, i), writtenList[i], item, ownedOfItem(owned, item))...)
		}
	default:
		before, _ := json.Marshal(written)
		after, _ := json.Marshal(stored)
		found = append(found, fmt.Sprintf("%s: %s became %s", path, before, after))
	}
	return found
}

// ownedOfItem finds a list's item in the record, where it stands under the fields that identify it.
func ownedOfItem(owned map[string]any, item any) map[string]any {
	for key, inner := range owned {
		var fields map[string]any
		if json.Unmarshal([]byte(strings.TrimPrefix(key, "k:")), &fields) != nil {
			continue
		}
		matches := true
		for name, value := range fields {
			matches = matches && fmt.Sprint(item.(map[string]any)[name]) == fmt.Sprint(value)
		}
		if matches {
			return inner.(map[string]any)
		}
	}
	return nil
}
