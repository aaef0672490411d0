package lint

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// labels checks the labels that a ruleset puts on its operations.
func (c *checker) labels() {
	for key, value := range c.set.Spec.Labels {
		field := "spec.labels[" + key + "]"
		c.labelKey(field, c.set.Document.KeyPosition(field), key)
		if stored := v1alpha1.LabelValue(value); stored != value {
			c.add(field, diag.Warningf(c.set.Document.Position(field), diag.AlteredLabel, "%q is not a legal label value, so operations get %q", value, stored))
		}
	}
	for i, label := range c.set.Spec.LabelExpressions {
		at := fmt.Sprintf("spec.labelExpressions[%d]", i)
		c.require(at+".expression", label.Expression != "")
		if field := at + ".key"; c.require(field, label.Key != "") {
			c.labelKey(field, c.set.Document.Position(field), label.Key)
		}
	}
}

func (c *checker) labelKey(field string, at diag.Position, key string) {
	if faults := validation.IsQualifiedName(key); len(faults) > 0 {
		reason, _, _ := strings.Cut(faults[0], " (e.g.")
		c.add(field, diag.Errorf(at, diag.InvalidLabel, "%q is not a legal label key: %s", key, reason))
	} else if tool := trackedBy(key); tool != "" {
		c.add(field, diag.Errorf(at, diag.TrackingLabel, "%s claims objects by the label %q, and would prune the operations that carry it", tool, key))
	} else if isOperatorLabel(key) {
		c.add(field, diag.Warningf(at, diag.AlteredLabel, "the operator sets the label %q itself, and drops this value", key))
	}
}

func trackedBy(key string) string {
	prefix, _, _ := strings.Cut(key, "/")
	switch {
	case key == "app.kubernetes.io/instance", prefix == "argocd.argoproj.io":
		return "Argo CD"
	case prefix == "kustomize.toolkit.fluxcd.io", prefix == "helm.toolkit.fluxcd.io":
		return "Flux"
	case prefix == "applyset.kubernetes.io":
		return "kubectl apply --prune"
	case prefix == "kapp.k14s.io":
		return "kapp"
	}
	return ""
}

func isOperatorLabel(key string) bool {
	switch key {
	case v1alpha1.LabelSubjectName, v1alpha1.LabelSubjectNamespace, v1alpha1.LabelSubjectKind, v1alpha1.LabelSubjectUID,
		v1alpha1.LabelOwnerUID, v1alpha1.LabelOwnerName, v1alpha1.LabelOwnerKind, v1alpha1.LabelOwnerGroup, v1alpha1.LabelOwnerVersion,
		v1alpha1.LabelOperation, v1alpha1.LabelComponent, v1alpha1.LabelRuleSet, v1alpha1.LabelPhase, v1alpha1.LabelClass:
		return true
	}
	return false
}
