package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

func (b *bench) listOperations() []v1alpha1.InFlightOperation {
	var list v1alpha1.InFlightOperationList
	controlplane.Must(b.t, b.Client.List(b.t.Context(), &list), "listing IFOs")
	return list.Items
}

// count returns how many objects one of our resources has.
func (b *bench) count(resource string) int {
	page, err := b.api.Get().AbsPath("/apis", v1alpha1.GroupVersion.String(), resource).Param("limit", "1").DoRaw(b.t.Context())
	controlplane.Must(b.t, err, "counting "+resource)
	return int(gjson.GetBytes(page, "items.#").Int() + gjson.GetBytes(page, "metadata.remainingItemCount").Int())
}

// deleteAll deletes the selected objects of one of our resources, a page at a time, since a request for a great many would time out.
func (b *bench) deleteAll(resource, selector string) {
	b.await("deleting "+resource, time.Millisecond, func() bool {
		deleted, err := b.api.Delete().AbsPath("/apis", v1alpha1.GroupVersion.String(), resource).
			Param("labelSelector", selector).Param("limit", "1000").DoRaw(b.t.Context())
		controlplane.Must(b.t, err, "deleting "+resource)
		return !gjson.GetBytes(deleted, "items.0").Exists()
	})
}

// observer watches IFOs as any client would.
type observer struct {
	bench *bench
	stop  func()

	mutex   sync.Mutex
	opened  map[string]time.Time // by "subject operation"
	present int
}

func observe(b *bench) *observer {
	var list v1alpha1.InFlightOperationList
	watcher := b.Follow(b.t, &list)
	o := &observer{bench: b, stop: watcher.Stop, opened: map[string]time.Time{}, present: len(list.Items)}
	go func() {
		for event := range watcher.ResultChan() {
			o.record(event)
		}
	}()
	return o
}

func (o *observer) record(event watch.Event) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	switch ifo, _ := event.Object.(*v1alpha1.InFlightOperation); event.Type {
	case watch.Added:
		o.present++
		if ifo.Status.Phase == v1alpha1.PhaseActive {
			o.opened[ifo.Spec.Subject.Name+" "+ifo.Spec.Operation] = time.Now()
		}
	case watch.Deleted:
		o.present--
	}
}

// await waits until exactly count IFOs exist.
func (o *observer) await(count int) {
	o.bench.await(fmt.Sprint(count, " IFOs"), 20*time.Millisecond, func() bool {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		return o.present == count
	})
}

// openedAt returns when an operation was seen to be Active.
func (o *observer) openedAt(subject, operation string) time.Time {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	at, found := o.opened[subject+" "+operation]
	if !found {
		o.bench.t.Fatalf("%s never had an Active %s operation", subject, operation)
	}
	return at
}
