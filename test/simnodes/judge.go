package simnodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

// Judge records every change to pods and nodes, and reports what maintenance did to them. It never reads an
// InFlightOperation or a permit, so it does not depend on what it judges. It knows every Job, and the Deployments
// and Databases of this package, which must not be scaled or deleted while it watches.
type Judge struct {
	cluster *controlplane.Cluster

	mu      sync.Mutex
	history []change
	waits   []Wait
}

// change is one watch event, for a pod or a node.
type change struct {
	at      time.Time
	version int
	object  client.Object
	deleted bool
}

// Wait is one wait for a node to be clear, which ended in its drain.
type Wait struct {
	Node         string
	Began, Ended time.Time
	// LastCheck is when the check that gave the answer began. Work that starts later is not the answer's fault.
	LastCheck time.Time
}

// StartJudge watches a cluster from now until t ends.
func StartJudge(t controlplane.T, c *controlplane.Cluster) *Judge {
	t.Helper()
	api, err := kubernetes.NewForConfig(c.Config)
	controlplane.Must(t, err, "making a client")
	j := &Judge{cluster: c}
	for _, informer := range []cache.SharedIndexInformer{
		coreinformers.NewNodeInformer(api, 0, nil), coreinformers.NewPodInformer(api, metav1.NamespaceAll, 0, nil),
	} {
		handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { j.record(object, false) },
			UpdateFunc: func(_, object any) { j.record(object, false) },
			DeleteFunc: func(object any) { j.record(object, true) },
		})
		controlplane.Must(t, err, "watching")
		go informer.RunWithContext(t.Context())
		if !cache.WaitForCacheSync(t.Context().Done(), handler.HasSynced) {
			t.Fatalf("interrupted while listing pods and nodes")
		}
	}
	return j
}

func (j *Judge) record(object any, deleted bool) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	c := change{object: object.(client.Object), deleted: deleted}
	c.version, _ = strconv.Atoi(c.object.GetResourceVersion()) // Always a number on etcd.
	j.mu.Lock()
	defer j.mu.Unlock()
	c.at = time.Now()
	j.history = append(j.history, c)
}

// Waited tells the Judge of a wait. A drain that follows no wait is judged at its first eviction, with no allowance
// for work that has just started.
func (j *Judge) Waited(wait Wait) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.waits = append(j.waits, wait)
}

// Report judges all that has happened so far.
func (j *Judge) Report(t controlplane.T) Report {
	t.Helper()
	j.catchUp(t)
	j.mu.Lock()
	history, waits := slices.Clone(j.history), slices.Clone(j.waits)
	j.mu.Unlock()
	// One etcd holds pods and nodes, so here their versions give the true order of the two watches.
	slices.SortStableFunc(history, func(a, b change) int { return cmp.Compare(a.version, b.version) })
	return judge(history, waits, time.Now())
}

// catchUp waits until the watches have delivered every pod and node as it is now, and the deletion of every other pod.
func (j *Judge) catchUp(t controlplane.T) {
	t.Helper()
	var pods corev1.PodList
	var nodes corev1.NodeList
	controlplane.Must(t, errors.Join(j.cluster.Client.List(t.Context(), &pods), j.cluster.Client.List(t.Context(), &nodes)), "listing pods and nodes")
	listedAt, _ := strconv.Atoi(pods.ResourceVersion) // Always a number on etcd.
	awaited, listed := map[string]string{}, sets.New[types.UID]()
	for _, pod := range pods.Items {
		awaited[pod.ResourceVersion] = pod.Name
		listed.Insert(pod.UID)
	}
	for _, node := range nodes.Items {
		awaited[node.ResourceVersion] = node.Name
	}
	controlplane.Await(t, "the judge's watches", func(context.Context) error {
		j.mu.Lock()
		defer j.mu.Unlock()
		gone := map[types.UID]string{}
		for _, c := range j.history {
			delete(awaited, c.object.GetResourceVersion())
			switch pod, isPod := c.object.(*corev1.Pod); {
			case !isPod || listed.Has(pod.UID):
			case c.deleted:
				delete(gone, pod.UID)
			case c.version <= listedAt:
				gone[pod.UID] = pod.Name
			}
		}
		if len(awaited)+len(gone) > 0 {
			return fmt.Errorf("they have not delivered the versions %v and the deletions %v", awaited, gone)
		}
		return nil
	})
}
