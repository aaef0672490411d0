package lifecycle

import (
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

// Subject is one state of the object on which operations run.
type Subject struct {
	v1alpha1.Subject
	Generation int64
	// Interruptible is true if the subject's annotation says that its operations never block.
	Interruptible bool
}

// SubjectOf returns the identity of a decoded object.
func SubjectOf(object map[string]any) Subject {
	fields := unstructured.Unstructured{Object: object}
	interruptible, _, _ := unstructured.NestedFieldNoCopy(object, "metadata", "annotations", v1alpha1.AnnotationInterruptible)
	return Subject{
		Subject: v1alpha1.Subject{
			APIVersion:      fields.GetAPIVersion(),
			Kind:            fields.GetKind(),
			Name:            fields.GetName(),
			Namespace:       fields.GetNamespace(),
			UID:             fields.GetUID(),
			OwnerReferences: fields.GetOwnerReferences(),
		},
		Generation:    fields.GetGeneration(),
		Interruptible: interruptible == "true",
	}
}

// Record is one occurrence of one operation on one subject.
// Its slices, maps and pointers are shared, and must not be changed.
type Record struct {
	// ID tells this occurrence from all others of the same Tracker.
	ID        uint64
	Subject   Subject
	Operation string
	// DetectedBy names the rulesets that detect the operation, sorted.
	DetectedBy []string
	// Details are merged across those rulesets. Started is always set, and never moves.
	program.Details
	// Cause says why one of the operation's pods is not running.
	Cause string
	// FormerNodes has the nodes that an Active operation has left, sorted. They are stored so that a restart does not lose them.
	FormerNodes []string

	LastDetected time.Time
	Stalled      bool

	// Outcome is empty while the operation is Active.
	Outcome      v1alpha1.Outcome
	Completed    time.Time
	SupersededBy string
}

// Active reports whether the operation is still in flight.
func (r Record) Active() bool {
	return r.Outcome == ""
}

// sameAs compares the fields whose change needs a write. The time of detection and the generation do not.
func (r Record) sameAs(other Record) bool {
	return r.Outcome == other.Outcome && r.Stalled == other.Stalled &&
		r.Component == other.Component && r.Class == other.Class && r.Message == other.Message &&
		r.ClusterWide == other.ClusterWide && r.StallAfter == other.StallAfter &&
		ptr.Equal(r.Progress, other.Progress) && ptr.Equal(r.Parent, other.Parent) &&
		r.Drains == other.Drains && r.Subject.Interruptible == other.Subject.Interruptible && r.samePlaceAs(other) &&
		slices.Equal(r.DetectedBy, other.DetectedBy) && maps.Equal(r.Labels, other.Labels) &&
		equality.Semantic.DeepEqual(r.Subject.OwnerReferences, other.Subject.OwnerReferences)
}

func (r Record) samePlaceAs(other Record) bool {
	return (r.Nodes == nil) == (other.Nodes == nil) && slices.Equal(r.Nodes, other.Nodes) &&
		slices.Equal(r.PartialNodes, other.PartialNodes) && slices.Equal(r.FormerNodes, other.FormerNodes) && r.Cause == other.Cause
}
