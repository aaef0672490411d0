package permits

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/fields"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// watch prepares the watches, which begin when the cache starts.
func (c *Controller) watch() (err error) {
	slimNode := func(object any) (any, error) {
		if node, ok := object.(*corev1.Node); ok {
			return schedule.Slim(node), nil
		}
		return object, nil
	}
	c.cache, err = cache.New(c.Config, cache.Options{
		HTTPClient:                   c.HTTPClient,
		Scheme:                       c.live.Scheme(),
		Mapper:                       c.live.RESTMapper(),
		ReaderFailOnMissingInformer:  true,
		DefaultTransform:             cache.TransformStripManagedFields(),
		DefaultUnsafeDisableDeepCopy: new(true),
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Node{}: {Transform: slimNode},
			&corev1.ConfigMap{}: {
				Namespaces: map[string]cache.Config{c.Namespace: {}},
				Field:      fields.OneTermEqualSelector("metadata.name", slotsName),
			},
		},
	})
	if err != nil {
		return err
	}

	signal := func(any) { c.changed.Raise() }
	handler := toolscache.ResourceEventHandlerFuncs{AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(before, after any) {
		if !onlyHeartbeat(before, after) && !onlyMessage(before, after) {
			signal(after)
		}
	}}
	for _, kind := range []client.Object{&v1alpha1.MaintenancePermit{}, &v1alpha1.MaintenancePolicy{}, &corev1.Node{}, &corev1.ConfigMap{}} {
		informer, err := c.cache.GetInformer(context.Background(), kind)
		if err == nil {
			_, err = informer.AddEventHandler(handler)
		}
		if err != nil {
			return fmt.Errorf("watching for permits: %w", err)
		}
	}
	return nil
}

// onlyHeartbeat reports whether an update is of a node, and changes nothing that the scheduler reads.
func onlyHeartbeat(before, after any) bool {
	old, wasNode := before.(*corev1.Node)
	node, isNode := after.(*corev1.Node)
	if !wasNode || !isNode {
		return false
	}
	same := *old
	same.ResourceVersion = node.ResourceVersion
	return equality.Semantic.DeepEqual(&same, node)
}

// onlyMessage reports whether an update is of a permit that still waits, and changes nothing but its status.
// The controller polls while a permit waits, so it need not plan the whole queue again after each of its own writes.
func onlyMessage(before, after any) bool {
	old, wasPermit := before.(*v1alpha1.MaintenancePermit)
	request, isPermit := after.(*v1alpha1.MaintenancePermit)
	if !wasPermit || !isPermit || permit.Phase(old) != v1alpha1.PermitWaiting || permit.Phase(request) != v1alpha1.PermitWaiting {
		return false
	}
	same := *old
	same.ResourceVersion, same.Status = request.ResourceVersion, request.Status
	return equality.Semantic.DeepEqual(&same, request)
}
