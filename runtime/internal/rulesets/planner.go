package rulesets

import (
	"reflect"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/runtime/internal/feed"
	"github.com/inflightops/inflightops/runtime/internal/subjects"
	"github.com/inflightops/inflightops/runtime/internal/targets"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// plannedLedger is what the planner tells the ledger.
type plannedLedger interface {
	podLedger
	SetScopes(scopes []lifecycle.Scope)
}

// planner decides which watches run. It makes no requests of its own.
type planner struct {
	store    *store
	ruleSets interface{ Health() feed.Health }
	resolve  func([]schema.GroupVersionResource) []targets.Resolution
	ledger   plannedLedger
	newWatch func(subjects.Target, []*program.Program) *subjects.Watch
	// wake asks for another plan.
	wake func()

	mutex    sync.Mutex
	programs *programs
	// watches is nil once the planner has stopped.
	watches map[subjects.Target]*targetWatch
	pods    podWatch
	// forbidden holds the resources that may not be watched across all namespaces.
	forbidden sets.Set[schema.GroupVersionResource]
	// scopes is what the ledger was last told, and nil before that.
	scopes        []lifecycle.Scope
	requiredRound int64
}

// require makes every later plan count a watch as behind unless it is proven for the round.
func (p *planner) require(round int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.requiredRound = max(p.requiredRound, round)
}

func (p *planner) cachedExpressions() int {
	return p.programs.cache.Len()
}

// trustedFeeds returns the running watches that a status may rely on.
func (p *planner) trustedFeeds() []*feed.Feed {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	feeds := []*feed.Feed{p.pods.feed}
	for _, watch := range p.watches {
		feeds = append(feeds, watch.Feed)
	}
	return slices.DeleteFunc(feeds, func(watch *feed.Feed) bool { return watch == nil || !stateOf(watch, p.requiredRound).trusted() })
}

// plan brings the watches and the ledger's scopes in line with what is known now. Watches that it
// starts run until they are not wanted or it is stopped. It returns false until the rulesets have been listed.
func (p *planner) plan() ([]plan, bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	objects, listed := p.store.all()
	if !listed || p.watches == nil {
		return nil, false
	}
	plans := p.programs.plans(objects)
	p.resolveTargets(plans)
	wanted := p.assignSources(plans)

	// Order matters: stop old watches, mark their rulesets unknown, then start new ones.
	for target, watch := range p.watches {
		if !watch.serve(wanted[target], p.wake) {
			watch.Stop()
			delete(p.watches, target)
		}
	}
	for target, programs := range wanted {
		if p.watches[target] == nil {
			p.watches[target] = &targetWatch{Watch: p.newWatch(target, programs)}
		}
		watch := p.watches[target]
		watch.state = stateOf(watch.Feed, p.requiredRound)
	}
	pods := p.pods.keep(slices.ContainsFunc(plans, plan.needsPods), p.requiredRound)
	for i := range plans {
		current := &plans[i]
		for j, assigned := range current.sources {
			current.sources[j] = p.watches[assigned.target].sourceFor(current.program, assigned.target)
		}
		if current.requiredRound = p.requiredRound; current.needsPods() {
			current.pods = pods
		}
	}
	p.tellLedger(plans)
	for _, watch := range p.watches {
		if !p.pods.starting() || !slices.ContainsFunc(watch.Programs(), (*program.Program).NeedsPods) {
			watch.Start()
		}
	}
	return plans, true
}

func (p *planner) stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, watch := range p.watches {
		watch.Stop()
	}
	p.watches = nil
	p.pods.halt()
}

func (p *planner) resolveTargets(plans []plan) {
	wanted := make([]schema.GroupVersionResource, len(plans))
	for i := range plans {
		wanted[i] = plans[i].object.Spec.Target.GroupVersionResource()
	}
	for i, resolution := range p.resolve(wanted) {
		plans[i].target = resolution
	}
}

// assignSources gives each plan its targets, and returns the programs for each. A ruleset that names namespaces shares a
// cluster-wide watch if there is one. If that watch is forbidden, it gets its own, which Roles in those namespaces may
// allow.
func (p *planner) assignSources(plans []plan) map[subjects.Target][]*program.Program {
	shared := make(sets.Set[schema.GroupVersionResource], len(plans))
	for _, current := range plans {
		if slices.Contains(current.namespaces(), "") {
			shared.Insert(current.object.Spec.Target.GroupVersionResource())
		}
	}
	p.noteForbidden(shared)

	wanted := make(map[subjects.Target][]*program.Program, len(p.watches))
	for i := range plans {
		current := &plans[i]
		if current.target.State != targets.Served {
			continue
		}
		resource, namespaces := current.object.Spec.Target.GroupVersionResource(), current.namespaces()
		if shared.Has(resource) && !p.forbidden.Has(resource) {
			namespaces = []string{""}
		}
		for _, namespace := range namespaces {
			target := subjects.Target{Resource: resource, Kind: current.target.Kind, Namespaced: current.target.Namespaced, Namespace: namespace}
			wanted[target] = append(wanted[target], current.program)
			current.sources = append(current.sources, source{target: target})
		}
	}
	return wanted
}

// noteForbidden remembers a refusal until a watch succeeds, since a watch that is replaced forgets it.
func (p *planner) noteForbidden(shared sets.Set[schema.GroupVersionResource]) {
	p.forbidden = shared.Intersection(p.forbidden)
	for target, watch := range p.watches {
		if health := watch.Health(); target.Namespace == "" && health.Live {
			p.forbidden.Delete(target.Resource)
		} else if target.Namespace == "" && apierrors.IsForbidden(health.Err) {
			p.forbidden.Insert(target.Resource)
		}
	}
}

func (p *planner) tellLedger(plans []plan) {
	scopes := make([]lifecycle.Scope, 0, len(plans))
	// While rulesets cannot be watched they may have changed, so results from the old ones must not complete any operation.
	current := p.ruleSets.Health().Live
	for _, each := range plans {
		scopes = append(scopes, each.scopes(current)...)
	}
	if !reflect.DeepEqual(scopes, p.scopes) {
		p.scopes = scopes
		p.ledger.SetScopes(scopes)
	}
}
