package manifests

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/compiler/internal/emit/environment"
)

const rbacFile = "rbac.yaml"

// rbacObjects lets the operator read one ruleset's target, and only in the
// namespaces that it names. If it needs pods, those are granted everywhere: the operator has one watch on them.
// Roles are named for the ruleset, not the pack,
// because only that name is unique in a cluster that several repositories feed.
func rbacObjects(pack string, ruleSet environment.RuleSet, operatorNamespace string) []object {
	rules := []rbacv1.PolicyRule{{
		APIGroups: []string{ruleSet.Spec.Target.Group},
		Resources: []string{ruleSet.Spec.Target.Resource},
		Verbs:     []string{"get", "list", "watch"},
	}}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: managerName, Namespace: operatorNamespace}}
	meta := metav1.ObjectMeta{
		Name:        "ifo-ruleset-" + ruleSet.Name,
		Labels:      map[string]string{packLabel: pack},
		Annotations: map[string]string{argoSyncWave: rbacWave},
	}
	roleRef := func(kind string) rbacv1.RoleRef {
		return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: meta.Name}
	}

	var clusterRules []rbacv1.PolicyRule
	namespaces := ruleSet.Spec.Namespaces
	if ruleSet.ClusterWideAccess() {
		clusterRules, namespaces = rules, nil
	}
	if ruleSet.NeedsPods() {
		clusterRules = append(clusterRules, rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list", "watch"}})
	}
	var objects []object
	if len(clusterRules) > 0 {
		objects = []object{
			{rbacFile, &rbacv1.ClusterRole{TypeMeta: rbacType("ClusterRole"), ObjectMeta: meta, Rules: clusterRules}},
			{rbacFile, &rbacv1.ClusterRoleBinding{TypeMeta: rbacType("ClusterRoleBinding"), ObjectMeta: meta, Subjects: subjects, RoleRef: roleRef("ClusterRole")}},
		}
	}
	for _, meta.Namespace = range slices.Compact(slices.Sorted(slices.Values(namespaces))) {
		objects = append(objects,
			object{rbacFile, &rbacv1.Role{TypeMeta: rbacType("Role"), ObjectMeta: meta, Rules: rules}},
			object{rbacFile, &rbacv1.RoleBinding{TypeMeta: rbacType("RoleBinding"), ObjectMeta: meta, Subjects: subjects, RoleRef: roleRef("Role")}},
		)
	}
	return objects
}

func rbacType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind}
}

// rebind points every pack's bindings at an operator in another namespace.
// Kustomize's `namespace:` would do that too, but would also move the Roles.
func rebind(operatorNamespace string) (patch, error) {
	return jsonPatch(
		&target{Group: rbacv1.GroupName, Kind: "(Cluster)?RoleBinding", LabelSelector: packLabel},
		operation{Op: "replace", Path: "/subjects/0/namespace", Value: operatorNamespace},
	)
}
