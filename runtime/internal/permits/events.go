package permits

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/record"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/permit/schedule"
	"github.com/inflightops/inflightops/internal/text"
)

const reasonForced = "MaintenanceForced"

// events records Events about a node's permits on the node, for `kubectl describe node`.
type events struct {
	sink record.EventSink
	// all is false if only forced grants get an Event.
	all      bool
	recorder record.EventRecorder
}

func (e *events) start() (stop func()) {
	// By default Events are rate-limited per node, so routine Events could crowd out the one for a forced grant.
	broadcaster := record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{
		SpamKeyFunc: func(event *corev1.Event) string { return event.InvolvedObject.Name + "/" + event.Reason },
	}))
	broadcaster.StartRecordingToSink(e.sink)
	e.recorder = broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "ifo-manager"})
	return broadcaster.Shutdown
}

// written records the Event for a status that has been stored. A request that was never granted gets none.
func (e *events) written(update schedule.Update, node *corev1.Node) {
	before, after, spec := update.Permit.Status, update.Status, update.Permit.Spec
	if node == nil || after.Granted == nil {
		return
	}
	name := fmt.Sprintf("Permit %s of %s", update.Permit.Name, spec.Holder)
	why := ""
	if spec.Reason != "" {
		why = ": " + spec.Reason
	}
	switch {
	case after.Phase == before.Phase:
	case after.Phase == v1alpha1.PermitRecovering:
		e.emit(node, corev1.EventTypeNormal, "MaintenanceReleased", name+" was released")
	case after.Phase == v1alpha1.PermitCompleted:
		e.emit(node, corev1.EventTypeNormal, "MaintenanceCompleted", name+" is complete. "+after.Message)
	case schedule.Reason(after) == v1alpha1.ReasonForced:
		e.emit(node, corev1.EventTypeWarning, reasonForced, name+" was granted by force"+why)
	case schedule.Reason(after) == v1alpha1.ReasonRepair:
		e.emit(node, corev1.EventTypeNormal, "MaintenanceGranted", name+" was granted at once, since the node is down"+why)
	default:
		e.emit(node, corev1.EventTypeNormal, "MaintenanceGranted", name+" was granted"+why)
	}
	if schedule.Overdue(after) && !schedule.Overdue(before) {
		e.emit(node, corev1.EventTypeWarning, "MaintenanceOverdue", name+" is overdue")
	}
}

// turnBegun records an Event when a node is tainted so that its work can finish. The node has no slot yet to explain that taint.
func (e *events) turnBegun(input schedule.Input, stored schedule.State) {
	turn := stored.Drying
	if node := input.Nodes[turn.Node]; node != nil && !turn.Until.Equal(input.State.Drying.Until) {
		e.emit(node, corev1.EventTypeNormal, "MaintenanceWaiting", "A permit is waiting for work on the node to end, so new pods are kept off until "+turn.Until.Format(time.RFC3339))
	}
}

func (e *events) emit(node *corev1.Node, eventType, reason, message string) {
	if e.all || reason == reasonForced {
		e.recorder.Event(&corev1.ObjectReference{APIVersion: "v1", Kind: "Node", Name: node.Name, UID: node.UID}, eventType, reason, text.Storable(message))
	}
}
