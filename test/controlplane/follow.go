package controlplane

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Follow fills list, and returns a watch of every later change, until t ends.
// A busy API server closes a watch that falls behind. This one resumes with no gap, or ends.
func (c *Cluster) Follow(t T, list client.ObjectList) watch.Interface {
	t.Helper()
	kind := list.DeepCopyObject().(client.ObjectList)
	Must(t, c.Client.List(t.Context(), list), "listing before a watch")
	changes, err := watchtools.NewRetryWatcherWithContext(t.Context(), list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return c.Client.Watch(ctx, kind, &client.ListOptions{Raw: &options})
		},
	})
	Must(t, err, "starting a watch")
	return changes
}
