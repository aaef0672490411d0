package scan

import (
	"slices"

	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/internal/placement"
)

// podNamespaces returns the namespaces whose pods the operations need.
func podNamespaces(operations ...Operation) []string {
	var namespaces []string
	for _, operation := range operations {
		for _, selector := range operation.Placement.Selectors {
			// With no namespace, the selector is a mistake, and its pods stay unknown.
			if selector.Namespace() != "" {
				namespaces = append(namespaces, selector.Namespace())
			}
		}
	}
	slices.Sort(namespaces)
	return slices.Compact(namespaces)
}

// place gives each operation the nodes of its pods, and drops those that the pods rule out.
// It calls whyUnknown for each namespace whose pods are needed and unknown.
func (r *Result) place(pods *placement.Index, whyUnknown func(namespace string) error) {
	inFlight := r.Operations[:0]
	for _, operation := range r.Operations {
		if !suite.Place(&operation.Record, pods) {
			continue
		}
		for _, namespace := range podNamespaces(operation) {
			if !pods.Known(namespace) {
				operation.podsUnknown = whyUnknown(namespace)
			}
		}
		inFlight = append(inFlight, operation)
	}
	r.Operations = inFlight
}
