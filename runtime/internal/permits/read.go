package permits

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit"
	"github.com/inflightops/inflightops/internal/permit/schedule"
)

// The ConfigMap, in the operator's namespace, that holds the scheduler's state.
const (
	slotsName = "ifo-maintenance-slots"
	slotsKey  = "state.json"
)

var errSlotsMoved = errors.New("another manager changed the slots")

// notCompleted selects permits and operations alike, those with no phase included.
var notCompleted = fields.OneTermNotEqualSelector("status.phase", "Completed")

// reading is the scheduler's input, with the objects that are needed to write back.
type reading struct {
	schedule.Input
	// slots has no resourceVersion if it does not exist yet.
	slots    *corev1.ConfigMap
	policies []v1alpha1.MaintenancePolicy
}

// readCached returns what the watches have delivered. Its objects are the cache's own, and must not be changed.
func (c *Controller) readCached(ctx context.Context) (reading, error) {
	var (
		permits  v1alpha1.MaintenancePermitList
		policies v1alpha1.MaintenancePolicyList
		nodes    corev1.NodeList
	)
	slots, err := c.readSlots(ctx, c.cache)
	if err := errors.Join(err, c.cache.List(ctx, &permits), c.cache.List(ctx, &policies), c.cache.List(ctx, &nodes)); err != nil {
		return reading{}, err
	}
	r, _ := c.newReading(slots, policies.Items)
	for i := range permits.Items {
		r.Permits = append(r.Permits, &permits.Items[i])
	}
	for i := range nodes.Items {
		r.Nodes[nodes.Items[i].Name] = &nodes.Items[i]
	}
	return r, nil
}

// readLive reads from the API server, as the scheduler requires for a plan that is to be carried out.
func (c *Controller) readLive(ctx context.Context) (reading, error) {
	slots, err := c.readSlots(ctx, c.live)
	if err != nil {
		return reading{}, err
	}
	var policies v1alpha1.MaintenancePolicyList
	if err := c.live.List(ctx, &policies); err != nil {
		return reading{}, fmt.Errorf("listing policies: %w", err)
	}
	r, err := c.newReading(slots, policies.Items)
	if err != nil {
		c.Log.Error(err, "The slots are unreadable, and will be rebuilt from the permits", "configMap", slotsName)
	}

	// Permits go before nodes, so that a node is never older than the permit that was asked for when it was cordoned.
	if err := each(ctx, c.live, &v1alpha1.MaintenancePermitList{}, notCompleted, func(p *v1alpha1.MaintenancePermit) {
		r.Permits = append(r.Permits, p)
	}); err != nil {
		return reading{}, fmt.Errorf("listing permits: %w", err)
	}
	if err := each(ctx, c.live, &corev1.NodeList{}, nil, func(node *corev1.Node) {
		r.Nodes[node.Name] = schedule.Slim(node)
	}); err != nil {
		return reading{}, fmt.Errorf("listing nodes: %w", err)
	}

	again, err := c.readSlots(ctx, c.live)
	if err == nil && again.ResourceVersion != slots.ResourceVersion {
		err = errSlotsMoved
	}
	r.Now = time.Now()
	return r, err
}

// newReading returns a reading with no permits or nodes yet. If the state cannot be decoded, it is empty, and the error says why.
func (c *Controller) newReading(slots *corev1.ConfigMap, policies []v1alpha1.MaintenancePolicy) (r reading, err error) {
	r = reading{slots: slots, policies: policies, Input: schedule.Input{
		Now: time.Now(), KeepFor: c.KeepFor, Policies: permit.ParseAll(policies), Nodes: map[string]*corev1.Node{},
	}}
	if text, stored := slots.Data[slotsKey]; stored {
		r.State, err = schedule.DecodeState(text)
	}
	return r, err
}

func (c *Controller) readSlots(ctx context.Context, from client.Reader) (*corev1.ConfigMap, error) {
	slots := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: c.Namespace, Name: slotsName}}
	if err := client.IgnoreNotFound(from.Get(ctx, client.ObjectKeyFromObject(slots), slots)); err != nil {
		return nil, fmt.Errorf("reading the slots: %w", err)
	}
	return slots, nil
}

// each visits the objects of one consistent list. It reads in pages, so that only what visit keeps stays in memory.
func each[T client.Object](ctx context.Context, from client.Reader, empty client.ObjectList, selector fields.Selector, visit func(T)) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		page := empty.DeepCopyObject().(client.ObjectList)
		return page, from.List(ctx, page, &client.ListOptions{FieldSelector: selector, Limit: options.Limit, Continue: options.Continue})
	})
	pages.PageBufferSize = 1
	return pages.EachListItemWithAlloc(ctx, metav1.ListOptions{}, func(object runtime.Object) error {
		item := object.(T)
		item.SetManagedFields(nil)
		visit(item)
		return nil
	})
}
