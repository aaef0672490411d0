package schedule

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/permit"
)

// TestSimulatedHistories runs two faulty schedulers at once, a step at a time, among holders, Jobs and failing nodes.
// Every grant is judged against what is true in the simulation, never against the scheduler's own state.
// Then the faults stop, and every request must be served.
func TestSimulatedHistories(t *testing.T) {
	histories := 2000
	if os.Getenv("IFO_LONG") == "1" {
		histories = 50_000
	}
	seen := map[string]int{}
	for seed := range histories {
		s := newSimulation(t, uint64(seed), seen)
		s.storm()
		s.calm()
	}
	t.Logf("%d histories: %v", histories, seen)
	for _, event := range []string{"Clear in the storm", "Forced", "Repair", "Expired", "NodeDeleted", "called off", "late grant refused", "state refused", "dried"} {
		if seen[event] < histories/200 {
			t.Errorf("%q happened only %d times, so the histories hardly test it", event, seen[event])
		}
	}
}

// machine is the truth about a node.
type machine struct {
	// down is whether it is really down. Its Ready condition follows up to 50 s later.
	down      bool
	downSince time.Time
	// rebooted says that a holder took it down, and it has not come back.
	rebooted bool
	// job and doubt are the steps at which each began, or 0. The records learn of them late.
	job, doubt int
	// These are the last steps at which the node turned not Ready, was uncordoned, or was granted past the budget.
	notReady, uncordoned, exempted int
}

type simulation struct {
	*world
	seed   uint64
	random *rand.Rand
	seen   map[string]int

	step       int
	stormy     bool
	names      []string
	machines   map[string]*machine
	schedulers [2]*scheduler
}

func newSimulation(t *testing.T, seed uint64, seen map[string]int) *simulation {
	names := []string{"n1", "n2", "n3", "n4"}
	s := &simulation{world: newWorld(t), seed: seed, random: rand.New(rand.NewPCG(seed, 0)), seen: seen, names: names, machines: map[string]*machine{}}
	for _, name := range names {
		s.register(name)
	}
	for i, spec := range [][]string{
		nil,
		{"maxUnavailable: 2"},
		{"{maxUnavailable: 75%, topologyKey: zone, settleFor: 0s}"},
		{"maxUnavailable: 2", `{nodeSelector: {matchLabels: {zone: "0"}}, settleFor: 5s}`},
	}[seed%4] {
		s.addPolicy(fmt.Sprint("policy", i), spec)
	}
	for i := range s.schedulers {
		s.schedulers[i] = &scheduler{simulation: s}
	}
	return s
}

func (s *simulation) register(name string) {
	s.addNode(name)
	s.label(name, "zone", fmt.Sprint(slices.Index(s.names, name)%2))
	s.machines[name] = &machine{uncordoned: s.step}
	s.leases[name]++
}

func (s *simulation) failf(format string, args ...any) {
	s.t.Helper()
	for name, node := range s.nodes {
		s.t.Logf("%s: %+v, %+v", name, *s.machines[name], node.Spec)
	}
	for _, name := range slices.Sorted(maps.Keys(s.permits)) {
		s.t.Logf("%s: %s: %s", name, s.status(name), s.message(name))
	}
	s.t.Fatalf("seed %d, step %d: %s\nstate: %s", s.seed, s.step, fmt.Sprintf(format, args...), s.state.Encode())
}

func (s *simulation) oneIn(n int) bool { return s.random.IntN(n) == 0 }

func (s *simulation) storm() {
	s.stormy = true
	for range 3 {
		s.ask(s.names[s.random.IntN(len(s.names))])
	}
	for range 250 {
		s.step++
		s.now = s.now.Add(time.Millisecond)
		if s.oneIn(4) {
			s.happen()
		} else {
			s.schedulers[s.random.IntN(2)].advance()
		}
	}
	s.stormy = false
}

// happen makes one thing happen outside the schedulers.
func (s *simulation) happen() {
	name := s.names[s.random.IntN(len(s.names))]
	m := s.machines[name]
	switch roll := s.random.IntN(100); {
	case s.nodes[name] == nil:
		s.register(name)
	case roll < 8:
		s.ask(name, func(spec *v1alpha1.MaintenancePermitSpec) {
			spec.Force, spec.ForEviction, spec.Duration = s.oneIn(8), permit.Cordoned(s.nodes[name]), []string{"1m", "1h"}[s.random.IntN(2)]
		})
	case roll < 40:
		if open := s.permitsWhere(func(request *v1alpha1.MaintenancePermit) bool { return request.Status.Completed == nil }); len(open) > 0 {
			s.holderActs(open[s.random.IntN(len(open))])
		}
	case roll < 48:
		s.startJob(name)
	case roll < 58:
		m.job, m.doubt = 0, 0
	case roll < 60 && m.doubt == 0:
		m.doubt = s.step
	case roll < 63 && !m.down:
		m.down, m.downSince = true, s.now
	case roll < 70:
		s.bringUp(name)
	case roll < 73:
		s.setCordon(name, !permit.Cordoned(s.nodes[name]))
	case roll < 74:
		delete(s.nodes, name)
		*m = machine{}
	case roll < 80:
		s.record()
	default:
		s.elapse([]time.Duration{time.Second, 10 * time.Second, 70 * time.Second, 6 * time.Minute}[s.random.IntN(4)])
	}
}

