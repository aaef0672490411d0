package controlplane

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// mostChanges is the number of keys above which a new control plane is quicker than emptying a used one.
const mostChanges = 1000

var pool struct {
	// starting lets one control plane start at a time, so that a burst of starts does not starve the running tests.
	starting sync.Mutex

	mu   sync.Mutex
	idle []*pooled
}

// pooled is a control plane that outlives the test that started it, and what it held when it was new.
type pooled struct {
	cluster  *Cluster
	lifetime *program
	entries  map[string]entry
	apis     sets.Set[schema.GroupVersionResource]
}

// Borrow returns an empty cluster that t has to itself, as Start does, but takes over the servers of a finished
// test where it can. Starting an API server costs seconds of CPU; emptying one costs a fraction of a second.
// Only resource versions and the API server's own metrics show that it was used before.
func Borrow(t T) *Cluster {
	t.Helper()
	awaitTurn(t)
	p := takeIdle(t)
	if p == nil {
		p = startPooled(t)
	}
	t.Cleanup(func() {
		if t.Failed() || p.cluster.plane.disturbed.Load() {
			p.lifetime.cleanUp()
			return
		}
		pool.mu.Lock()
		defer pool.mu.Unlock()
		pool.idle = append(pool.idle, p)
	})
	// A new client, since the last one remembers the last test's CRDs.
	return p.cluster.through(t, p.cluster.Kubeconfig)
}

// takeIdle returns an emptied control plane, or nil if none is idle.
func takeIdle(t T) *pooled {
	t.Helper()
	for {
		pool.mu.Lock()
		if len(pool.idle) == 0 {
			pool.mu.Unlock()
			return nil
		}
		p := pool.idle[len(pool.idle)-1]
		pool.idle = pool.idle[:len(pool.idle)-1]
		pool.mu.Unlock()
		if p.empty(t) {
			return p
		}
		p.lifetime.cleanUp()
	}
}

func startPooled(t T) *pooled {
	t.Helper()
	pool.starting.Lock()
	defer pool.starting.Unlock()
	if p := takeIdle(t); p != nil {
		return p
	}
	p := &pooled{lifetime: &program{ctx: context.Background()}}
	p.cluster = Start(outliving{T: t, lifetime: p.lifetime})
	// The API server makes these just after it becomes ready.
	for _, name := range []string{"default", "kube-system", "kube-public", "kube-node-lease"} {
		Await(t, "the namespace "+name, func(ctx context.Context) error {
			return p.cluster.Client.Get(ctx, client.ObjectKey{Name: name}, &corev1.Namespace{})
		})
	}
	p.entries = p.read(t)
	Await(t, "discovery", func(context.Context) (err error) {
		p.apis, err = p.served()
		return err
	})
	return p
}

// outliving reports failures to a test, but ties clean-up to a longer lifetime.
type outliving struct {
	T
	lifetime *program
}

func (o outliving) Cleanup(f func()) { o.lifetime.Cleanup(f) }

// empty puts etcd back as it was when the control plane was new, which no finalizer can hold up, and waits for
// the API server to notice. It reports false if the control plane is better thrown away.
func (p *pooled) empty(t T) bool {
	t.Helper()
	changed := p.changes(t)
	// Nothing shows when the API server has stopped enforcing a deleted policy or webhook.
	admission := func(key string) bool {
		return strings.HasPrefix(key, "/registry/validating") || strings.HasPrefix(key, "/registry/mutating")
	}
	if len(changed) > mostChanges || slices.ContainsFunc(changed, admission) {
		return false
	}
	Await(t, "the control plane to be empty", func(context.Context) error {
		for _, key := range changed {
			if original, found := p.entries[key]; found {
				p.cluster.etcd(t, "put", map[string][]byte{"key": original.Key, "value": original.Value})
			} else {
				p.cluster.etcd(t, "deleterange", map[string][]byte{"key": []byte(key)})
			}
		}
		// A request of the last test may have been stored late, and the API server writes a little about each CRD.
		if changed = p.changes(t); len(changed) > 0 {
			return fmt.Errorf("these keys differ: %q", changed)
		}
		apis, err := p.served()
		if err == nil && !apis.Equal(p.apis) {
			err = errors.New("deleted CRDs are still served")
		}
		return err
	})
	return true
}

// changes returns the keys that differ from a new control plane's. CRDs come last, after their objects.
func (p *pooled) changes(t T) []string {
	t.Helper()
	now := p.read(t)
	var objects, crds []string
	for _, key := range sets.List(sets.KeySet(now).Union(sets.KeySet(p.entries))) {
		switch {
		case slices.Equal(now[key].Value, p.entries[key].Value):
		case strings.HasPrefix(key, "/registry/apiextensions.k8s.io/"):
			crds = append(crds, key)
		default:
			objects = append(objects, key)
		}
	}
	return append(objects, crds...)
}

// ownKeys begin the keys that the API server keeps up to date by itself.
var ownKeys = []string{
	"/registry/leases/kube-system/apiserver-",
	"/registry/configmaps/kube-system/extension-apiserver-authentication",
	"/registry/configmaps/kube-system/kube-apiserver-",
	"/registry/flowschemas/", "/registry/prioritylevelconfigurations/",
	"/registry/ranges/", "/registry/servicecidrs/", "/registry/ipaddresses/10.0.0.1",
	"/registry/services/specs/default/kubernetes",
}

func (p *pooled) read(t T) map[string]entry {
	t.Helper()
	entries := map[string]entry{}
	for _, e := range p.cluster.etcd(t, "range", map[string][]byte{"key": []byte("/registry/"), "range_end": []byte("/registry0")}) {
		entries[string(e.Key)] = e
	}
	maps.DeleteFunc(entries, func(key string, _ entry) bool {
		return slices.ContainsFunc(ownKeys, func(own string) bool { return strings.HasPrefix(key, own) })
	})
	return entries
}

func (p *pooled) served() (sets.Set[schema.GroupVersionResource], error) {
	api, err := discovery.NewDiscoveryClientForConfig(p.cluster.Config)
	if err != nil {
		return nil, err
	}
	_, lists, err := api.ServerGroupsAndResources()
	if err != nil {
		return nil, err
	}
	resources, err := discovery.GroupVersionResources(lists)
	return sets.KeySet(resources), err
}
