package ask

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
)

// retryPause spaces the attempts at a read that failed.
const retryPause = 500 * time.Millisecond

// sighting is an observed state of a heartbeat, or else the doubt to report if no heartbeat follows.
type sighting struct {
	cluster.Heartbeat
	ifSilent *gate.Doubt
}

// watchHeartbeats reports on the heartbeats of a namespace until ctx ends, reconnecting as needed.
// Each connection begins with a consistent read, so nothing that it reports is older than the call.
func (a *Asker) watchHeartbeats(ctx context.Context, namespace string) <-chan sighting {
	sightings := make(chan sighting)
	send := sender(ctx, sightings)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		leases, err := a.client.Heartbeats(ctx, namespace)
		if err == nil {
			send(sighting{ifSilent: new(cluster.Silent(cluster.Freshest(leases.Items).Namespace, a.patience))})
			err = a.client.WatchHeartbeats(ctx, namespace, leases, func(h cluster.Heartbeat) { send(sighting{Heartbeat: h}) })
		}
		send(sighting{ifSilent: new(cluster.DoubtOf(err))})
	}, retryPause)
	return sightings
}

func sender[T any](ctx context.Context, to chan<- T) func(T) {
	return func(value T) {
		select {
		case to <- value:
		case <-ctx.Done():
		}
	}
}
