package rulesets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/ledger"
	"github.com/inflightops/inflightops/runtime/internal/targets"
)

// cause is a condition's reason and message. The zero value means that the condition does not apply.
type cause struct {
	reason, message string
}

var writingOperations = because(v1alpha1.ReasonSyncing, "Writing the operations found")

func because(reason, format string, args ...any) cause {
	return cause{reason: reason, message: fmt.Sprintf(format, args...)}
}

func (c cause) applies() bool {
	return c.reason != ""
}

// doubt is why operations may be missing from the records in one namespace, or anywhere if that is empty.
type doubt struct {
	namespace string
	cause
}

// assessment is all that a ruleset's status is made from.
type assessment struct {
	invalidRule, invalidTarget, watchFailed, syncing cause
	// ready is why the ruleset is ready, if none of those four applies.
	ready       cause
	doubts      []doubt
	podsUnknown cause

	// syncingSince goes with syncing, and podsSyncingSince with podsUnknown if the pods are only being listed.
	syncingSince, podsSyncingSince time.Time
	// synced is when the last of the ruleset's watches became live, if they all are.
	synced            time.Time
	watchActive       bool
	lastEvaluation    time.Time
	operatorNamespace string
}

// obstacle is why the ruleset is not ready, if it is not.
func (a assessment) obstacle() cause {
	return cmp.Or(a.invalidRule, a.invalidTarget, a.watchFailed, a.syncing)
}

// needsEdit reports whether nothing but an edit can make the ruleset ready.
func (a assessment) needsEdit() bool {
	return a.invalidRule.applies() || a.invalidTarget.reason == v1alpha1.ReasonNotWatchable || a.invalidTarget.reason == v1alpha1.ReasonTargetMisnamed
}

// onlySyncingSince reports whether all that stands in the ruleset's way is a sync that began after the given time.
func (a assessment) onlySyncingSince(since time.Time) bool {
	if obstacle := a.obstacle(); obstacle.applies() {
		return obstacle == a.syncing && a.syncingSince.After(since)
	}
	return a.podsSyncingSince.After(since)
}

// withGaps adds what the ledger has not stored. A ruleset does not turn Ready while the operations that its lists found are
// still queued. Later changes may never stop coming, so they put only their own namespaces in doubt.
func (a assessment) withGaps(object *v1alpha1.OperationRuleSet, gaps []ledger.Gap) assessment {
	a.doubts = slices.Clone(a.doubts)
	for _, gap := range gaps {
		switch {
		case gap.RuleSet != object.Name:
		case gap.Queued && gap.Since.Before(a.synced) && !isReady(object.Status, object.Generation):
			a.syncing = cmp.Or(a.syncing, writingOperations)
		default:
			a.doubts = append(a.doubts, doubt{gap.Namespace, cause{gap.Reason, gap.Message}})
		}
	}
	return a
}

// evaluationGaps returns a gap for each ruleset and namespace in which a subject cannot be evaluated now.
func evaluationGaps(plans []plan) (gaps []ledger.Gap) {
	for _, current := range plans {
		for _, each := range current.sources {
			for _, found := range each.failures(current.object.Name) {
				gaps = append(gaps, ledger.Gap{RuleSet: current.object.Name, Namespace: found.namespace, Reason: found.reason, Message: found.message})
			}
		}
	}
	return gaps
}

// failures has one doubt for each namespace in which a live watch cannot evaluate a subject.
func (s source) failures(ruleSet string) (doubts []doubt) {
	if s.health.Live {
		for namespace, failure := range s.watch.Failures(ruleSet) {
			doubts = append(doubts, doubt{namespace, cause{v1alpha1.ReasonEvaluationFailed, failure}})
		}
	}
	return doubts
}

// assessor turns a plan into an assessment.
type assessor struct {
	namespace   string
	syncTimeout time.Duration
}

