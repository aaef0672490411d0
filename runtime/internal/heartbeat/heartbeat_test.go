package heartbeat_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/wake"
	"github.com/inflightops/inflightops/runtime/internal/apitest"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/heartbeat"
)

const roundTakes = 2500 * time.Millisecond

// world is a heartbeat over records whose rounds each take roundTakes.
type world struct {
	*apitest.Server
	*WithT
	*heartbeat.Heartbeat
	t *testing.T

	unsettled, roundsFail atomic.Bool
	relists               atomic.Int64
	// storedAtBegin maps each round to the number that the Lease showed when it began.
	storedAtBegin sync.Map
}

func (w *world) Beat()                    {}
func (w *world) RoundEnded(time.Duration) {}
func (w *world) Relist()                  { w.relists.Add(1) }
func (w *world) BeginRound(round int64)   { w.storedAtBegin.Store(round, w.rounds().Begun) }

func (w *world) Settle(context.Context) error {
	if w.unsettled.Load() {
		return errors.New("unsettled")
	}
	return nil
}

func (w *world) EndRound(ctx context.Context, _ int64) error {
	if !wake.Sleep(ctx, roundTakes) || w.roundsFail.Load() {
		return errors.New("behind")
	}
	return nil
}

func run(t *testing.T, body func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{Server: apitest.New(t), WithT: NewWithT(t), t: t}
		w.Heartbeat = heartbeat.New(heartbeat.Options{
			Leases: coordinationclient.NewForConfigOrDie(w.Config()).Leases("ns"), Identity: "me", ProofInterval: 30 * time.Second, Records: w, Meter: w, Log: logr.Discard(),
		})
		apitest.Go(t, w.Run)
		apitest.Go(t, func(ctx context.Context) {
			w.ServeRequests(ctx, &feed.Source{Client: w.Client(), Timeout: time.Minute, MaxSilence: time.Minute}, "ns")
		})
		apitest.Pass(5 * time.Second)
		w.Expect(w.rounds()).To(Equal(v1alpha1.Rounds{Holder: "me", Begun: 1, Ended: 1, Interval: 30 * time.Second}))
		body(w)
		w.storedAtBegin.Range(func(round, stored any) bool {
			w.Expect(stored).To(Equal(round), "a round's number is stored before it begins")
			return true
		})
	})
}

func (w *world) lease(name string) coordinationv1.Lease {
	for _, lease := range apitest.List[coordinationv1.Lease](w.Server, "leases") {
		if lease.Name == name {
			return lease
		}
	}
	return coordinationv1.Lease{}
}

func (w *world) rounds() v1alpha1.Rounds {
	lease := w.lease(v1alpha1.HeartbeatLease)
	rounds, _ := v1alpha1.RoundsOf(lease.Annotations, ptr.Deref(lease.Spec.HolderIdentity, ""))
	return rounds
}

func (w *world) renewed() time.Time {
	return w.lease(v1alpha1.HeartbeatLease).Spec.RenewTime.Time
}

func (w *world) ask(token string) {
	w.Put("leases", "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: ns, name: ifo-proof-request, annotations: {ifo.kubevirt.io/requested: "+token+"}}}")
	apitest.Pass(0)
}

func rounds(begun, ended int64) OmegaMatcher {
	return And(HaveField("Begun", begun), HaveField("Ended", ended))
}

func TestAnIdleOperatorMakesOneRoundEachInterval(t *testing.T) {
	run(t, func(w *world) {
		apitest.Pass(time.Minute)
		w.Expect(w.rounds()).To(rounds(3, 3))
		w.Expect(w.renewed()).To(BeTemporally("~", time.Now(), 2*time.Second))
		w.Expect(w.relists.Load()).To(BeZero())
	})
}

