package tenants

import (
	"context"
	"encoding/json"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

var allOperations = feed.Collection{Resource: v1alpha1.GroupVersion.WithResource(v1alpha1.InFlightOperationResource)}

// recordsIn returns the records of one namespace, or of all if that is empty.
func recordsIn(namespace string) feed.Collection {
	return feed.Collection{Resource: v1alpha1.GroupVersion.WithResource(v1alpha1.NamespacedInFlightOperationResource), Namespaced: true, Namespace: namespace}
}

type client struct {
	source *feed.Source
}

// apply writes a record. Given no content it reads the operation, and writes nothing if that has gone.
// Server-side apply needs no resourceVersion, and keeps the labels that other people add.
func (c client) apply(ctx context.Context, key types.NamespacedName, content *record) error {
	if content == nil {
		reply, err := c.source.Do(ctx, c.source.Client.Get().AbsPath(allOperations.Path(), key.Name))
		if err != nil {
			return ctrlclient.IgnoreNotFound(err)
		}
		if content, err = recordOf(string(reply)); err != nil || content.key() != key {
			return err
		}
	}
	body, err := json.Marshal(&content.NamespacedInFlightOperation)
	if err == nil {
		_, err = c.source.Do(ctx, c.source.Client.Patch(types.ApplyPatchType).AbsPath(recordsIn(key.Namespace).Path(), key.Name).
			Param("fieldManager", "ifo-manager").Param("force", "true").Body(body))
	}
	return err
}

func (c client) delete(ctx context.Context, key types.NamespacedName) error {
	_, err := c.source.Do(ctx, c.source.Client.Delete().AbsPath(recordsIn(key.Namespace).Path(), key.Name))
	return ctrlclient.IgnoreNotFound(err)
}

// listMetadata returns one page of the records of all namespaces.
func (c client) listMetadata(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	reply, err := c.source.Do(ctx, c.source.Client.Get().AbsPath(recordsIn("").Path()).SetHeader("Accept", feed.MetadataOnly).
		Param("limit", strconv.FormatInt(options.Limit, 10)).Param("continue", options.Continue))
	if err != nil {
		return nil, err
	}
	page := &metav1.PartialObjectMetadataList{}
	return page, json.Unmarshal(reply, page)
}
