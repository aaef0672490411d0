package record

import (
	"context"
	"errors"
	"fmt"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
)

// Follow gives the recording every state of the subject, which need not exist yet, and of the pods that its rules
// select. It tells progress of each, and returns nil when the subject is deleted or the context ends. A dropped connection
// is resumed where it broke off; if the server no longer has the states between, that is an error, never a silent gap.
func (r *Recording) Follow(ctx context.Context, client dynamic.Interface, subject cluster.Ref, progress func(string)) error {
	f := &follower{recording: r, client: client, progress: progress, changes: make(chan change), watched: map[string]bool{}}
	defer f.running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	byName := fields.OneTermEqualSelector("metadata.name", subject.Name).String()
	listed, err := f.listAndWatch(ctx, client.Resource(subject.Resource).Namespace(subject.Namespace), byName, false)
	if err != nil {
		return err
	}
	if len(listed) == 0 {
		progress("waiting for it to be created")
	} else {
		err = f.onSubject(ctx, watch.Added, &listed[0])
	}
	defer r.wait()
	for err == nil && !r.deleted {
		select {
		case <-ctx.Done():
			return nil
		case next := <-f.changes:
			err = f.handle(ctx, next)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// follower merges the watches on the subject and on pods.
type follower struct {
	recording *Recording
	client    dynamic.Interface
	progress  func(string)
	changes   chan change
	running   sync.WaitGroup
	// watched has the namespaces whose pods have been asked for.
	watched map[string]bool
}

// change is an event of one of the watches. One with no type says that the watch has closed.
type change struct {
	watch.Event
	ofPod bool
}

func (f *follower) handle(ctx context.Context, next change) error {
	object, ok := next.Object.(*unstructured.Unstructured)
	switch {
	case next.Type == "":
		return errors.New("the watch broke off")
	case next.Type == watch.Error || !ok:
		return fmt.Errorf("the watch broke off: %w", apierrors.FromObject(next.Object))
	case !next.ofPod:
		return f.onSubject(ctx, next.Type, object)
	case next.Type == watch.Deleted:
		delete(f.recording.pods, object.GetNamespace()+"/"+object.GetName())
	default:
		if err := f.putPod(object); err != nil {
			return err
		}
	}
	f.recording.podsChanged(f.progress)
	return nil
}

func (f *follower) onSubject(ctx context.Context, event watch.EventType, object *unstructured.Unstructured) error {
	decoded, err := cluster.Decode(object)
	if err != nil {
		return err
	}
	for _, t := range f.recording.tracks {
		for _, selector := range t.selectors(decoded) {
			if err := f.watchPods(ctx, selector.Namespace()); err != nil {
				return err
			}
		}
	}
	if err := f.recording.observe(object, f.progress); err != nil {
		return err
	}
	if event == watch.Deleted {
		f.recording.delete()
		f.progress("deleted")
	}
	return nil
}

// watchPods begins to follow a namespace's pods. A user who may not list them gets a recording without pods.
func (f *follower) watchPods(ctx context.Context, namespace string) error {
	r := f.recording
	if namespace == "" || f.watched[namespace] || r.pods == nil {
		return nil
	}
	f.watched[namespace] = true
	listed, err := f.listAndWatch(ctx, f.client.Resource(cluster.PodResource()).Namespace(namespace), "", true)
	// A suite has either all its pods or none, so a failure after the first namespace is an error.
	if apierrors.IsForbidden(err) && len(f.watched) == 1 {
		f.progress("you may not list the pods in " + namespace + ", so the suite has none, and does not check nodes")
		r.pods = nil
		return nil
	}
	for i := 0; err == nil && i < len(listed); i++ {
		err = f.putPod(&listed[i])
	}
	return err
}

func (f *follower) putPod(pod *unstructured.Unstructured) error {
	data, err := pod.MarshalJSON()
	if err != nil {
		return err
	}
	return f.recording.pods.put(data)
}

// listAndWatch returns the objects as they are, and sends what happens next to f.changes until the context ends.
func (f *follower) listAndWatch(ctx context.Context, objects dynamic.ResourceInterface, fieldSelector string, ofPods bool) ([]unstructured.Unstructured, error) {
	list, err := objects.List(ctx, metav1.ListOptions{FieldSelector: fieldSelector})
	if err != nil {
		return nil, err
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = fieldSelector
			return objects.Watch(ctx, options)
		},
	})
	if err != nil {
		return nil, err
	}
	f.running.Go(func() {
		defer watcher.Stop()
		for open := true; open; {
			next := change{ofPod: ofPods}
			next.Event, open = <-watcher.ResultChan()
			select {
			case f.changes <- next:
			case <-ctx.Done():
				return
			}
		}
	})
	return list.Items, nil
}
