package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/parallel"
)

const otherVersionRemedy = "Point the ruleset's spec.target at that version, or leave it out of --rules."

// otherVersionError is a target that the cluster serves only in other versions.
type otherVersionError struct {
	wanted string
	served []string
}

func (e otherVersionError) Error() string {
	return fmt.Sprintf("the rules are written for %s, and the cluster serves only %s", e.wanted, strings.Join(e.served, ", "))
}

// Cluster scans a live cluster. Given a namespace, it makes no request that needs a permission outside it.
func (s *Scanner) Cluster(ctx context.Context, client *cluster.Client) (*Result, error) {
	served, err := client.Kinds(ctx)
	if err != nil {
		return nil, err
	}
	return s.live(ctx, client, served, func([]rules) string { return s.namespace }), nil
}

// live lists each target in the namespace that namespaceFor gives for its rulesets, and then the pods that the operations need.
func (s *Scanner) live(ctx context.Context, client *cluster.Client, served kinds.Catalog, namespaceFor func([]rules) string) *Result {
	byTarget := map[schema.GroupVersionResource][]rules{}
	for _, set := range s.rules {
		target := set.Spec.Target.GroupVersionResource()
		byTarget[target] = append(byTarget[target], set)
	}
	targets := slices.SortedFunc(maps.Keys(byTarget), func(a, b schema.GroupVersionResource) int { return strings.Compare(a.String(), b.String()) })

	var listedAny atomic.Bool
	result := s.combine(parallel.Map(targets, func(target schema.GroupVersionResource) (part Result) {
		applicable := byTarget[target]
		namespace := namespaceFor(applicable)
		err := whyNotListed(served, target, namespace)
		if err == nil {
			err = s.list(ctx, client, &part, namespace, applicable)
		}
		if err == nil {
			listedAny.Store(true)
		} else {
			part.addFailedList(applicable, err)
		}
		return part
	}))
	if forbidden := result.skipped[errForbidden]; len(forbidden) > 0 && !listedAny.Load() {
		result.Findings = append(result.Findings, diag.Errorf(diag.Position{}, diag.Skipped, "you may not list any of the resources that the rules target"))
	}

	namespaces := slices.DeleteFunc(podNamespaces(result.Operations...), func(namespace string) bool { return s.namespace != "" && namespace != s.namespace })
	pods, failures := client.Pods(ctx, namespaces)
	for _, namespace := range slices.Sorted(maps.Keys(failures)) {
		result.Findings = append(result.Findings, diag.Warningf(diag.Position{}, diag.FailedDetail, "some nodes are unknown: %v", failures[namespace]))
	}
	result.place(pods, func(namespace string) error {
		return cmp.Or(failures[namespace], fmt.Errorf("the namespace %s was not scanned", namespace))
	})
	return result
}

func (s *Scanner) list(ctx context.Context, client *cluster.Client, into *Result, namespace string, applicable []rules) error {
	return client.Each(ctx, applicable[0].Spec.Target.GroupVersionResource(), namespace, func(item *unstructured.Unstructured) error {
		object, err := cluster.Decode(item)
		if err == nil {
			s.judge(into, object, applicable, "", func() diag.Position { return diag.Position{} })
		}
		return err
	})
}

// addFailedList records why the target of some rulesets was not listed completely.
// A scan may skip a target, but for a check every skipped target is a doubt, except an optional one that is absent.
func (r *Result) addFailedList(applicable []rules, err error) {
	name := applicable[0].Spec.Target.GroupVersionResource().GroupResource().String()
	doubt := ReadFailed(fmt.Errorf("could not list %s: %w", name, err))
	switch _, otherVersion := errors.AsType[otherVersionError](err); {
	case errors.Is(err, errClusterScoped):
		r.skip(errClusterScoped, name)
		return
	case errors.Is(err, errAbsent):
		r.skip(errAbsent, name)
		doubt = gate.Doubt{Reason: gate.RuleSetNotReady, Message: "the cluster does not serve " + name, Remedy: "Correct the ruleset's spec.target, or set spec.optional."}
	case apierrors.IsForbidden(err):
		r.skip(errForbidden, name)
		doubt.Message = "you may not list " + name
	case otherVersion:
		doubt.Reason, doubt.Remedy = gate.RuleSetNotReady, otherVersionRemedy
		fallthrough
	default:
		r.Findings = append(r.Findings, diag.Errorf(diag.Position{}, diag.UnknownVerdict, "could not scan %s: %v", name, err))
	}
	for _, set := range applicable {
		if doubt.RuleSet = set.Name; !errors.Is(err, errAbsent) || !set.Spec.Optional {
			r.addGap(doubt, "")
		}
	}
}

// whyNotListed returns why a target cannot be listed, or nil. One that is served in another version is unknown, not absent.
func whyNotListed(served kinds.Catalog, target schema.GroupVersionResource, namespace string) error {
	var versions []string
	for _, kind := range served.Versions(target.GroupResource()) {
		if namespace != "" && !kind.Namespaced {
			return errClusterScoped
		}
		versions = append(versions, kind.Version)
	}
	if slices.Contains(versions, target.Version) {
		return nil
	}
	if _, err := served.Failure(target.Group); err != nil {
		return err
	}
	if len(versions) == 0 {
		return errAbsent
	}
	return otherVersionError{target.Version, slices.Sorted(slices.Values(versions))}
}
