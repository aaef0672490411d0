package heartbeat

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/time/rate"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// ServeRequests makes sure that the proof request Lease exists, and begins a round whenever someone writes to it, until
// ctx ends. If that fails, clients only have to wait for the periodic round.
func (h *Heartbeat) ServeRequests(ctx context.Context, source *feed.Source, namespace string) {
	handler := &requests{onRequest: h.Request, missing: wake.New()}
	unhealthy := wake.New()
	watch := source.New(feed.Collection{
		Resource: coordinationv1.SchemeGroupVersion.WithResource("leases"), Namespaced: true, Namespace: namespace, Name: v1alpha1.ProofRequestLease,
	}, handler, unhealthy.Raise)
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { watch.Run(ctx) })

	sometimes := rate.Sometimes{Interval: 5 * time.Minute}
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-unhealthy:
			err = watch.Health().Err
		case <-handler.missing:
			creating, cancel := context.WithTimeout(ctx, source.Timeout)
			_, err = getOrCreate(creating, h.lease.client, v1alpha1.ProofRequestLease)
			if cancel(); err != nil && wake.Sleep(ctx, beatInterval) {
				handler.missing.Raise()
			}
		}
		if err != nil && ctx.Err() == nil {
			sometimes.Do(func() {
				h.log.Error(err, "Cannot take requests for a proof, so gates wait for the next periodic one", "lease", v1alpha1.ProofRequestLease)
			})
		}
	}
}

// requests is the feed.Handler of the proof request Lease.
type requests struct {
	onRequest func()
	missing   wake.Signal
	exists    bool
	last      string
}

func (r *requests) BeginList() {
	r.exists = false
}

func (r *requests) EndList(string) {
	if !r.exists {
		r.missing.Raise()
	}
}

func (r *requests) Put(data string) {
	r.exists = true
	if requested := gjson.Get(data, "metadata.annotations."+gjson.Escape(v1alpha1.AnnotationRequested)).Str; requested != r.last {
		r.last = strings.Clone(requested)
		r.onRequest()
	}
}

func (r *requests) Delete(string) {
	r.missing.Raise()
}
