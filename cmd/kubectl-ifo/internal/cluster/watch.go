package cluster

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

const (
	// watchSpan is how long the server keeps a standing watch open. One that outlasts it has hung.
	watchSpan = 20 * time.Second
	// replaySpan is the shortest watch that gets a bookmark: the server sends one 2 s before the end.
	replaySpan = 3 * time.Second
)

// Event is a change to an object, or a bookmark, whose object has only a resourceVersion.
type Event[T metav1.Object] struct {
	Type   watch.EventType `json:"type"`
	Object T               `json:"object"`
}

// OperationEvent is a change to an operation.
type OperationEvent = Event[*v1alpha1.InFlightOperation]

// RuleSetEvent is a change to a ruleset.
type RuleSetEvent = Event[*v1alpha1.OperationRuleSet]

// WatchOperations hands over every change after version, with no gap. It returns when it can
// no longer do so, or ctx ends, and always with an error.
func (c *Client) WatchOperations(ctx context.Context, version string, handle func(OperationEvent)) error {
	return follow(ctx, c, ours(v1alpha1.InFlightOperationResource), version, handle)
}

// WatchRuleSets is WatchOperations for rulesets.
func (c *Client) WatchRuleSets(ctx context.Context, version string, handle func(RuleSetEvent)) error {
	return follow(ctx, c, ours(v1alpha1.OperationRuleSetResource), version, handle)
}

// ReplayOperations delivers the changes after version for a few seconds, which is long enough for a bookmark.
// Returning does not prove that there were no other changes: only the resource versions that it delivers do.
func (c *Client) ReplayOperations(ctx context.Context, version string, handle func(OperationEvent)) error {
	_, err := watchOnce(ctx, c, ours(v1alpha1.InFlightOperationResource), version, replaySpan, handle)
	return err
}

// ReplayRuleSets is ReplayOperations for rulesets.
func (c *Client) ReplayRuleSets(ctx context.Context, version string, handle func(RuleSetEvent)) error {
	_, err := watchOnce(ctx, c, ours(v1alpha1.OperationRuleSetResource), version, replaySpan, handle)
	return err
}

// follow does not use client-go's RetryWatcher, which reconnects for ever and in silence, and never notices a watch that hangs.
func follow[T metav1.Object](ctx context.Context, c *Client, source resource, version string, handle func(Event[T])) error {
	for {
		var err error
		if version, err = watchOnce(ctx, c, source, version, watchSpan, handle); err != nil {
			return err
		}
	}
}

// watchOnce returns the version reached when the server closes the watch at the end of its span.
func watchOnce[T metav1.Object](ctx context.Context, c *Client, source resource, version string, span time.Duration, handle func(Event[T])) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, span+c.timeout)
	defer cancel()
	opened := time.Now()
	watcher, err := c.dynamic.Resource(source.GroupVersionResource).Namespace(source.namespace).Watch(ctx, metav1.ListOptions{
		FieldSelector: source.fields, ResourceVersion: version, AllowWatchBookmarks: true, TimeoutSeconds: new(int64(span.Seconds())),
	})
	if err != nil {
		return "", explain(err, "watch", source)
	}
	defer watcher.Stop()

	for raw := range watcher.ResultChan() {
		event, err := typed[T](raw)
		if ctx.Err() != nil {
			break // client-go reports the deadline as an event that it could not decode.
		}
		if err != nil {
			return "", explain(err, "watch", source)
		}
		version = event.Object.GetResourceVersion()
		handle(event)
	}
	switch {
	case ctx.Err() != nil:
		return "", explain(ctx.Err(), "watch", source)
	case time.Since(opened) < span*9/10:
		return "", explain(errors.New("the watch was dropped"), "watch", source)
	}
	return version, nil
}

func typed[T metav1.Object](raw watch.Event) (Event[T], error) {
	event := Event[T]{Type: raw.Type}
	object, isObject := raw.Object.(*unstructured.Unstructured)
	if raw.Type == watch.Error || !isObject {
		return event, apierrors.FromObject(raw.Object)
	}
	object.SetManagedFields(nil)
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &event.Object)
	return event, err
}
