package schema

import (
	"reflect"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// Operation describes a stored InFlightOperation.
func Operation() *Node {
	node := asResource(reflector{}.node(reflect.TypeFor[v1alpha1.InFlightOperation]()), false, true)
	status := node.Fields["status"].Node
	status.Fields["class"].Enum = names(v1alpha1.Classes()...)
	status.Fields["phase"].Enum = names(v1alpha1.PhaseActive, v1alpha1.PhaseCompleted)
	return node
}

// Request describes an admission policy's `request`.
func Request() *Node {
	node := reflector{}.node(reflect.TypeFor[admissionv1.AdmissionRequest]())
	for _, hidden := range []string{"uid", "object", "oldObject"} {
		delete(node.Fields, hidden)
	}
	node.Fields["operation"].Enum = names(admissionv1.Create, admissionv1.Update, admissionv1.Delete)
	user := node.Fields["userInfo"].Node
	user.Fields["username"] = Field{&Node{Type: String}, true}
	return node
}
