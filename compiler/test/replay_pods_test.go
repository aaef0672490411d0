package test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/test/controlplane"
)

var podResource = schema.GroupResource{Resource: "pods"}

// podChange is one event of the watch on pods, with all the pods that it leaves.
type podChange struct {
	pod    *unstructured.Unstructured
	delete bool
	after  *suite.Pods
}

// podSet is a timeline's pods, by NAMESPACE/NAME.
type podSet map[string][]byte

// changeTo returns the events that lead to the wanted pods. A cluster changes one pod at a time, and
// a Completed operation lists the nodes of every state between, so the virtual clock must see those too.
func (p podSet) changeTo(t *testing.T, wanted []*unstructured.Unstructured) []podChange {
	var changes []podChange
	add := func(pod *unstructured.Unstructured, deleted bool) {
		changes = append(changes, podChange{pod, deleted, suite.NewPods(slices.Collect(maps.Values(p))...)})
	}
	stale := maps.Clone(p)
	for _, pod := range wanted {
		name := client.ObjectKeyFromObject(pod).String()
		data, err := pod.MarshalJSON()
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		if delete(stale, name); !slices.Equal(p[name], data) {
			p[name] = data
			add(pod, false)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(stale)) {
		delete(p, name)
		add(decodePod(t, stale[name]), true)
	}
	return changes
}

func decodePod(t *testing.T, data []byte) *unstructured.Unstructured {
	pod := &unstructured.Unstructured{}
	NewWithT(t).Expect(pod.UnmarshalJSON(data)).To(Succeed())
	return pod
}

// markerRules give each ConfigMap in the namespace markers an operation on the node of the pod of its name.
const markerRules = `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: markers}
spec:
  target: {version: v1, resource: configmaps}
  namespaces: [markers]
  rules: [{operation: Marker, expression: "true", podsExpression: "{'name': object.metadata.name}"}]
---
{apiVersion: v1, kind: Namespace, metadata: {name: markers}}
`

// changePods returns once the operator has seen the changes, even if they change no operation.
// It has one watch on pods, so it has seen them when it has seen the marker pod that is stored last, on a new node.
func (st *stage) changePods(t *testing.T, s *script, node string, changes []podChange) {
	for _, change := range changes {
		if change.delete {
			st.Unstore(t, podResource, change.pod)
		} else {
			st.Store(t, podResource, change.pod)
		}
	}
	name := s.uidPrefix + "marker"
	st.Store(t, schema.GroupResource{Resource: "configmaps"},
		controlplane.Decode(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: markers, uid: marker-%[1]s}}", name))[0])
	st.Store(t, podResource, decodePod(t, suite.Pod{Name: name, Node: node, PodIdentity: suite.PodIdentity{Namespace: "markers"}}.JSON()))
	NewWithT(t).Eventually(func() ([]v1alpha1.InFlightOperation, error) {
		var list v1alpha1.InFlightOperationList
		err := st.cache.List(t.Context(), &list, client.MatchingLabels{v1alpha1.LabelSubjectName: name})
		return list.Items, err
	}, readyTimeout, pollInterval).Should(ContainElement(HaveField("Status.Nodes", ConsistOf(node))), "the operator did not see the pods")
}
