package program

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/clip"
	"github.com/inflightops/inflightops/internal/placement"
)

// Bounds that keep a record small enough to store, whatever its subject holds.
const (
	maxMessageBytes = 1024
	maxNameBytes    = validation.DNS1123SubdomainMaxLength
)

// subjectDetails evaluates the details that every operation on the subject shares.
func (r *Result) subjectDetails(operation, namespace string) *Details {
	p := r.program
	details := &Details{
		Component: p.component,
		Parent: detail(r, operation, p.parent, func(value ref.Val) (*v1alpha1.Parent, error) {
			return toParent(value, namespace)
		}),
		Labels: make(map[string]string, len(p.computedLabels)+len(p.staticLabels)),
	}
	for _, label := range p.computedLabels {
		if value := detail(r, operation, label.value, toString); value != "" {
			details.Labels[label.key] = v1alpha1.LabelValue(value)
		}
	}
	maps.Copy(details.Labels, p.staticLabels)
	return details
}

func (r *Result) ruleDetails(rule *rule, details Details, spec placement.Spec) *Details {
	var noPods *placement.Index
	placed := noPods.Place(spec, placement.Placement{})
	details.Placement, details.Nodes, details.PartialNodes = spec, placed.Nodes, placed.PartialNodes
	details.Drains = rule.drains
	details.Class = rule.class
	details.ClusterWide = rule.clusterWide
	details.StallAfter = rule.stallAfter
	details.Message = clip.String(detail(r, rule.operation, rule.message, toString), maxMessageBytes)
	details.Progress = detail(r, rule.operation, rule.progress, toProgress)
	details.Started = detail(r, rule.operation, rule.started, toTime)
	return &details
}

// detail evaluates an expression that may be absent or give no value.
// On failure only this detail is lost, or the part of it that convert could not read.
func detail[T any](r *Result, operation string, source *expression, convert func(ref.Val) (T, error)) T {
	var converted T
	if source == nil {
		return converted
	}
	value, err := source.eval(r.activation)
	if err == nil {
		if value = unwrap(value); value == nil {
			return converted
		}
		if converted, err = convert(value); err == nil {
			return converted
		}
	}
	r.Failures = append(r.Failures, Failure{Field: source.field, Operation: operation, Detail: true, Err: err})
	return converted
}

// unwrap returns the value inside any optionals, or nil if there is none or it is null.
func unwrap(value ref.Val) ref.Val {
	switch value := value.(type) {
	case *types.Optional:
		if !value.HasValue() {
			return nil
		}
		return unwrap(value.GetValue())
	case types.Null:
		return nil
	default:
		return value
	}
}

func toString(value ref.Val) (string, error) {
	text, ok := value.(types.String)
	if !ok {
		return "", wrongType(value, types.StringKind)
	}
	return string(text), nil
}

func toName(value ref.Val) (string, error) {
	name, err := toString(value)
	if len(name) > maxNameBytes {
		return "", fmt.Errorf("a name of %d bytes is too long", len(name))
	}
	return name, err
}

func toProgress(value ref.Val) (*int32, error) {
	var percent float64
	switch value := value.(type) {
	case types.Int:
		percent = float64(value)
	case types.Uint:
		percent = float64(value)
	case types.Double:
		percent = float64(value)
	default:
		return nil, wrongType(value, types.IntKind)
	}
	if math.IsNaN(percent) {
		return nil, errors.New("the expression gives NaN")
	}
	return new(int32(min(max(percent, 0), 100))), nil
}

func toTime(value ref.Val) (time.Time, error) {
	if timestamp, ok := value.(types.Timestamp); ok {
		return timestamp.Time, nil
	}
	text, err := toString(value)
	if err != nil || text == "" {
		return time.Time{}, err
	}
	if len(text) > maxNameBytes {
		return time.Time{}, fmt.Errorf("%d bytes are too many for a time", len(text))
	}
	return time.Parse(time.RFC3339, text)
}

func toOutcome(value ref.Val) (v1alpha1.Outcome, error) {
	text, err := toString(value)
	switch outcome := v1alpha1.Outcome(text); outcome {
	case "", v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeFailed, v1alpha1.OutcomeSuperseded:
		return outcome, err
	default:
		return "", fmt.Errorf("%.64q is not Succeeded, Failed, Superseded or empty", text)
	}
}

func toParent(value ref.Val, subjectNamespace string) (*v1alpha1.Parent, error) {
	entries, ok := value.(traits.Mapper)
	if !ok {
		return nil, wrongType(value, types.MapKind)
	}
	parent := &v1alpha1.Parent{Namespace: subjectNamespace}
	fields := map[types.String]*string{"group": &parent.Group, "kind": &parent.Kind, "name": &parent.Name, "namespace": &parent.Namespace}
	for key, field := range fields {
		entry, found := entries.Find(key)
		if !found || unwrap(entry) == nil {
			continue
		}
		name, err := toName(unwrap(entry))
		if err != nil {
			return nil, fmt.Errorf("the parent's %s: %w", key, err)
		}
		*field = name
	}
	if parent.Name == "" {
		return nil, nil
	}
	if parent.Kind == "" {
		return nil, errors.New("the parent has no kind")
	}
	return parent, nil
}
