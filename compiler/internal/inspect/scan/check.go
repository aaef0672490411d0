package scan

import (
	"context"
	"fmt"
	"io"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/compiler/internal/load/cluster"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/gate"
)

// FileEvidence is what `ifoctl check` decides on, from files. The scanner must be one of all namespaces.
func (s *Scanner) FileEvidence(question gate.Question, paths []string, exclude Exclusions, stdin io.Reader) (gate.Evidence, *Result, error) {
	result, err := s.Files(paths, exclude, stdin)
	if err != nil {
		return gate.Evidence{}, nil, err
	}
	evidence := s.evidence(result)
	evidence.Namespaces = sets.New(result.namespaces...)
	if len(result.nodes) > 0 {
		evidence.Nodes = sets.New(result.nodes...)
	} else if len(question.Filter.Nodes) > 0 {
		result.Findings = append(result.Findings, diag.Notef(diag.Position{}, diag.Skipped, "the files hold no Node, so a misspelt --node goes unnoticed"))
	}
	if result.Objects == 0 && len(result.namespaces)+len(result.nodes) > 0 {
		evidence.Gaps = append(evidence.Gaps, gate.Gap{Doubt: gate.Doubt{Reason: gate.NotCovered,
			Message: "no ruleset targets any object in the files", Remedy: "Add the workloads to the files, or name other rules with --rules."}})
	}
	return evidence, result, nil
}

// ClusterEvidence is what `ifoctl check` decides on, from a live cluster. The scanner must be one of all namespaces.
func (s *Scanner) ClusterEvidence(ctx context.Context, question gate.Question, client *cluster.Client) (gate.Evidence, *Result, error) {
	served, err := client.Kinds(ctx)
	if err != nil {
		return gate.Evidence{}, nil, err
	}
	// A cluster-wide operation counts in every namespace, so its subjects are read wherever they are.
	namespaces := question.Filter.Namespaces
	result := s.live(ctx, client, served, func(applicable []rules) string {
		if len(namespaces) != 1 || slices.ContainsFunc(applicable, rules.mayBeClusterWide) {
			return ""
		}
		return namespaces[0]
	})
	evidence := s.evidence(result)
	evidence.Kinds = served
	evidence.Nodes = existing(ctx, client, "nodes", question.Filter.Nodes, &evidence.Gaps)
	evidence.Namespaces = existing(ctx, client, "namespaces", namespaces, &evidence.Gaps)
	return evidence, result, nil
}

func (r rules) mayBeClusterWide() bool {
	wide := r.Spec.ClusterWide != nil && *r.Spec.ClusterWide
	for _, rule := range r.Spec.Rules {
		wide = wide || rule.ClusterWide != nil && *rule.ClusterWide
	}
	return wide
}

func (s *Scanner) evidence(result *Result) gate.Evidence {
	evidence := gate.Evidence{Proof: gate.Proof{Method: gate.DirectRead}, Operations: result.manifests(), Gaps: slices.Clone(result.gaps)}
	for _, set := range s.rules {
		evidence.RuleSets = append(evidence.RuleSets, set.OperationRuleSet)
	}
	for _, operation := range result.Operations {
		if operation.podsUnknown == nil {
			continue
		}
		for _, ruleSet := range operation.DetectedBy {
			gap := gapIn(operation.Subject.Namespace, gate.Doubt{Reason: gate.PodsUnknown, RuleSet: ruleSet,
				Message: "ruleset " + ruleSet + " needs pods: " + operation.podsUnknown.Error(), Remedy: podsRemedy})
			gap.PodsOnly = true
			evidence.Gaps = append(evidence.Gaps, gap)
		}
	}
	return evidence
}

const podsRemedy = "Add those pods to the files or, in a cluster, ask for the right to list them."

// existing returns those of the names that a cluster-scoped core resource has. One that cannot be looked up is a gap.
func existing(ctx context.Context, client *cluster.Client, resource string, names []string, gaps *[]gate.Gap) sets.Set[string] {
	found := sets.New[string]()
	for _, name := range names {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			continue
		}
		_, err := client.Get(ctx, cluster.Ref{Resource: schema.GroupVersionResource{Version: "v1", Resource: resource}, Name: name})
		if apierrors.IsNotFound(err) {
			continue
		}
		if found.Insert(name); err != nil {
			*gaps = append(*gaps, gate.Gap{Doubt: ReadFailed(fmt.Errorf("could not look up %s/%s: %w", resource, name, err))})
		}
	}
	return found
}

// ReadFailed returns the doubt that a failed request leaves.
func ReadFailed(err error) gate.Doubt {
	if apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) {
		return gate.Doubt{Reason: gate.AccessDenied, Message: err.Error(), Remedy: "Ask for that permission, or leave the rules that need it out of --rules."}
	}
	return gate.Doubt{Reason: gate.Unreachable, Message: err.Error(), Remedy: "Check the connection to the cluster, and try again."}
}

// Unreadable returns the doubt that unreadable input leaves.
func Unreadable(finding diag.Diagnostic) gate.Doubt {
	return gate.Doubt{Reason: gate.Unreadable, Message: finding.Error(), Remedy: "Correct the file, or leave it out."}
}
