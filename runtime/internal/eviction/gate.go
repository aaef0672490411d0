// Package eviction is the eviction gate: a webhook on pods/eviction that makes drainers which know nothing of
// permits wait for one. Every replica of the manager answers it, from the API server alone.
package eviction

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/kubectl/pkg/util/podutils"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/internal/permit"
)

const (
	// refusalLifetime is how long a node's refusal is repeated without a read. kured retries with no pause.
	refusalLifetime = time.Second
	// hintLifetime is how long the gate remembers a refused pod's node, and the name of a node's granted permit.
	hintLifetime = 10 * time.Second
)

// managerLabels are those of the operator's own pods.
var managerLabels = labels.Set{"app.kubernetes.io/name": "inflightops", "app.kubernetes.io/component": "manager"}

// outcome says why an eviction was allowed or refused. It is a metric's label.
type outcome string

const (
	outcomeNotDraining outcome = "NotDraining"
	outcomeGranted     outcome = "Granted"
	outcomeOwnPod      outcome = "OwnPod"
	outcomeHeld        outcome = "Held"
	outcomeCannotTell  outcome = "CannotTell"
)

// answer allows an eviction unless it has a refusal, which is the reason that the drainer is given.
type answer struct {
	outcome outcome
	refusal string
}

// gate decides on evictions. It is safe for concurrent use.
//
// It has no informers. kubectl evicts milliseconds after it cordons, so only a live read may allow an eviction.
// The caches save reads for a drainer that keeps retrying, and can never allow one.
type gate struct {
	// client reads without a cache.
	client client.Client
	// namespace is the operator's.
	namespace string
	clock     clock.Clock

	nodeOfPod     *cache.Expiring // client.ObjectKey -> the node's name
	refusalOfNode *cache.Expiring // the node's name -> answer
	grantOfNode   *cache.Expiring // the node's name -> the permit's name
}

func newGate(live client.Client, namespace string, clock clock.Clock) *gate {
	return &gate{
		client:        live,
		namespace:     namespace,
		clock:         clock,
		nodeOfPod:     cache.NewExpiringWithClock(clock),
		refusalOfNode: cache.NewExpiringWithClock(clock),
		grantOfNode:   cache.NewExpiringWithClock(clock),
	}
}

// decide answers one eviction. A dry run gets the answer that a real one would, and writes nothing.
func (g *gate) decide(ctx context.Context, key client.ObjectKey, dryRun bool) (answer, error) {
	if node, found := g.nodeOfPod.Get(key); found && !dryRun {
		if refusal, found := g.refusalOfNode.Get(node); found {
			return refusal.(answer), nil
		}
	}

	pod, err := g.scheduledPod(ctx, key)
	if err != nil || pod == nil {
		return answer{outcome: outcomeNotDraining}, err
	}
	// A grant allows the eviction whatever state the node is in, so most of a drain needs no read of the node.
	if g.stillGranted(ctx, pod.Spec.NodeName) {
		return answer{outcome: outcomeGranted}, nil
	}
	if draining, err := g.draining(ctx, pod.Spec.NodeName); err != nil || !draining {
		return answer{outcome: outcomeNotDraining}, err
	}
	own := pod.Namespace == g.namespace && managerLabels.AsSelector().Matches(labels.Set(pod.Labels))
	if own {
		if replaced, err := g.hasReplicaElsewhere(ctx, pod.Spec.NodeName); err != nil || replaced {
			return answer{outcome: outcomeOwnPod}, err
		}
	}

	result, err := g.consultPermits(ctx, pod.Spec.NodeName, dryRun)
	// The answer for the operator's own pod can change while its node's does not.
	if err == nil && result.refusal != "" && !dryRun && !own {
		g.nodeOfPod.Set(key, pod.Spec.NodeName, hintLifetime)
		g.refusalOfNode.Set(pod.Spec.NodeName, result, refusalLifetime)
	}
	return result, err
}

// scheduledPod returns nil unless the pod is on a node. A pod that does not exist is the API server's to report.
func (g *gate) scheduledPod(ctx context.Context, key client.ObjectKey) (*corev1.Pod, error) {
	var pod corev1.Pod
	switch err := g.client.Get(ctx, key, &pod); {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading pod %s: %w", key, err)
	case pod.Spec.NodeName == "":
		return nil, nil
	}
	return &pod, nil
}

// draining reports whether the node exists, and is cordoned or has a removal taint.
func (g *gate) draining(ctx context.Context, name string) (bool, error) {
	var node corev1.Node
	if err := g.client.Get(ctx, client.ObjectKey{Name: name}, &node); client.IgnoreNotFound(err) != nil {
		return false, fmt.Errorf("reading node %s: %w", name, err)
	}
	return permit.Cordoned(&node), nil
}

// hasReplicaElsewhere reports whether a manager on another node is ready to answer in this one's place.
func (g *gate) hasReplicaElsewhere(ctx context.Context, node string) (bool, error) {
	var replicas corev1.PodList
	if err := g.client.List(ctx, &replicas, client.InNamespace(g.namespace), client.MatchingLabels(managerLabels)); err != nil {
		return false, fmt.Errorf("listing the operator's pods: %w", err)
	}
	return slices.ContainsFunc(replicas.Items, func(replica corev1.Pod) bool {
		return replica.Spec.NodeName != node && replica.DeletionTimestamp == nil && podutils.IsPodReady(&replica)
	}), nil
}