func TestAskersShareRoundsAndDoNotSitOutEarlierOnes(t *testing.T) {
	run(t, func(w *world) {
		w.ask("a")
		w.Expect(w.rounds()).To(rounds(2, 1))
		for _, token := range []string{"b", "c", "d"} {
			w.ask(token)
		}
		apitest.Pass(time.Second)
		w.Expect(w.rounds()).To(rounds(3, 1))
		apitest.Pass(10 * time.Second)
		w.Expect(w.rounds()).To(rounds(3, 3))
	})
}

func TestTheRequestLeaseComesBack(t *testing.T) {
	run(t, func(w *world) {
		w.Delete("leases", "ns", v1alpha1.ProofRequestLease)
		apitest.Pass(time.Second)
		w.Expect(w.lease(v1alpha1.ProofRequestLease).UID).NotTo(BeEmpty())
	})
}

func TestProveWaitsForARoundThatBeganAfterTheCall(t *testing.T) {
	run(t, func(w *world) {
		w.ask("earlier")
		apitest.Pass(2 * time.Second)
		asked := time.Now()
		w.Expect(w.Prove(w.t.Context())).To(Succeed())
		w.Expect(time.Since(asked)).To(BeNumerically("~", roundTakes, 50*time.Millisecond))
	})
}

func TestRoundsNeverCountAsBeats(t *testing.T) {
	run(t, func(w *world) {
		w.unsettled.Store(true)
		last := w.renewed()
		apitest.Pass(time.Minute)
		w.Expect(w.rounds()).To(rounds(3, 3))
		w.Expect(w.renewed()).To(Equal(last))
	})
}

func TestARoundThatFailsIsNotReportedAndIsTriedAgain(t *testing.T) {
	run(t, func(w *world) {
		w.roundsFail.Store(true)
		w.ask("a")
		apitest.Pass(9 * time.Second)
		w.Expect(w.rounds().Ended).To(BeEquivalentTo(1))
		w.roundsFail.Store(false)
		apitest.Pass(2*time.Second + roundTakes)
		w.Expect(w.rounds()).To(rounds(5, 5))
	})
}

func TestRoundsThatKeepFailingBackOffButRequestsDoNotWait(t *testing.T) {
	run(t, func(w *world) {
		w.roundsFail.Store(true)
		for _, token := range []string{"a", "b", "c", "d"} {
			w.ask(token)
			apitest.Pass(time.Second)
		}
		apitest.Pass(time.Minute)
		begun := w.rounds().Begun
		apitest.Pass(10 * (roundTakes + 8*time.Second))
		w.Expect(w.rounds()).To(rounds(begun+10, 1))

		w.roundsFail.Store(false)
		w.ask("e")
		apitest.Pass(time.Second + roundTakes)
		w.Expect(w.rounds()).To(rounds(begun+11, begun+11))
	})
}

func TestALostReplyNeitherReusesANumberNorLooksLikeARestore(t *testing.T) {
	run(t, func(w *world) {
		var lost atomic.Bool
		w.SetFault(func(request apitest.Request, serve func()) error {
			if request.Verb != "update" || lost.Swap(true) {
				return nil
			}
			serve()
			return errors.New("connection reset")
		})
		w.ask("a")
		w.Expect(w.rounds()).To(rounds(2, 1))
		apitest.Pass(5 * time.Second)
		w.Expect(w.rounds()).To(rounds(3, 3))
		w.Expect(w.relists.Load()).To(BeZero())
	})
}

func TestAfterARestoreNoEarlierRoundIsClaimed(t *testing.T) {
	run(t, func(w *world) {
		restore := w.Backup()
		apitest.Pass(time.Minute)
		w.ask("before")
		apitest.Pass(500 * time.Millisecond)
		w.Expect(w.rounds()).To(rounds(4, 3))
		restore()
		// An asker now reads 1, and would take 3 or 4 for a round that began after its question.
		for range 100 {
			w.Expect(w.rounds().Ended).NotTo(BeElementOf(int64(2), int64(3), int64(4)))
			apitest.Pass(100 * time.Millisecond)
		}
		w.Expect(w.relists.Load()).To(BeEquivalentTo(1))
		w.Expect(w.rounds().Ended).To(BeNumerically(">", 4))
	})
}
