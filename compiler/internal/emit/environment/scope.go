package environment

import (
	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
)

func scopeOf(target v1alpha1.Target, schemas *schema.Catalog, shipped bool) Scope {
	// Lint reports a schema that cannot be read. Here it counts as absent.
	resource, _ := schemas.API(target.GroupVersionResource().GroupResource())
	switch {
	case resource != nil && resource.Namespaced:
		return Namespaced
	case resource != nil, isShippedClusterScoped(target):
		return ClusterScoped
	case shipped:
		return Namespaced
	}
	return UnknownScope
}

// isShippedClusterScoped knows the custom resources that shipped packs target,
// since a repository that uses those packs need not have their CRDs.
func isShippedClusterScoped(target v1alpha1.Target) bool {
	switch target.Resource + "." + target.Group {
	case "aaqs.aaq.kubevirt.io",
		"cdis.cdi.kubevirt.io",
		"clusteroperators.config.openshift.io",
		"clusterversions.config.openshift.io",
		"hostpathprovisioners.hostpathprovisioner.kubevirt.io",
		"machineconfigpools.machineconfiguration.openshift.io",
		"networkaddonsconfigs.networkaddonsoperator.network.kubevirt.io",
		"nodeclaims.karpenter.sh",
		"nodemaintenances.nodemaintenance.medik8s.io",
		"nodenetworkconfigurationenactments.nmstate.io",
		"nodenetworkconfigurationpolicies.nmstate.io",
		"storageversionmigrations.migration.k8s.io":
		return true
	}
	return false
}
