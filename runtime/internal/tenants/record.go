package tenants

import (
	"encoding/json"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/internal/jsonhash"
)

// A record gets only these labels. Those from rulesets or from people may hold anything, such as the name of a node.
var (
	ownLabels = []string{
		v1alpha1.LabelSubjectName, v1alpha1.LabelSubjectNamespace, v1alpha1.LabelSubjectKind, v1alpha1.LabelSubjectUID,
		v1alpha1.LabelOperation, v1alpha1.LabelComponent, v1alpha1.LabelRuleSet, v1alpha1.LabelPhase, v1alpha1.LabelClass,
	}
	ownerLabels = []string{v1alpha1.LabelOwnerUID, v1alpha1.LabelOwnerName, v1alpha1.LabelOwnerKind, v1alpha1.LabelOwnerGroup, v1alpha1.LabelOwnerVersion}
)

// record is what a tenant may see of an operation.
type record struct {
	v1alpha1.NamespacedInFlightOperation
}

// recordOf takes the JSON of an operation, or of a stored record, for which it gives that record again.
// The record's namespace is empty if the subject has none.
func recordOf(data string) (*record, error) {
	// The type of this status has no place for nodes.
	var source struct {
		Metadata struct {
			Name   string            `json:"name"`
			Labels map[string]string `json:"labels"`
		} `json:"metadata"`
		Spec   v1alpha1.InFlightOperationSpec             `json:"spec"`
		Status v1alpha1.NamespacedInFlightOperationStatus `json:"status"`
	}
	if err := json.Unmarshal([]byte(data), &source); err != nil {
		return nil, fmt.Errorf("decoding an operation: %w", err)
	}
	subject, status := &source.Spec.Subject, &source.Status
	keys := ownLabels
	if len(subject.OwnerReferences) > 0 && !isNode(subject.OwnerReferences[0]) {
		keys = slices.Concat(ownLabels, ownerLabels)
	}
	labels := map[string]string{}
	for _, key := range keys {
		if value, found := source.Metadata.Labels[key]; found {
			labels[key] = value
		}
	}
	subject.OwnerReferences = slices.DeleteFunc(subject.OwnerReferences, isNode)
	if parent := status.Parent; parent != nil && (parent.Namespace != subject.Namespace || parent.Kind == "Node") {
		status.Parent = nil
	}
	if placement.InOtherNamespace(status.Cause) {
		status.Cause = otherNamespaceCause
	}
	return &record{v1alpha1.NamespacedInFlightOperation{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.NamespacedInFlightOperationKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: subject.Namespace, Name: source.Metadata.Name, Labels: labels},
		Spec:       source.Spec,
		Status:     source.Status,
	}}, nil
}

const otherNamespaceCause = "a pod outside this namespace is not running"

func isNode(owner metav1.OwnerReference) bool {
	return owner.Kind == "Node"
}

func (r *record) key() types.NamespacedName {
	return types.NamespacedName{Namespace: r.Namespace, Name: r.Name}
}

// digest stands for a record's content. Zero is that of a record which cannot be read.
type digest uint64

// digest leaves out what changes with every write of an operation, so that a change of nodes alone costs no write here.
func (r *record) digest() digest {
	content := r.NamespacedInFlightOperation
	content.Status.LastDetected, content.Status.SubjectGeneration = nil, 0
	return digest(jsonhash.Sum(&content))
}
