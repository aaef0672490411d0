package simnodes

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	byNode  = "node"
	workers = 4
)

// kubelet runs the pods of every node.
type kubelet struct {
	api      kubernetes.Interface
	informer cache.SharedIndexInformer
	queue    workqueue.TypedDelayingInterface[string]

	mu      sync.Mutex
	bootIDs map[string]string // by node; empty while it is down
	runs    map[types.UID]run
}

// run is what a kubelet remembers of a pod's containers.
type run struct {
	bootID   string
	began    time.Time
	stopping time.Time // when the pod's deletion was first seen
	restarts int32
}

func newKubelet(api kubernetes.Interface) *kubelet {
	indexers := cache.Indexers{byNode: func(pod any) ([]string, error) { return []string{pod.(*corev1.Pod).Spec.NodeName}, nil }}
	return &kubelet{
		api:      api,
		informer: coreinformers.NewPodInformer(api, metav1.NamespaceAll, 0, indexers),
		queue:    workqueue.NewTypedDelayingQueue[string](),
		bootIDs:  map[string]string{},
		runs:     map[types.UID]run{},
	}
}

func (k *kubelet) run(ctx context.Context) {
	// This fails only on an informer that has stopped.
	_, _ = k.informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: k.enqueue, UpdateFunc: func(_, pod any) { k.enqueue(pod) }})
	var running sync.WaitGroup
	for range workers {
		running.Go(func() {
			for key, over := k.queue.Get(); !over; key, over = k.queue.Get() {
				if k.sync(ctx, key) != nil {
					k.queue.AddAfter(key, tick)
				}
				k.queue.Done(key)
			}
		})
	}
	k.informer.RunWithContext(ctx)
	k.queue.ShutDown()
	running.Wait()
}

func (k *kubelet) enqueue(pod any) { k.queue.Add(cache.MetaObjectToName(pod.(*corev1.Pod)).String()) }

func (k *kubelet) podsOn(node string) []any {
	pods, _ := k.informer.GetIndexer().ByIndex(byNode, node) // The index exists.
	return pods
}

func (k *kubelet) setBootID(node, id string) {
	k.mu.Lock()
	k.bootIDs[node] = id
	k.mu.Unlock()
	for _, pod := range k.podsOn(node) {
		k.enqueue(pod)
	}
}

// restarted reports whether no pod's stored status still shows a container from before the node's last boot.
func (k *kubelet) restarted(node string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, object := range k.podsOn(node) {
		pod := object.(*corev1.Pod)
		if r := k.runs[pod.UID]; containerRunning(pod) && (r.bootID != k.bootIDs[node] || r.restarts != pod.Status.ContainerStatuses[0].RestartCount) {
			return false
		}
	}
	return true
}

// observe brings a pod's run up to date with its node and its deletion. It reports false while the node is down.
func (k *kubelet) observe(pod *corev1.Pod, now time.Time) (run, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	bootID := k.bootIDs[pod.Spec.NodeName]
	if bootID == "" {
		return run{}, false
	}
	r := k.runs[pod.UID]
	if r.bootID != bootID {
		r.bootID, r.began = bootID, now
		if containerRunning(pod) {
			r.restarts++
		}
	}
	if pod.DeletionTimestamp != nil && r.stopping.IsZero() {
		r.stopping = now
	}
	k.runs[pod.UID] = r
	return r, true
}

func (k *kubelet) sync(ctx context.Context, key string) error {
	object, found, err := k.informer.GetStore().GetByKey(key)
	if !found {
		return err
	}
	pod, now := object.(*corev1.Pod), time.Now()
	r, up := k.observe(pod, now)
	if !up {
		return nil
	}
	pods := k.api.CoreV1().Pods(pod.Namespace)
	if finished(pod) {
		if pod.DeletionTimestamp == nil {
			return nil
		}
		options := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}}
		return client.IgnoreNotFound(pods.Delete(ctx, pod.Name, options))
	}

	state := containersAt(pod, r, now)
	if !state.until.IsZero() {
		k.queue.AddAfter(key, state.until.Sub(now))
	}
	updated := pod.DeepCopy()
	state.report(updated, r, now)
	if equality.Semantic.DeepEqual(updated.Status, pod.Status) {
		return nil
	}
	_, err = pods.UpdateStatus(ctx, updated, metav1.UpdateOptions{})
	return client.IgnoreNotFound(err)
}
