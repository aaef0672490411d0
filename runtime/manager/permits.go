package manager

import (
	"context"
	"fmt"
	"reflect"

	"github.com/go-logr/logr"
	ctrlmanager "sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/settings"
	"github.com/inflightops/inflightops/runtime/internal/permits"
)

// addPermits has the leader grant permits, if PERMITS is set.
func addPermits(ctx context.Context, mgr ctrlmanager.Manager, o *operator, loaded settings.Settings, log logr.Logger) error {
	if !loaded.Permits {
		return nil
	}
	o.kinds[v1alpha1.MaintenancePermitResource] = reflect.TypeFor[v1alpha1.MaintenancePermit]()
	o.kinds[v1alpha1.MaintenancePolicyResource] = reflect.TypeFor[v1alpha1.MaintenancePolicy]()
	if err := o.checkDefinitions(ctx); err != nil {
		return err
	}
	controller, err := permits.New(permits.Options{
		Config:     mgr.GetConfig(),
		HTTPClient: mgr.GetHTTPClient(),
		Prover:     o.heartbeat,
		Metrics:    ctrlmetrics.Registry,
		Log:        log.WithName("permits"),
		Namespace:  loaded.Namespace,
		Timeout:    loaded.APITimeout,
		KeepFor:    loaded.CompletedTTL,
		EmitEvents: loaded.EmitEvents,
	})
	if err != nil {
		return fmt.Errorf("setting up permits: %w", err)
	}
	return mgr.Add(controller)
}
