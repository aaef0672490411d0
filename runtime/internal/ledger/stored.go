package ledger

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// stored is what the ledger keeps of a stored operation: enough to compare it with a record and to update it.
// The object itself would take more than ten times the memory.
type stored struct {
	name    string
	uid     types.UID
	version string
	// digest is zero for one that is Completed.
	digest digest
	// lastUnix is when it was last detected, or when it completed.
	lastUnix int64
	// foreign is nil unless someone else has added metadata.
	foreign *metav1.ObjectMeta
	// unclaimed is nil once an entry or the history has taken the operation.
	unclaimed *unclaimed

	active, stalled, hasOutcome bool
	// gone marks one that a request found deleted before the watch said so. Older events are still to come.
	gone bool
	// released is true once it has been handed to the history.
	released bool
	// disputed marks one that a list showed in an older state. Either the list began before our write, or the store was restored.
	disputed bool
}

// unclaimed is what it takes to find an operation's entry, or to adopt it.
type unclaimed struct {
	subject   types.UID
	operation string
	created   time.Time
	// json is empty for one that is Completed.
	json []byte
}

// summarize reads an operation from valid JSON. The result shares no memory with data.
func summarize(data string) *stored {
	text := withoutFieldManagers(data)
	object := decode(text)
	summary := &stored{
		name: object.Name, uid: object.UID, version: object.ResourceVersion,
		foreign:    foreignMetadata(object),
		unclaimed:  &unclaimed{subject: object.Spec.Subject.UID, operation: object.Spec.Operation, created: object.CreationTimestamp.Time},
		active:     object.Active(),
		stalled:    meta.IsStatusConditionTrue(object.Status.Conditions, v1alpha1.ConditionStalled),
		hasOutcome: object.Status.Outcome != "",
	}
	last := object.Status.Completed
	if summary.active {
		summary.digest, summary.unclaimed.json, last = digestOf(object), text, object.Status.LastDetected
	}
	summary.lastUnix = cmp.Or(last, &object.CreationTimestamp).Unix()
	return summary
}

// withoutFieldManagers copies an operation's JSON. The field managers are half of the text, and of no use here.
func withoutFieldManagers(data string) []byte {
	managed := gjson.Get(data, "metadata.managedFields")
	if !managed.Exists() {
		return []byte(data)
	}
	return []byte(data[:managed.Index] + "null" + data[managed.Index+len(managed.Raw):])
}

// decode never fails. A status that does not decode, such as one with a time that the API server
// admits and Go does not, counts as absent: the operation is then Active, and gets written again.
func decode(data []byte) *v1alpha1.InFlightOperation {
	object := &v1alpha1.InFlightOperation{}
	if json.Unmarshal(data, object) != nil {
		object = &v1alpha1.InFlightOperation{}
		_ = json.Unmarshal(data, &struct {
			Metadata *metav1.ObjectMeta              `json:"metadata"`
			Spec     *v1alpha1.InFlightOperationSpec `json:"spec"`
		}{&object.ObjectMeta, &object.Spec})
	}
	return object
}

// foreignMetadata returns what others have added to an operation, or nil.
func foreignMetadata(object *v1alpha1.InFlightOperation) *metav1.ObjectMeta {
	foreign := &metav1.ObjectMeta{
		Labels:          lifecycle.ForeignLabels(object),
		Annotations:     maps.Clone(object.Annotations),
		Finalizers:      slices.DeleteFunc(slices.Clone(object.Finalizers), func(name string) bool { return name == v1alpha1.LegacyFinalizer }),
		OwnerReferences: object.OwnerReferences,
	}
	delete(foreign.Annotations, v1alpha1.AnnotationRuleSetLabels)
	if len(foreign.Labels)+len(foreign.Annotations)+len(foreign.Finalizers)+len(foreign.OwnerReferences) == 0 {
		return nil
	}
	return foreign
}

// overlay makes want an update of the stored operation, keeping what is other people's.
func (s *stored) overlay(want *v1alpha1.InFlightOperation) *v1alpha1.InFlightOperation {
	want.Name, want.UID, want.ResourceVersion = s.name, s.uid, s.version
	if keepLabelsAndAnnotations(want, s.foreign); s.foreign != nil {
		want.Finalizers = s.foreign.Finalizers
		// Were the subject its owner, the record would be collected along with it.
		want.OwnerReferences = slices.DeleteFunc(slices.Clone(s.foreign.OwnerReferences), func(owner metav1.OwnerReference) bool {
			return owner.UID == want.Spec.Subject.UID
		})
	}
	return want
}

func keepLabelsAndAnnotations(want *v1alpha1.InFlightOperation, foreign *metav1.ObjectMeta) {
	if foreign != nil {
		want.Labels, want.Annotations = labels.Merge(foreign.Labels, want.Labels), labels.Merge(foreign.Annotations, want.Annotations)
	}
}
