package permits

import (
	"math/rand/v2"
	"sync"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// The managers run without leader election, so that nothing but the slots keeps two of them from granting at once.
func TestFiftyRequestsRaceWithinTheBudgetWhileManagersFail(t *testing.T) {
	t.Parallel()
	budget, spec := 10, "{maxUnavailable: 10, settleFor: 0s}"
	if controlplane.Long() {
		budget, spec = 2, "{maxUnavailable: 2, settleFor: 0s}"
	}
	r := newRig(t)
	nodes := r.addBareNodes(50)
	r.renewLeases()
	r.setPolicy("all", spec)
	record := r.followPermits()

	managers := []*controlplane.Manager{r.startManager(nil), r.startManager(nil)}
	var asking sync.WaitGroup
	for _, node := range nodes {
		asking.Go(func() { r.ask(node) })
	}
	asking.Wait()

	// Each fault strikes at a random moment, and the next waits for progress, so that the test ends on a slow machine too.
	random := rand.New(rand.NewPCG(15, 0))
	faults := 0
	for ; record.read().completed < len(nodes); faults++ {
		before := record.read()
		victim := random.IntN(2)
		pause(t.Context(), time.Duration(random.IntN(3000))*time.Millisecond)
		if faults%2 == 0 {
			managers[victim].Signal(t, syscall.SIGSTOP)
		} else {
			managers[victim].Kill()
		}
		r.Eventually(record.read).WithTimeout(3 * time.Minute).Should(Satisfy(func(now tally) bool {
			return now.granted > before.granted || now.completed == len(nodes)
		}))
		if faults%2 == 0 {
			managers[victim].Signal(t, syscall.SIGCONT)
		} else {
			managers[victim] = r.startManager(nil)
		}
	}

	end := record.read()
	t.Logf("%d faults; at most %d nodes were out", faults, end.mostOut)
	r.Expect(end.granted).To(Equal(len(nodes)))
	r.Expect(end.mostOut).To(And(BeNumerically("<=", budget), BeNumerically(">", 1)))
	r.Expect(faults).To(BeNumerically(">=", 2))
	r.Eventually(r.tainted).Should(BeEmpty())
}

type tally struct{ granted, completed, mostOut int }

type permitRecord struct {
	mutex sync.Mutex
	tally tally
}

func (p *permitRecord) read() tally {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.tally
}

// followPermits counts the nodes that are out after each change of a permit, in the order in which the API server
// stored the changes. It releases each permit a second after its grant, as a holder would.
func (r *rig) followPermits() *permitRecord {
	ctx := r.t.Context()
	changes := r.Follow(r.t, &v1alpha1.MaintenancePermitList{})
	record := &permitRecord{}
	var running sync.WaitGroup
	r.t.Cleanup(running.Wait)
	running.Go(func() {
		defer changes.Stop()
		granted, completed, out := sets.New[string](), sets.New[string](), sets.New[string]()
		for change := range changes.ResultChan() {
			p, ok := change.Object.(*v1alpha1.MaintenancePermit)
			switch {
			case !ok || change.Type == watch.Bookmark:
			case p.Status.Phase == v1alpha1.PermitCompleted:
				completed.Insert(p.Name)
				out.Delete(p.Spec.Node)
			case p.Status.Granted != nil:
				out.Insert(p.Spec.Node)
				if !granted.Has(p.Name) {
					granted.Insert(p.Name)
					running.Go(func() {
						pause(ctx, time.Second)
						if err := r.Client.Patch(ctx, p, client.RawPatch(client.Merge.Type(), []byte(`{"spec":{"released":true}}`))); err != nil && ctx.Err() == nil {
							r.t.Errorf("releasing a permit: %v", err)
						}
					})
				}
			}
			record.mutex.Lock()
			record.tally = tally{len(granted), len(completed), max(record.tally.mostOut, len(out))}
			record.mutex.Unlock()
		}
		if ctx.Err() == nil {
			r.t.Errorf("the watch of permits ended early, so the record has a gap")
		}
	})
	return record
}
