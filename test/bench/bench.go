package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

const (
	// clients is how many requests the benchmark has in flight.
	clients = 8
	// patience allows for the largest sizes.
	patience = 30 * time.Minute
	// shippedLimitMiB is the memory limit of the manager's Deployment, which the Deployment also passes on as GOMEMLIMIT.
	shippedLimitMiB = 512
)

// bench is one scenario at one size, with its cluster.
type bench struct {
	options
	*sheet
	*controlplane.Cluster

	t controlplane.T
	// api sends raw requests. Decoding no reply leaves the cores to what is measured.
	api rest.Interface
	// probes counts the updates sent so far.
	probes int
	// passTurn returns when each of the scenario's other sizes has had a turn.
	passTurn func()
}

func newBench(t controlplane.T, o options, figures *sheet, passTurn func()) *bench {
	t.Logf("Preparing for %d %s", figures.size, figures.unit)
	controlplane.Binary(t, "manager")
	// Two things that the API server does every five minutes would fall on some runs and not on others. It checks its cache
	// by decoding every stored object. And it compacts, after which it reads an unchanged resource's pages from etcd.
	c := controlplane.Start(t, "--etcd-compaction-interval=0",
		fmt.Sprint("--feature-gates=DetectCacheInconsistency=false,ListFromCacheSnapshot=", !o.pagesFromEtcd))
	c.ApplyOperator(t, controlplane.OperatorNamespace)
	clientset, err := kubernetes.NewForConfig(c.Config)
	controlplane.Must(t, err, "making a client")
	return &bench{options: o, sheet: figures, Cluster: c, t: t, api: clientset.RESTClient(), passTurn: passTurn}
}

func file(name string) string { return controlplane.Path("test", "bench", name) }

// runs yields once for each run.
func (b *bench) runs(yield func() bool) {
	for run := range b.repeat {
		b.passTurn()
		if b.t.Logf("Run %d of %d at %d", run+1, b.repeat, b.size); !yield() {
			return
		}
	}
}

// each shares the numbers below count among the clients, each of which sends one request after another.
func (b *bench) each(count int, send func(ctx context.Context, i int) error) {
	group, ctx := errgroup.WithContext(b.t.Context())
	var taken atomic.Int64
	for range clients {
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				if err := send(ctx, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	controlplane.Must(b.t, group.Wait(), "making the load")
}

func (b *bench) await(what string, interval time.Duration, done func() bool) {
	err := wait.PollUntilContextTimeout(b.t.Context(), interval, patience, true, func(context.Context) (bool, error) { return done(), nil })
	controlplane.Must(b.t, err, "waiting for "+what)
}

func (b *bench) pass(duration time.Duration) {
	select {
	case <-time.After(duration):
	case <-b.t.Context().Done():
		b.t.Fatalf("interrupted")
	}
}

// started is a process that has synced, with what that took.
type started struct {
	*controlplane.Process
	took   time.Duration
	synced usage
	// serverCPU is what the API server used meanwhile, in seconds.
	serverCPU float64
}

// startBaseline runs the plain informer under the manager's ServiceAccount.
func (b *bench) startBaseline(argument string) started {
	binary := controlplane.Build(b.t, "test/bench/baseline")
	cmd := b.As(b.t, controlplane.OperatorNamespace, controlplane.OperatorName).Command(b.t, binary, argument)
	server := b.settleServer()
	began := time.Now()
	process := controlplane.Spawn(b.t, cmd)
	process.AwaitOutput(b.t, "synced\n")
	return started{Process: process, took: time.Since(began), synced: usageOf(b.t, process), serverCPU: b.serverCPU() - server}
}

// startManager runs the manager as its Deployment does, until every ruleset is Ready and knows its pods.
func (b *bench) startManager(options controlplane.ManagerOptions) (started, *controlplane.Manager) {
	for _, ruleSet := range b.ruleSets() {
		controlplane.Must(b.t, b.Client.Status().Update(b.t.Context(), &v1alpha1.OperationRuleSet{ObjectMeta: ruleSet.ObjectMeta, Spec: ruleSet.Spec}), "clearing a status")
	}
	options.Args = slices.Concat(b.managerArgs, []string{"--leader-elect"})
	options.Env = append(options.Env, fmt.Sprintf("GOMEMLIMIT=%dMiB", shippedLimitMiB))
	server := b.settleServer()
	manager := b.SpawnManager(b.t, options)
	began := time.Now()
	b.awaitReady()
	if strings.Contains(manager.Logs(), "an unpaged list failed") {
		b.t.Logf("An unpaged list failed, and the manager began again in pages")
	}
	return started{Process: manager.Process, took: time.Since(began), synced: usageOf(b.t, manager.Process), serverCPU: b.serverCPU() - server}, manager
}

func (b *bench) ruleSets() []v1alpha1.OperationRuleSet {
	var list v1alpha1.OperationRuleSetList
	controlplane.Must(b.t, b.Client.List(b.t.Context(), &list), "listing rulesets")
	return list.Items
}

func (b *bench) awaitReady() {
	b.await("the rulesets", 50*time.Millisecond, func() bool {
		return !slices.ContainsFunc(b.ruleSets(), func(r v1alpha1.OperationRuleSet) bool {
			conditions := r.Status.Conditions
			return !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady) ||
				meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionDegraded) || meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionPodsUnknown)
		})
	})
}

// awaitHeartbeat waits for two renewals, after which the manager has written all that it had seen.
func (b *bench) awaitHeartbeat() {
	key := client.ObjectKey{Namespace: controlplane.OperatorNamespace, Name: v1alpha1.HeartbeatLease}
	renewals := map[int64]bool{}
	b.await("the heartbeat", 100*time.Millisecond, func() bool {
		var lease coordinationv1.Lease
		if b.Client.Get(b.t.Context(), key, &lease) == nil && lease.Spec.RenewTime != nil {
			renewals[lease.Spec.RenewTime.UnixMicro()] = true
		}
		return len(renewals) > 2
	})
}

// cpuOf returns the CPU seconds that a process uses while something is done.
func (b *bench) cpuOf(process started, do func()) float64 {
	before := usageOf(b.t, process.Process).cpu
	do()
	return usageOf(b.t, process.Process).cpu - before
}
