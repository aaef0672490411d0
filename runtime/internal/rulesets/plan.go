package rulesets

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/subjects"
	"github.com/inflightops/inflightops/runtime/internal/targets"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// plan is how one ruleset is served at one moment.
type plan struct {
	ruleSet
	program  *program.Program
	compiled time.Time
	target   targets.Resolution
	// sources is empty unless the target is served.
	sources []source
	// pods is the zero value unless the ruleset needs them.
	pods watchState
	// requiredRound is the round of proof that the watches must have passed for the status to rely on them.
	requiredRound int64
}

// source is a watch that feeds a ruleset.
type source struct {
	target subjects.Target
	watch  *subjects.Watch
	watchState
}

// watchState is a watch as it was when the ledger was last told of it.
type watchState struct {
	feed   *feed.Feed
	health feed.Health
	proof  feed.Proof
	behind bool
}

func stateOf(watch *feed.Feed, requiredRound int64) watchState {
	health, proof := watch.Health(), watch.Proof()
	return watchState{feed: watch, health: health, proof: proof, behind: proof.Round < requiredRound}
}

// trusted reports whether a status may rely on the watch.
func (w watchState) trusted() bool {
	return w.health.Live && !w.behind
}

func (p plan) needsPods() bool {
	return p.target.State == targets.Served && p.program.NeedsPods()
}

// namespaces returns those in which the ruleset wants its target; one empty name means all.
func (p plan) namespaces() []string {
	if !p.target.Namespaced || len(p.object.Spec.Namespaces) == 0 {
		return []string{""}
	}
	named := slices.Compact(slices.Sorted(slices.Values(p.object.Spec.Namespaces)))
	return slices.DeleteFunc(named, illegalNamespace)
}

// An illegal name is among the program's problems, and must not reach a URL.
func illegalNamespace(name string) bool {
	return len(validation.IsDNS1123Label(name)) > 0
}

// scopes tell the lifecycle what the ruleset covers. An absent target covers nothing.
// Any other problem with the target sets Blind.
func (p plan) scopes(ruleSetsCurrent bool) []lifecycle.Scope {
	if p.target.State == targets.Absent {
		return nil
	}
	anywhere := lifecycle.Scope{
		RuleSet:    p.object.Name,
		Subjects:   schema.GroupKind{Group: p.object.Spec.Target.Group, Kind: p.target.Kind},
		Operations: p.program.Operations(),
		Blind:      true,
	}
	var scopes []lifecycle.Scope
	for _, namespace := range p.namespaces() {
		scope := anywhere
		scope.Namespace = namespace
		scope.Blind = !ruleSetsCurrent || !slices.ContainsFunc(p.sources, func(s source) bool {
			return s.trusted() && (s.target.Namespace == "" || s.target.Namespace == namespace)
		})
		scopes = append(scopes, scope)
	}
	// An invalid namespace may be a typo for any other.
	if slices.ContainsFunc(p.object.Spec.Namespaces, illegalNamespace) {
		scopes = append(scopes, anywhere)
	}
	return scopes
}

// trustedWatch includes Health.Since, so a watch that has been listed again counts as a new one.
type trustedWatch struct {
	feed  *feed.Feed
	since time.Time
}

func (p plan) trustedWatches() (trusted []trustedWatch) {
	add := func(state watchState) {
		if state.trusted() {
			trusted = append(trusted, trustedWatch{feed: state.feed, since: state.health.Since})
		}
	}
	for _, each := range p.sources {
		add(each.watchState)
	}
	add(p.pods)
	return trusted
}

// caughtUp reports whether each trusted watch is still the same, and has evaluated all that had reached it by the given time.
func (p plan) caughtUp(by time.Time) bool {
	return !slices.ContainsFunc(p.trustedWatches(), func(w trustedWatch) bool { return !w.feed.CaughtUp(by) || !w.feed.Health().Since.Equal(w.since) })
}

func trustedWatches(plans []plan) sets.Set[trustedWatch] {
	trusted := sets.New[trustedWatch]()
	for _, current := range plans {
		trusted.Insert(current.trustedWatches()...)
	}
	return trusted
}

func liveTargetWatches(plans []plan) int {
	live := sets.New[*feed.Feed]()
	for _, current := range plans {
		for _, each := range current.sources {
			if each.health.Live {
				live.Insert(each.feed)
			}
		}
	}
	return live.Len()
}
