package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

var collection = feed.Collection{Resource: v1alpha1.GroupVersion.WithResource(v1alpha1.InFlightOperationResource)}

// client reads and writes InFlightOperations, with the same lenient decoding as their watch.
type client struct {
	source *feed.Source
}

func (c client) get(ctx context.Context, name string) (*stored, error) {
	reply, err := c.source.Do(ctx, c.source.Client.Get().AbsPath(collection.Path(), name))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return summarize(string(reply)), nil
}

func (c client) create(ctx context.Context, object *v1alpha1.InFlightOperation) (*stored, error) {
	return c.write(ctx, c.source.Client.Post().AbsPath(collection.Path()), object)
}

func (c client) update(ctx context.Context, object *v1alpha1.InFlightOperation) (*stored, error) {
	return c.write(ctx, c.source.Client.Put().AbsPath(collection.Path(), object.Name), object)
}

func (c client) delete(ctx context.Context, name string, uid types.UID) error {
	body, err := json.Marshal(metav1.NewPreconditionDeleteOptions(string(uid)))
	if err == nil {
		_, err = c.source.Do(ctx, withJSON(c.source.Client.Delete().AbsPath(collection.Path(), name), body))
	}
	return err
}

func (c client) write(ctx context.Context, request *rest.Request, object *v1alpha1.InFlightOperation) (*stored, error) {
	body, err := json.Marshal(object)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", object.Name, err)
	}
	reply, err := c.source.Do(ctx, withJSON(request, body))
	if err != nil {
		return nil, fmt.Errorf("writing %s: %w", object.Name, err)
	}
	if gjson.GetBytes(reply, "status.phase").Str != string(object.Status.Phase) {
		return nil, errors.New("the API server dropped the status of " + object.Name + ": apply this release's CRDs")
	}
	return summarize(string(reply)), nil
}

func withJSON(request *rest.Request, body []byte) *rest.Request {
	return request.SetHeader("Content-Type", "application/json").Body(body)
}
