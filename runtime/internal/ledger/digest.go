package ledger

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/jsonhash"
)

// digest is a hash of an operation's content. It has three parts, because changes to each are written at a different rate.
type digest struct {
	// details covers the message and the progress, placement the nodes and the cause, and core all the rest.
	core, placement, details uint64
}

// digestOf ignores lastDetected and subjectGeneration, which are written only along with something else.
func digestOf(object *v1alpha1.InFlightOperation) digest {
	status := object.Status
	placement := v1alpha1.InFlightOperationStatus{Nodes: status.Nodes, PartialNodes: status.PartialNodes, FormerNodes: status.FormerNodes, Cause: status.Cause}
	details := v1alpha1.InFlightOperationStatus{Message: status.Message, Progress: status.Progress}
	status.Conditions = slices.Clone(status.Conditions)
	if progressing := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionProgressing); progressing != nil {
		details.Conditions, progressing.Message = []metav1.Condition{{Message: progressing.Message}}, ""
	}
	status.Nodes, status.PartialNodes, status.FormerNodes, status.Cause, status.Message, status.Progress = nil, nil, nil, "", "", nil
	status.LastDetected, status.SubjectGeneration = nil, 0
	core := v1alpha1.InFlightOperation{Spec: object.Spec, Status: status, ObjectMeta: metav1.ObjectMeta{
		Labels: object.Labels, Annotations: object.Annotations, Finalizers: object.Finalizers, OwnerReferences: object.OwnerReferences,
	}}
	return digest{core: jsonhash.Sum(&core), placement: jsonhash.Sum(&placement), details: jsonhash.Sum(&details)}
}