func (s assessor) assess(current plan) assessment {
	a := assessment{invalidRule: invalidRule(current), synced: current.pods.health.Since, operatorNamespace: s.namespace}
	target := current.object.Spec.Target
	name := target.GroupVersionResource().GroupResource().String()
	switch current.target.State {
	case targets.Pending:
		a.syncing, a.syncingSince = because(v1alpha1.ReasonSyncing, "Looking up %s", name), current.compiled
	case targets.Absent:
		if a.ready = because(v1alpha1.ReasonTargetAbsent, "This cluster does not serve %s", name); !current.object.Spec.Optional {
			a.invalidTarget = because(v1alpha1.ReasonTargetNotFound, "This cluster does not serve %s: install it, or set spec.optional", name)
		} else if current.target.Round < current.requiredRound {
			a.doubts = append(a.doubts, doubt{cause: because(v1alpha1.ReasonWatchBehind, "The API server has not confirmed that %s is still not installed", name)})
		}
	case targets.VersionNotServed:
		a.invalidTarget = because(v1alpha1.ReasonVersionNotServed, "Version %s of %s is not served: %s", target.Version, name, current.target.Detail)
	case targets.NotWatchable:
		a.invalidTarget = because(v1alpha1.ReasonNotWatchable, "Cannot list and watch %s: %s", name, current.target.Detail)
	case targets.Misnamed:
		a.invalidTarget = because(v1alpha1.ReasonTargetMisnamed, "There is no resource %s: %s", name, current.target.Detail)
	case targets.Unknown:
		a.watchFailed = because(v1alpha1.ReasonDiscoveryFailed, "Cannot tell whether %s is served: %s", name, current.target.Detail)
	case targets.Served:
		a.ready, a.watchActive = because(v1alpha1.ReasonWatching, "Watching %s", name), len(current.sources) > 0
		for _, each := range current.sources {
			s.assessSource(&a, current.object.Name, each)
		}
		if current.needsPods() {
			if a.podsUnknown = s.trouble("pods", current.pods); a.podsUnknown.reason == v1alpha1.ReasonSyncing {
				a.podsSyncingSince = current.pods.health.Since
			}
		}
	}
	return a
}

func invalidRule(current plan) cause {
	if unknown := current.unknownFields; len(unknown) > 0 {
		return because(v1alpha1.ReasonUnknownField, "This version of the operator does not know %s: upgrade the operator, or remove that from the ruleset", strings.Join(unknown, ", "))
	}
	var lines []string
	for _, problem := range current.program.Problems() {
		lines = append(lines, problem.String())
	}
	if len(lines) == 0 {
		return cause{}
	}
	return cause{v1alpha1.ReasonInvalidRule, strings.Join(lines, "\n")}
}

func (s assessor) assessSource(a *assessment, ruleSet string, watched source) {
	if last := watched.watch.LastEvaluation(); last.After(a.lastEvaluation) {
		a.lastEvaluation = last
	}
	if watched.health.Since.After(a.synced) {
		a.synced = watched.health.Since
	}
	a.doubts = append(a.doubts, watched.failures(ruleSet)...)
	a.watchActive = a.watchActive && watched.health.Live
	name := watched.target.Resource.GroupResource().String()
	if watched.target.Namespace != "" {
		name += " in namespace " + watched.target.Namespace
	}
	switch trouble := s.trouble(name, watched.watchState); trouble.reason {
	case "":
	case v1alpha1.ReasonWatchBehind:
		a.doubts = append(a.doubts, doubt{watched.target.Namespace, trouble})
	case v1alpha1.ReasonSyncing:
		if !a.syncing.applies() {
			a.syncing, a.syncingSince = trouble, watched.health.Since
		}
	default:
		a.watchFailed = cmp.Or(a.watchFailed, trouble)
	}
}

// trouble says why a watch is not trusted, if it is not.
func (s assessor) trouble(name string, watch watchState) cause {
	age := time.Since(watch.health.Since)
	switch err := watch.health.Err; {
	case watch.trusted():
		return cause{}
	case watch.health.Live && watch.proof.Err != nil:
		return because(v1alpha1.ReasonWatchBehind, "Cannot prove that the watch on %s is current: %v", name, feed.Cause(watch.proof.Err))
	case watch.health.Live && (watch.proof.Overdue || age > feed.ProofPatience):
		return because(v1alpha1.ReasonWatchBehind, "The watch on %s is behind the API server", name)
	case apierrors.IsForbidden(err):
		return because(v1alpha1.ReasonForbidden, "The operator needs the verbs get, list and watch on %s: %v", name, err)
	case err != nil:
		return because(v1alpha1.ReasonWatchFailed, "Cannot watch %s: %v", name, feed.Cause(err))
	case !watch.health.Live && age > s.syncTimeout && time.Since(watch.health.LastProgress) > s.syncTimeout:
		return because(v1alpha1.ReasonWatchFailed, "The watch on %s has not synced within %s", name, s.syncTimeout)
	default:
		// That includes a watch whose list began before the last round, and which is now making its first proof.
		return because(v1alpha1.ReasonSyncing, "Reading %s", name)
	}
}
