package ledger

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/text"
	"github.com/inflightops/inflightops/runtime/lifecycle"
)

// storable returns a record's operation with escapes in every field that can hold text from a subject or a pod.
// Otherwise one character in one subject would make `kubectl get ifos -o yaml` fail for everyone.
func storable(record *lifecycle.Record) *v1alpha1.InFlightOperation {
	object := record.Object(0)
	subject, status := &object.Spec.Subject, &object.Status
	escape(&subject.Name, &status.Message, &status.Cause)
	for i := range subject.OwnerReferences {
		owner := &subject.OwnerReferences[i]
		escape(&owner.APIVersion, &owner.Kind, &owner.Name)
		owner.UID = types.UID(text.Storable(string(owner.UID)))
	}
	if parent := status.Parent; parent != nil {
		escape(&parent.Group, &parent.Kind, &parent.Namespace, &parent.Name)
	}
	for i := range status.Conditions {
		escape(&status.Conditions[i].Message)
	}
	for _, nodes := range [][]string{status.Nodes, status.PartialNodes, status.FormerNodes} {
		for i := range nodes {
			escape(&nodes[i])
		}
	}
	return object
}

func escape(fields ...*string) {
	for _, field := range fields {
		*field = text.Storable(*field)
	}
}
