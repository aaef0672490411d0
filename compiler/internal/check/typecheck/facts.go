package typecheck

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
)

// fact is something that a test establishes about a path.
// Reading a path establishes nothing, or two unguarded reads would count as guards for each other.
type fact struct {
	path  string
	claim claim
	// text is what the path equals.
	text string
}

type claim int

const (
	isPresent claim = iota
	hasItems
	equals
)

type facts []fact

// contradictory reports whether the facts have one path equal two strings.
func (f facts) contradictory() bool {
	return slices.ContainsFunc(f, func(a fact) bool {
		return a.claim == equals && slices.ContainsFunc(f, func(b fact) bool { return b.claim == equals && b.path == a.path && b.text != a.text })
	})
}

// risk is a place in an expression that goes wrong unless a fact holds.
type risk struct {
	needs fact
	at    place
	// name is the field that is read, if one is.
	name string
}

// assuming returns the value as it is where the facts hold.
func (v value) assuming(known facts) value {
	if len(known) == 0 {
		return v
	}
	v.risks = slices.DeleteFunc(slices.Clone(v.risks), func(r risk) bool { return slices.Contains(known, r.needs) })
	// This is how the items that pass a filter keep what the filter tested.
	if v.item != nil && v.item.path != "" {
		item := *v.item
		for _, f := range known {
			if below, ok := strings.CutPrefix(f.path, item.path); ok && f.claim == isPresent {
				item.present = merged(item.present, []string{below})
			}
		}
		v.item = &item
	}
	return v
}

func not(v value) value {
	result := boolean()
	result.whenTrue, result.whenFalse = v.whenFalse, v.whenTrue
	if truth, ok := v.constant.(types.Bool); ok {
		result.constant = !truth
	}
	return result.after(v)
}

// and lets either side guard the other, since CEL's && is false if either side is, whatever the other does.
func and(a, b value) value {
	result := boolean()
	result.whenTrue, result.whenFalse = merged(a.whenTrue, b.whenTrue), common(a.whenFalse, b.whenFalse)
	switch {
	case a.constant == types.False || b.constant == types.False || result.whenTrue.contradictory():
		result.constant = types.False
	case a.constant == types.True:
		result.constant, result.whenFalse = b.constant, b.whenFalse
	case b.constant == types.True:
		result.whenFalse = a.whenFalse
	}
	return result.after(a.assuming(b.whenTrue), b.assuming(a.whenTrue))
}

func or(a, b value) value { return not(and(not(a), not(b))) }

func choose(test, then, otherwise value) value {
	then, otherwise = then.assuming(test.whenTrue), otherwise.assuming(test.whenFalse)
	switch test.constant {
	case types.True:
		return then.after(test)
	case types.False:
		return otherwise.after(test)
	}
	result := either(then, otherwise)
	if result.kinds&kindBool != 0 {
		result.whenTrue = or(and(test, then), and(not(test), otherwise)).whenTrue
		result.whenFalse = or(and(test, not(then)), and(not(test), not(otherwise))).whenTrue
	}
	return result.after(test)
}

// implying returns a bool for which the facts hold whenever its value differs from the one it would have without them.
func implying(known facts, without bool) value {
	result := boolean()
	if without {
		result.whenFalse = known
	} else {
		result.whenTrue = known
	}
	return result
}
