package manager

import (
	"github.com/go-logr/logr"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/inflightops/inflightops/internal/settings"
	"github.com/inflightops/inflightops/runtime/internal/tenants"
)

// addTenants has the leader keep records for tenants if TENANT_RECORDS is set, and otherwise remove any that are left.
// The operator does not exit for lack of their CRD, since no verdict depends on them.
func addTenants(mgr ctrlmanager.Manager, o *operator, loaded settings.Settings, log logr.Logger) error {
	if !loaded.TenantRecords {
		return mgr.Add(tenants.NewRemover(o.source, log.WithName("tenants")))
	}
	return mgr.Add(tenants.New(o.source, log.WithName("tenants")))
}
