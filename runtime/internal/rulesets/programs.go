package rulesets

import (
	"maps"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

// maxSetAsideDoublings caps the wait before a rule that was set aside is tried again.
const maxSetAsideDoublings = 6

// programs compiles each ruleset once per generation.
type programs struct {
	cache *program.Cache
	// retryAfter is how long a rule is first set aside for. Each retry costs a list, so the wait doubles.
	retryAfter time.Duration
	byUID      map[types.UID]compilation
}

type compilation struct {
	program    *program.Program
	generation int64
	spec       *v1alpha1.OperationRuleSetSpec
	time       time.Time
	retries    int
	// retryAt is zero unless a rule is set aside.
	retryAt time.Time
}

func newPrograms(retryAfter time.Duration) *programs {
	return &programs{cache: program.NewCache(), retryAfter: retryAfter, byUID: map[types.UID]compilation{}}
}

// plans returns a plan for each ruleset, with only its program filled in.
func (p *programs) plans(objects []ruleSet) []plan {
	plans := make([]plan, len(objects))
	inUse := make([]*program.Program, len(objects))
	changed := len(objects) != len(p.byUID)
	for i, each := range objects {
		object := each.object
		current := p.compile(object)
		changed = changed || current.program != p.byUID[object.UID].program
		p.byUID[object.UID], inUse[i] = current, current.program
		plans[i] = plan{ruleSet: each, program: current.program, compiled: current.time}
	}
	if changed {
		current := sets.New(inUse...)
		maps.DeleteFunc(p.byUID, func(_ types.UID, known compilation) bool { return !current.Has(known.program) })
		p.cache.Retain(inUse...)
	}
	return plans
}

func (p *programs) compile(object *v1alpha1.OperationRuleSet) compilation {
	known, found := p.byUID[object.UID]
	retries := 0
	// A store that was restored can reach the same generation again with another spec.
	if found && known.generation == object.Generation && (known.spec == &object.Spec || reflect.DeepEqual(known.spec, &object.Spec)) {
		known.spec = &object.Spec
		if known.retryAt.IsZero() && known.program.SetAside() {
			known.retryAt = time.Now().Add(p.retryAfter << min(known.retries, maxSetAsideDoublings))
		}
		if known.retryAt.IsZero() || time.Now().Before(known.retryAt) {
			return known
		}
		retries = known.retries + 1
	}
	return compilation{program: p.cache.Compile(object), generation: object.Generation, spec: &object.Spec, time: time.Now(), retries: retries}
}
