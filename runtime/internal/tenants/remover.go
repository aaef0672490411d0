package tenants

import (
	"context"
	"fmt"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/pager"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// Remover deletes the records that an earlier manager kept. Where there are none it makes one request. It must run only on the leader.
type Remover struct {
	log    logr.Logger
	client client
}

// NewRemover returns a remover that has made no request yet.
func NewRemover(source *feed.Source, log logr.Logger) *Remover {
	return &Remover{log: log, client: client{source}}
}

// Start returns once no record is left, or it may not list them. It never fails, since that would stop the operator.
func (r *Remover) Start(ctx context.Context) error {
	keepTrying(ctx, r.log, "Cannot remove the tenants' records yet", r.removeAll)
	return nil
}

// removeAll goes on past a record that cannot be deleted, and returns the last such failure.
func (r *Remover) removeAll(ctx context.Context) (failure error) {
	refusing := map[string]bool{}
	err := pager.New(r.client.listMetadata).EachListItem(ctx, metav1.ListOptions{}, func(item runtime.Object) error {
		listed := item.(*metav1.PartialObjectMetadata)
		if key := (types.NamespacedName{Namespace: listed.Namespace, Name: listed.Name}); !refusing[key.Namespace] {
			if err := r.client.delete(ctx, key); err != nil {
				failure, refusing[key.Namespace] = fmt.Errorf("deleting %s: %w", key, err), true
			}
		}
		return nil
	})
	if apierrors.IsForbidden(err) {
		r.log.Info("Cannot look for records that the component tenants may have left. To remove any, run `kubectl delete nifos --all --all-namespaces`", "error", err.Error())
		return nil
	} else if err != nil {
		return ctrlclient.IgnoreNotFound(err)
	}
	return failure
}
