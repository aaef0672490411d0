package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unique"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

// subject is what the tracker remembers of one object.
type subject struct {
	Subject
	// names has more than one entry for an object that several API groups serve, as OpenShift does a namespace.
	names []subjectName
	// claims are sorted by ruleset. They are never changed, only replaced.
	claims []*claim
	open   []*occurrence
	// due is the subject's next deadline, or zero.
	due time.Time
}

type subjectName struct {
	kind            unique.Handle[schema.GroupKind]
	namespace, name string
}

func nameOf(s Subject) subjectName {
	return subjectName{kind: unique.Make(schema.FromAPIVersionAndKind(s.APIVersion, s.Kind).GroupKind()), namespace: s.Namespace, name: s.Name}
}

// occurrence is an Active record with the state of its grace period.
type occurrence struct {
	Record
	// stopped is when the operation stopped matching, or zero if no grace period is running.
	stopped time.Time
	// involved has every node on which the operation has been placed, sorted.
	involved []string
	// placedAsStored is true of an adopted operation until a rule places it. Its nodes may be those of pods that have since left.
	placedAsStored bool
}

// claim is one ruleset's latest result for one operation.
// While the verdict is unknown, Details keep the values of the last match, if any.
type claim struct {
	program.Finding
	ruleSet string
	outcome v1alpha1.Outcome
	// whereabouts are set for an open operation that has stopped matching without an outcome.
	whereabouts *program.Whereabouts
	// standIn marks a placeholder claim, made from an adopted operation while its ruleset had no working watch.
	standIn bool
}

// plainClaims shares among all subjects the claims that say only "no match", as most do.
type plainClaims map[claim]*claim

func (p plainClaims) share(heard claim) *claim {
	if heard.Verdict != program.NoMatch || heard.whereabouts != nil {
		return new(heard)
	}
	if p[heard] == nil {
		p[heard] = new(heard)
	}
	return p[heard]
}

// asserts reports whether the claim would open the operation.
func (c *claim) asserts() bool {
	return c.Verdict == program.Match && c.SupersededBy == ""
}

func (s *subject) find(operation string) *occurrence {
	for _, open := range s.open {
		if open.Operation == operation {
			return open
		}
	}
	return nil
}

func (s *subject) claimOf(ruleSet, operation string) *claim {
	for _, found := range s.claims {
		if found.ruleSet == ruleSet && found.Operation == operation {
			return found
		}
	}
	return nil
}

// hear replaces a ruleset's claims. A deleted subject's last state is asked for outcomes even where it matches.
func (s *subject) hear(result *program.Result, deleted bool, plain plainClaims) {
	claims := make([]*claim, 0, len(result.Findings))
	for _, finding := range result.Findings {
		heard := claim{Finding: finding, ruleSet: result.RuleSet}
		if before := s.claimOf(result.RuleSet, finding.Operation); before != nil && finding.Verdict == program.Unknown {
			heard.Details = before.Details
		}
		if open := s.find(finding.Operation); open != nil && (deleted || finding.Verdict == program.NoMatch) {
			if heard.outcome = result.Outcome(finding.Operation); heard.outcome == "" && !deleted {
				heard.whereabouts = new(result.Whereabouts(finding.Operation, open.Class))
			}
		}
		claims = append(claims, plain.share(heard))
	}
	s.claims = slices.DeleteFunc(s.claims, func(c *claim) bool { return c.ruleSet == result.RuleSet })
	s.addClaims(claims...)
}

func (s *subject) addClaims(claims ...*claim) {
	s.claims = append(s.claims, claims...)
	slices.SortStableFunc(s.claims, func(a, b *claim) int { return strings.Compare(a.ruleSet, b.ruleSet) })
}

// heardFrom reports whether the results are newer than what is known of the subject.
// Results are ordered only within one ruleset: another ruleset's watch may still be on an earlier object of the same name.
func (s *subject) heardFrom(results []*program.Result) bool {
	return len(s.claims) == 0 || slices.ContainsFunc(s.claims, func(c *claim) bool {
		return slices.ContainsFunc(results, func(r *program.Result) bool { return r.RuleSet == c.ruleSet })
	})
}

// matches reports whether one of the results, which hear has already recorded, would open the operation.
func (s *subject) matches(operation string, results []*program.Result) bool {
	return slices.ContainsFunc(results, func(r *program.Result) bool {
		found := s.claimOf(r.RuleSet, operation)
		return found != nil && found.asserts()
	})
}

// evidence is what all rulesets together say of one operation.
type evidence struct {
	// covered is true if some rule names the operation.
	covered      bool
	verdict      program.Verdict
	outcome      v1alpha1.Outcome
	supersededBy string
}

func (s *subject) weigh(operation string) evidence {
	var all evidence
	for _, c := range s.claims {
		if c.Operation != operation {
			continue
		}
		all.covered = true
		if c.asserts() || c.Verdict == program.Unknown {
			all.verdict = max(all.verdict, c.Verdict)
		}
		all.outcome = cmp.Or(all.outcome, c.outcome)
		all.supersededBy = cmp.Or(all.supersededBy, c.SupersededBy)
	}
	return all
}

// describe merges into a record the details of the rulesets that assert its operation, or did before they became unknown.
func (s *subject) describe(record *Record) {
	var merged program.Details
	var detectedBy []string
	for _, c := range s.claims {
		if c.Operation != record.Operation || c.Details == nil || !c.asserts() && c.Verdict != program.Unknown {
			continue
		}
		if detectedBy = append(detectedBy, c.ruleSet); len(detectedBy) == 1 {
			merged = *c.Details
			continue
		}
		if classes := v1alpha1.Classes(); slices.Index(classes, c.Details.Class) < slices.Index(classes, merged.Class) {
			merged.Class = c.Details.Class
		}
		merged.ClusterWide = merged.ClusterWide || c.Details.ClusterWide
		merged.Drains = merged.Drains || c.Details.Drains
		merged.Placement = merged.Placement.Merge(c.Details.Placement)
	}
	if !record.Started.IsZero() {
		merged.Started = record.Started
	}
	record.Details, record.DetectedBy, record.Subject.Subject = merged, detectedBy, s.Subject.Subject
}
