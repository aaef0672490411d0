// Package gatetest makes operations, rulesets and a catalog of kinds for tests that need no cluster.
package gatetest

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// Stalled is a patch for Operation.
const Stalled = `status: {conditions: [{type: Stalled, status: "True", reason: Stalled, message: "", lastTransitionTime: "2026-03-01T11:00:00Z"}]}`

// Now returns the time at which tests without a cluster take place.
func Now() time.Time {
	return time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC)
}

func apply(object any, patches []string) {
	for _, patch := range patches {
		if err := yaml.UnmarshalStrict([]byte(patch), object); err != nil {
			panic(err)
		}
	}
}

// Operation returns an operation on KIND/NAMESPACE/NAME that began 90 seconds before Now, with YAML
// patches laid over it. It has no phase or class. The subject's UID is its name.
func Operation(subject, operation string, patches ...string) *v1alpha1.InFlightOperation {
	parts := strings.Split(subject, "/")
	name := strings.ToLower(strings.Trim(parts[1]+"-"+parts[2], "-") + "-" + operation)
	op := &v1alpha1.InFlightOperation{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(parts[0] + name)},
		Spec: v1alpha1.InFlightOperationSpec{Operation: operation, Subject: v1alpha1.Subject{
			APIVersion: "example.com/v1", Kind: parts[0], Namespace: parts[1], Name: parts[2], UID: types.UID(parts[2]),
		}},
		Status: v1alpha1.InFlightOperationStatus{Started: &metav1.Time{Time: Now().Add(-90 * time.Second)}},
	}
	for _, list := range served() {
		for _, resource := range list.APIResources {
			if resource.Kind == parts[0] {
				op.Spec.Subject.APIVersion = list.GroupVersion
				op.Spec.Component, _, _ = strings.Cut(strings.Replace(list.GroupVersion, "/", ".", 1), ".")
			}
		}
	}
	apply(op, patches)
	return op
}

// RuleSet returns a healthy ruleset for Deployments, of the component apps, with one rule, RollingOut, and YAML patches laid over it.
func RuleSet(name string, patches ...string) *v1alpha1.OperationRuleSet {
	ruleSet := &v1alpha1.OperationRuleSet{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: 1}}
	apply(ruleSet, append([]string{`
spec:
  component: apps
  target: {group: apps, version: v1, resource: deployments}
  rules: [{operation: RollingOut, expression: "false"}]
status:
  observedGeneration: 1
  watchActive: true
  conditions: [{type: Ready, status: "True", reason: Watching, lastTransitionTime: "2026-03-01T11:00:00Z"}]
`}, patches...))
	return ruleSet
}

// Catalog returns a few kinds.
func Catalog(unavailable ...string) kinds.Catalog {
	return kinds.NewCatalog(served(), unavailable...)
}

func served() []*metav1.APIResourceList {
	var lists []*metav1.APIResourceList
	apply(&lists, []string{`
- groupVersion: v1
  resources: [{name: namespaces, kind: Namespace, shortNames: [ns]}, {name: nodes, kind: Node, shortNames: ["no"]}, {name: pods, kind: Pod, namespaced: true}, {name: pods/status, kind: Pod}]
- groupVersion: apps/v1
  resources: [{name: deployments, singularName: deployment, kind: Deployment, namespaced: true, shortNames: [deploy]}]
- groupVersion: kubevirt.io/v1
  resources:
  - {name: kubevirts, kind: KubeVirt, namespaced: true}
  - {name: virtualmachines, kind: VirtualMachine, namespaced: true, shortNames: [vm, vms]}
  - {name: virtualmachineinstances, kind: VirtualMachineInstance, namespaced: true, shortNames: [vmi]}
  - {name: virtualmachineinstancemigrations, kind: VirtualMachineInstanceMigration, namespaced: true}
- groupVersion: machine.openshift.io/v1beta1
  resources: [{name: machines, kind: Machine, namespaced: true}]
- groupVersion: cluster.x-k8s.io/v1beta2
  resources: [{name: machines, kind: Machine, namespaced: true}]
`})
	return lists
}
