package controlplane

import (
	"context"
	"fmt"
	"sync"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RetryCRDCleanup makes the API server keep trying to clean up after deleted CRDs, until t ends. Call it in any
// test that waits for a CRD to go. When the server's first try fails and its second meets a conflict, it drops
// the work for five minutes, or until the CRD changes. An object with a finalizer still holds its CRD.
func (c *Cluster) RetryCRDCleanup(t T) {
	touch := func(ctx context.Context) {
		crds := &metav1.PartialObjectMetadataList{}
		crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
		if c.Client.List(ctx, crds) != nil {
			return
		}
		patch := fmt.Appendf(nil, `{"metadata": {"annotations": {"example.com/retried": "%d"}}}`, time.Now().Unix())
		for _, crd := range crds.Items {
			if crd.DeletionTimestamp != nil {
				// It may be gone by now. Any other failure is tried again.
				_ = c.Client.Patch(ctx, &crd, client.RawPatch(types.MergePatchType, patch))
			}
		}
	}
	var running sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	running.Go(func() { wait.UntilWithContext(ctx, touch, 3*time.Second) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
}
