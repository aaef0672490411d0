// Package permits asks for maintenance permits, waits for them and gives them back.
package permits

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/poll"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/text"
)

// Permit is the kind that this package handles.
type Permit = v1alpha1.MaintenancePermit

// requestTimeout bounds a request to an API server that has lost power, and so closes no connection.
const requestTimeout = 30 * time.Second

// Client reads and writes permits. Each method makes one attempt, and is safe to repeat.
type Client struct {
	api *gentype.ClientWithList[*Permit, *v1alpha1.MaintenancePermitList]
}

// Config returns config as the maintenance commands use it: with a deadline for each request, and no rate limit.
func Config(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Timeout, config.QPS, config.WarningHandler = cmp.Or(config.Timeout, requestTimeout), -1, rest.NoWarnings{}
	return config
}

// NewClient returns a client for the cluster in config.
func NewClient(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	config = Config(config)
	config.APIPath, config.GroupVersion = "/apis", &v1alpha1.GroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("using the kubeconfig: %w", err)
	}
	return &Client{gentype.NewClientWithList(v1alpha1.MaintenancePermitResource, client, runtime.NewParameterCodec(scheme), "",
		func() *Permit { return &Permit{} }, func() *v1alpha1.MaintenancePermitList { return &v1alpha1.MaintenancePermitList{} })}, nil
}

// List returns the permits of one node and holder as they are now. An empty argument selects any.
func (c *Client) List(ctx context.Context, node, holder string) ([]Permit, error) {
	list, err := c.api.List(ctx, metav1.ListOptions{FieldSelector: permit.Selector(node, holder).String()})
	if apierrors.IsNotFound(err) {
		return nil, poll.Final(errors.New("this cluster does not serve maintenancepermits." + v1alpha1.Group +
			". Install or upgrade the InFlightOps operator, with its component `permits`"))
	}
	if err != nil {
		return nil, explain(err, "list")
	}
	return list.Items, nil
}

// Reread returns the permit as it is now, or nil if it is gone.
func (c *Client) Reread(ctx context.Context, p *Permit) (*Permit, error) {
	current, err := c.api.Get(ctx, p.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && current.UID != p.UID {
		return nil, nil
	}
	return current, explain(err, "get")
}

// Request is what a holder asks for.
type Request struct {
	Spec v1alpha1.MaintenancePermitSpec
	// Annotations go on a new permit.
	Annotations map[string]string
	// DryRun has the API server check the request, and store nothing.
	DryRun bool
}

// Ask returns the holder's open permit for the node, or else creates one. An open permit takes the request's force and duration.
func (c *Client) Ask(ctx context.Context, request Request) (*Permit, error) {
	spec := request.Spec
	existing, err := c.List(ctx, spec.Node, spec.Holder)
	if err != nil {
		return nil, err
	}
	var dryRun []string
	if request.DryRun {
		dryRun = []string{metav1.DryRunAll}
	}
	p, isNew := permit.Ask(existing, spec)
	if isNew {
		p.Annotations = request.Annotations
		p, err = c.api.Create(ctx, p, metav1.CreateOptions{DryRun: dryRun})
		return p, explain(err, "create")
	}
	changes := map[string]any{}
	if spec.Force && !permit.Granted(p) {
		changes["force"], changes["reason"] = true, spec.Reason
	}
	if spec.Duration != "" && spec.Duration != p.Spec.Duration {
		changes["duration"] = spec.Duration
	}
	if len(changes) == 0 {
		return p, nil
	}
	return c.patch(ctx, p, nil, changes, dryRun)
}

// Annotate sets annotations. It fails with a conflict if the permit has changed since it was read.
func (c *Client) Annotate(ctx context.Context, p *Permit, annotations map[string]string) (*Permit, error) {
	return c.patch(ctx, p, map[string]any{"annotations": annotations, "resourceVersion": p.ResourceVersion}, map[string]any{}, nil)
}

// Release says that the holder is done. With finished, it also records that the work succeeded.
func (c *Client) Release(ctx context.Context, p *Permit, finished bool) error {
	var metadata map[string]any
	if finished {
		metadata = map[string]any{"annotations": map[string]string{v1alpha1.AnnotationFinished: "true"}}
	}
	if _, err := c.patch(ctx, p, metadata, map[string]any{"released": true}, nil); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// Withdraw deletes the holder's open permits for the node. That is safe even if one has just been granted.
// It goes by the holder, so it also finds a permit whose creation was cut short before the answer came.
func (c *Client) Withdraw(ctx context.Context, node, holder string) error {
	existing, err := c.List(ctx, node, holder)
	if err != nil {
		return err
	}
	for _, p := range permit.Open(existing, node, holder) {
		if err := c.api.Delete(ctx, p.Name, *metav1.NewPreconditionDeleteOptions(string(p.UID))); err != nil && !apierrors.IsNotFound(err) {
			return explain(err, "delete")
		}
	}
	return nil
}

func (c *Client) patch(ctx context.Context, p *Permit, metadata, spec map[string]any, dryRun []string) (*Permit, error) {
	if metadata == nil {
		metadata = map[string]any{}
	}
	metadata["uid"] = p.UID // A later permit may have the same name.
	body, err := json.Marshal(map[string]any{"metadata": metadata, "spec": spec})
	if err != nil {
		return nil, poll.Final(err)
	}
	patched, err := c.api.Patch(ctx, p.Name, types.MergePatchType, body, metav1.PatchOptions{DryRun: dryRun})
	return patched, explain(err, "patch")
}

func explain(err error, verb string) error {
	switch {
	case err == nil:
		return nil
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w. The ClusterRole ifo-maintainer allows asking for permits", err)
	}
	return fmt.Errorf("cannot %s permits: %w", verb, text.WithoutURL(err))
}
