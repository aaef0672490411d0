// Package events records Events on the subject of an operation, for `kubectl describe`.
package events

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// Events beyond this rate are dropped, so that a storm of operations leaves the API server to their records.
const (
	perSecond = 5
	burst     = 50
)

// Emitter is a ledger.Observer. The recorder queues, and drops rather than block.
type Emitter struct {
	recorder record.EventRecorder
	limiter  *rate.Limiter
}

// NewEmitter returns an emitter that writes through the recorder.
func NewEmitter(recorder record.EventRecorder) *Emitter {
	return &Emitter{recorder: recorder, limiter: rate.NewLimiter(perSecond, burst)}
}

// Opened emits OperationStarted.
func (e *Emitter) Opened(operation lifecycle.Record, name string) {
	e.emit(operation, name, corev1.EventTypeNormal, "OperationStarted", "started")
}

// Stalled emits OperationStalled.
func (e *Emitter) Stalled(operation lifecycle.Record, name string) {
	e.emit(operation, name, corev1.EventTypeWarning, "OperationStalled", "has taken longer than "+operation.StallAfter.String())
}

// Completed emits OperationCompleted, as a warning if the operation failed.
func (e *Emitter) Completed(operation lifecycle.Record, name string) {
	eventType := corev1.EventTypeNormal
	if operation.Outcome == v1alpha1.OutcomeFailed {
		eventType = corev1.EventTypeWarning
	}
	took := operation.Completed.Sub(operation.Started).Round(time.Second)
	e.emit(operation, name, eventType, "OperationCompleted", fmt.Sprintf("completed as %s after %s", operation.Outcome, took))
}

func (e *Emitter) emit(operation lifecycle.Record, name, eventType, reason, what string) {
	if !e.limiter.Allow() {
		return
	}
	subject := operation.Subject
	e.recorder.Eventf(
		&corev1.ObjectReference{APIVersion: subject.APIVersion, Kind: subject.Kind, Namespace: subject.Namespace, Name: text.Storable(subject.Name), UID: subject.UID},
		eventType, reason, "%s %s (InFlightOperation %s)", operation.Operation, what, name)
}
