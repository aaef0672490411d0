package v1alpha1

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// Labels that the operator puts on an InFlightOperation. Values pass through LabelValue.
const (
	LabelSubjectName      = Group + "/subject-name"
	LabelSubjectNamespace = Group + "/subject-namespace"
	LabelSubjectKind      = Group + "/subject-kind"
	LabelSubjectUID       = Group + "/subject-uid"
	LabelOwnerUID         = Group + "/owner-uid"
	LabelOwnerName        = Group + "/owner-name"
	LabelOwnerKind        = Group + "/owner-kind"
	LabelOwnerGroup       = Group + "/owner-group"
	LabelOwnerVersion     = Group + "/owner-version"
	LabelOperation        = Group + "/operation"
	LabelComponent        = Group + "/component"
	LabelRuleSet          = Group + "/ruleset"
	LabelPhase            = Group + "/phase"
	LabelClass            = Group + "/class"
)

// Labels that rulesets set to relate operations whose subjects do not own one another.
const (
	LabelCorrelationGroup = Group + "/correlation-group"
	LabelCorrelationRole  = Group + "/correlation-role"
)

// Values of LabelCorrelationRole.
const (
	CorrelationRoleRoot  = "root"
	CorrelationRoleChild = "child"
)

// AnnotationRuleSetLabels is a comma-separated list of the keys of an InFlightOperation's labels that came from its ruleset.
// The operator uses it to distinguish those labels from labels that others added.
const AnnotationRuleSetLabels = Group + "/ruleset-labels"

// AnnotationInterruptible is set to "true" on a subject whose operations a reboot may interrupt. They are recorded, and never block.
const AnnotationInterruptible = Group + "/interruptible"

// LabelValue returns value if it is a valid label value.
// Otherwise it returns a valid prefix followed by a hash of the whole value.
func LabelValue(value string) string {
	if len(value) <= validation.LabelValueMaxLength && len(validation.IsValidLabelValue(value)) == 0 {
		return value
	}
	sum := sha256.Sum256([]byte(value))
	hash := hex.EncodeToString(sum[:5])

	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '_' {
			return r
		}
		return '-'
	}, value[:min(len(value), validation.LabelValueMaxLength-len(hash)-1)])
	if readable = strings.Trim(readable, "-_."); readable == "" {
		return hash
	}
	return readable + "-" + hash
}
