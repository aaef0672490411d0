package heartbeat

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/semaphore"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// Leases is the part of client-go's Lease client that the heartbeat needs.
type Leases interface {
	Get(ctx context.Context, name string, options metav1.GetOptions) (*coordinationv1.Lease, error)
	Create(ctx context.Context, lease *coordinationv1.Lease, options metav1.CreateOptions) (*coordinationv1.Lease, error)
	Update(ctx context.Context, lease *coordinationv1.Lease, options metav1.UpdateOptions) (*coordinationv1.Lease, error)
}

var errRestored = errors.New("the store may have been restored meanwhile")

// round is one round of proof that has begun.
type round struct {
	number int64
	epoch  int
}

// lease writes the heartbeat Lease, always by compare-and-swap. Since it does so every two seconds, it
// is also the first to notice a store that was restored from a backup: the Lease is then older than the last one written.
type lease struct {
	client      Leases
	annotations map[string]string
	onRestore   func()

	// writing is held during requests, and guards the two fields below.
	writing *semaphore.Weighted
	// written is the Lease as it was last written. current is the same, unless a write has failed since.
	written, current *coordinationv1.Lease

	mutex sync.Mutex
	// In rounds, Begun is the highest number that may have been stored, and Ended is the highest known to be stored.
	rounds v1alpha1.Rounds
	// restores counts the restores of the store that were detected. Nothing read before a restore may be reported as current after it.
	restores int
}

func newLease(client Leases, annotations map[string]string, rounds v1alpha1.Rounds, onRestore func()) *lease {
	return &lease{client: client, annotations: annotations, rounds: rounds, onRestore: onRestore, writing: semaphore.NewWeighted(1)}
}

func (l *lease) stored() v1alpha1.Rounds {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.rounds
}

func (l *lease) epoch() int {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.restores
}

// renew moves renewTime. The writes for rounds leave it alone, since the first release's plugin counts each move as a beat.
func (l *lease) renew(ctx context.Context, epoch int) error {
	return l.write(ctx, func(spec *coordinationv1.LeaseSpec, _ *v1alpha1.Rounds) error {
		spec.RenewTime = new(metav1.NowMicro())
		return l.sameEpoch(epoch)
	})
}

func (l *lease) beginRound(ctx context.Context) (begun round, err error) {
	err = l.write(ctx, func(_ *coordinationv1.LeaseSpec, rounds *v1alpha1.Rounds) error {
		// A write that fails may still land, so its number is never used again.
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.rounds.Begun++
		rounds.Begun, begun = l.rounds.Begun, round{number: l.rounds.Begun, epoch: l.restores}
		return nil
	})
	return begun, err
}

func (l *lease) endRound(ctx context.Context, ended round) error {
	return l.write(ctx, func(_ *coordinationv1.LeaseSpec, rounds *v1alpha1.Rounds) error {
		rounds.Ended = max(rounds.Ended, ended.number)
		return l.sameEpoch(ended.epoch)
	})
}

func (l *lease) sameEpoch(epoch int) error {
	if l.epoch() != epoch {
		return errRestored
	}
	return nil
}

func (l *lease) write(ctx context.Context, change func(*coordinationv1.LeaseSpec, *v1alpha1.Rounds) error) error {
	if err := l.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.writing.Release(1)
	stale := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }
	if err := retry.OnError(retry.DefaultRetry, stale, func() error { return l.writeOnce(ctx, change) }); err != nil {
		return fmt.Errorf("writing Lease %s: %w", v1alpha1.HeartbeatLease, err)
	}
	return nil
}

func (l *lease) writeOnce(ctx context.Context, change func(*coordinationv1.LeaseSpec, *v1alpha1.Rounds) error) error {
	if l.current == nil {
		if err := l.read(ctx); err != nil {
			return err
		}
	}
	next, rounds := l.current.DeepCopy(), l.stored()
	next.Spec = coordinationv1.LeaseSpec{HolderIdentity: &rounds.Holder, LeaseDurationSeconds: new(int32(beatPatience.Seconds())), RenewTime: next.Spec.RenewTime}
	if err := change(&next.Spec, &rounds); err != nil {
		return err
	}
	next.Annotations = labels.Merge(labels.Merge(next.Annotations, l.annotations), rounds.Annotations())
	written, err := l.client.Update(ctx, next, metav1.UpdateOptions{})
	if err != nil {
		l.current = nil
		return err
	}
	l.written, l.current = written, written
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.rounds.Ended = rounds.Ended
	return nil
}

func (l *lease) read(ctx context.Context) error {
	found, err := getOrCreate(ctx, l.client, v1alpha1.HeartbeatLease)
	if err != nil {
		return err
	}
	if l.current = found; l.written != nil && wentBack(l.written, found) {
		// A client may have read the restored, lower Begun, and would mistake our Ended for a round that began after its read.
		l.written = nil
		l.onRestore()
		l.mutex.Lock()
		defer l.mutex.Unlock()
		l.restores++
		l.rounds.Ended = 0
	}
	return nil
}

func wentBack(written, found *coordinationv1.Lease) bool {
	sameHolder := ptr.Equal(written.Spec.HolderIdentity, found.Spec.HolderIdentity)
	return found.UID != written.UID || feed.NewerVersion(written.ResourceVersion, found.ResourceVersion) ||
		sameHolder && (found.Spec.RenewTime.Before(written.Spec.RenewTime) || begunOf(found) < begunOf(written))
}

func begunOf(lease *coordinationv1.Lease) int64 {
	rounds, _ := v1alpha1.RoundsOf(lease.Annotations, ptr.Deref(lease.Spec.HolderIdentity, ""))
	return rounds.Begun
}

func getOrCreate(ctx context.Context, client Leases, name string) (*coordinationv1.Lease, error) {
	found, err := client.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return client.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	}
	return found, err
}
