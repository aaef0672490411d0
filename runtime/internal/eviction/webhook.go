package eviction

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admission/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/inflightops/inflightops/internal/text"
)

// answerWithin is half of the webhook's timeoutSeconds. If the API server gave up first, slow reads would open the gate.
const answerWithin = 5 * time.Second

// handler speaks the admission protocol for a gate.
type handler struct {
	gate    *gate
	answers *prometheus.CounterVec
}

func newHandler(g *gate, registry prometheus.Registerer) (*handler, error) {
	answers := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "ifo_eviction_gate_answers_total",
		Help: "Evictions that this replica answered. Held and CannotTell are refusals.",
	}, []string{"outcome"})
	for _, each := range []outcome{outcomeNotDraining, outcomeGranted, outcomeOwnPod, outcomeHeld, outcomeCannotTell} {
		answers.WithLabelValues(string(each))
	}
	return &handler{gate: g, answers: answers}, registry.Register(answers)
}

// Handle never changes the eviction. The webhook is mutating only so that it runs before the validating webhooks.
// Those are all called even if one of them refuses, and KubeVirt's starts a migration.
func (h *handler) Handle(ctx context.Context, request admission.Request) admission.Response {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	result, err := h.decide(ctx, request)
	if err != nil {
		log.FromContext(ctx).Error(err, "Cannot tell whether the pod may be evicted")
		result = answer{outcomeCannotTell, "cannot tell whether the pod's node may be drained: " + err.Error()}
	}
	h.answers.WithLabelValues(string(result.outcome)).Inc()
	if result.refusal == "" {
		return admission.Allowed("")
	}
	// Drainers retry on 429, and many give up on any other code. There is no Retry-After,
	// with which client-go would retry silently and the drainer would not show the reason.
	return admission.Response{AdmissionResponse: admissionv1.AdmissionResponse{Result: &metav1.Status{
		Code:    http.StatusTooManyRequests,
		Reason:  metav1.StatusReasonTooManyRequests,
		Message: text.Printable(result.refusal),
	}}}
}

func (h *handler) decide(ctx context.Context, request admission.Request) (answer, error) {
	var eviction policyv1.Eviction
	if err := json.Unmarshal(request.Object.Raw, &eviction); err != nil {
		return answer{}, fmt.Errorf("decoding the eviction: %w", err)
	}
	// `kubectl drain --dry-run=server` says so only in the eviction's own options.
	dryRun := ptr.Deref(request.DryRun, false) || eviction.DeleteOptions != nil && len(eviction.DeleteOptions.DryRun) > 0
	return h.gate.decide(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Name}, dryRun)
}