func (s *simulation) holderActs(request *v1alpha1.MaintenancePermit) {
	name := request.Spec.Node
	m := s.machines[name]
	switch {
	case s.oneIn(15):
		delete(s.permits, request.Name)
	case s.oneIn(14):
		s.release(request.Name)
	case s.nodes[name] == nil || !permit.Granted(request) || !s.now.Before(due(request)) || request.Spec.ForEviction:
	case s.oneIn(2):
		s.setCordon(name, !permit.Cordoned(s.nodes[name]))
	default:
		// The worst holder releases as soon as it has told the node to reboot.
		if !m.down {
			m.down, m.downSince, m.rebooted = true, s.now, true
		}
		s.release(request.Name)
	}
}

func (s *simulation) permitsWhere(keep func(*v1alpha1.MaintenancePermit) bool) []*v1alpha1.MaintenancePermit {
	return slices.DeleteFunc(slices.SortedFunc(maps.Values(s.permits), permit.OldestFirst), func(request *v1alpha1.MaintenancePermit) bool { return !keep(request) })
}

func (s *simulation) setCordon(name string, cordoned bool) {
	if !cordoned && permit.Cordoned(s.nodes[name]) {
		s.machines[name].uncordoned = s.step
	}
	s.cordon(name, cordoned)
}

// startJob is kube-scheduler, which honours cordons and taints.
func (s *simulation) startJob(name string) {
	if node := s.nodes[name]; !node.Spec.Unschedulable && len(node.Spec.Taints) == 0 && s.machines[name].job == 0 {
		s.machines[name].job = s.step
	}
}

func (s *simulation) bringUp(name string) {
	if m := s.machines[name]; m.down {
		m.down, m.rebooted = false, false
		s.editNode(name, func(node *corev1.Node) { node.Status.NodeInfo.BootID = fmt.Sprint(s.step) })
		s.setReady(name, corev1.ConditionTrue)
	}
}

func (s *simulation) elapse(d time.Duration) {
	s.now = s.now.Add(d)
	for _, name := range s.names {
		if m := s.machines[name]; !m.down {
			s.leases[name]++
		} else if ready(s.nodes[name]) && s.now.Sub(m.downSince) >= 50*time.Second {
			s.setReady(name, corev1.ConditionUnknown)
			m.notReady = s.step
		}
	}
}

// record brings the verdicts up to date, as a proof does.
func (s *simulation) record() {
	for name, m := range s.machines {
		s.setBusy(name, m.job != 0)
		if m.doubt != 0 {
			s.setVerdict(name, gate.Unanswered(gate.Doubt{Message: "a watch is behind"}))
		}
	}
}

// calm ends every fault. In half of the histories, new Jobs still overlap on each node that admits them.
func (s *simulation) calm() {
	for _, name := range s.names {
		if s.nodes[name] == nil {
			s.register(name)
		}
		s.machines[name].doubt = 0
		s.bringUp(name)
		s.setCordon(name, false)
	}
	// A scheduler that was paused wakes up once everything has moved on.
	s.schedulers[0].stop()
	wanted := s.permitsWhere(func(request *v1alpha1.MaintenancePermit) bool {
		return request.Status.Completed == nil && !request.Spec.Released && !request.Spec.ForEviction
	})
	stream := s.oneIn(2)

	for round := 0; ; round++ {
		if round == 100 {
			s.failf("the queue never empties")
		}
		s.step++
		s.elapse(2 * time.Minute)
		for _, name := range s.names {
			if s.machines[name].job = 0; stream {
				s.startJob(name)
			}
		}
		s.record()
		for _, request := range s.permitsWhere(permit.Granted) {
			s.release(request.Name)
		}
		active := s.schedulers[0].runUntilQuiet()
		if round == 2 || !active {
			s.schedulers[1].finishPass()
		}
		if !active && !s.schedulers[0].runUntilQuiet() {
			break
		}
	}

	for _, request := range wanted {
		if status := s.permits[request.Name].Status; status.Granted == nil || status.Completed == nil {
			s.failf("%s ended as %s without being served", request.Name, s.status(request.Name))
		}
	}
	if left := append(s.slots(), s.tainted()...); len(left) > 0 {
		s.failf("slots or taints are left on %v", left)
	}
}
