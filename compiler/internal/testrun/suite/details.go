package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/ptr"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

// null is how a detail that has no value is written.
const null = "null"

// expectation is an operation with the details that are asserted of it.
type expectation struct {
	operation string
	details   []detail
}

// detail is one assertion. Both sides are compared as they are shown, so a failure never shows two equal values.
type detail struct {
	key  string
	want string
	got  func(*v1alpha1.InFlightOperation) string
}

// detailsOf returns an assertion for each key that the entry's document has.
func detailsOf(want Expected, started time.Time, document *source.Document) []detail {
	type operation = *v1alpha1.InFlightOperation
	details := slices.DeleteFunc([]detail{
		{"class", cmp.Or(string(want.Class), null), func(o operation) string { return string(o.EffectiveClass()) }},
		{"message", showText(ptr.Deref(want.Message, "")), func(o operation) string { return showText(o.Status.Message) }},
		{"progress", showProgress(want.Progress), func(o operation) string { return showProgress(o.Status.Progress) }},
		{"nodes", showNodes(ptr.Deref(want.Nodes, nil)), func(o operation) string { return showNodes(o.Status.Nodes) }},
		{"partialNodes", showPartialNodes(ptr.Deref(want.PartialNodes, nil)), func(o operation) string { return showPartialNodes(o.Status.PartialNodes) }},
		{"cause", showText(ptr.Deref(want.Cause, "")), func(o operation) string { return showText(o.Status.Cause) }},
		{"drains", strconv.FormatBool(want.Drains), func(o operation) string { return strconv.FormatBool(o.Status.Drains) }},
		{"interruptible", strconv.FormatBool(want.Interruptible), func(o operation) string { return strconv.FormatBool(o.Status.Interruptible) }},
		{"clusterWide", strconv.FormatBool(want.ClusterWide), func(o operation) string { return strconv.FormatBool(o.Status.ClusterWide) }},
		{"parent", showParent(want.Parent), func(o operation) string { return showParent(o.Status.Parent) }},
		{"started", showTime(started), func(o operation) string { return showTime(o.StartTime()) }},
		{"stalled", strconv.FormatBool(want.Stalled), func(o operation) string {
			return strconv.FormatBool(meta.IsStatusConditionTrue(o.Status.Conditions, v1alpha1.ConditionStalled))
		}},
	}, func(d detail) bool { return !document.Has(d.key) })

	for _, key := range slices.Sorted(maps.Keys(want.Labels)) {
		details = append(details, detail{labelPrefix + key, showText(ptr.Deref(want.Labels[key], "")),
			func(o operation) string { return showText(o.Labels[key]) }})
	}
	return details
}

const labelPrefix = "label "

func showText(text string) string {
	if text == "" {
		return null
	}
	return strconv.Quote(text)
}

func showProgress(progress *int32) string {
	if progress == nil {
		return null
	}
	return strconv.Itoa(int(*progress))
}

func showNodes(nodes []string) string {
	if nodes == nil {
		return null
	}
	return fmt.Sprintf("%q", slices.Sorted(slices.Values(nodes)))
}

// showPartialNodes does not tell none from absent, since a record does not.
func showPartialNodes(nodes []string) string {
	return showNodes(append([]string{}, nodes...))
}

func showParent(parent *v1alpha1.Parent) string {
	if parent == nil {
		return null
	}
	return fmt.Sprintf("{group: %q, kind: %q, name: %q, namespace: %q}", parent.Group, parent.Kind, parent.Name, parent.Namespace)
}

func showTime(t time.Time) string {
	if t.IsZero() {
		return null
	}
	return t.UTC().Format(time.RFC3339)
}
