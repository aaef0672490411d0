package program

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/inflightops/inflightops/internal/celenv"
)

var (
	errSetAsideHere       = fmt.Errorf("set aside: %w again and again in this namespace", celenv.ErrCostLimit)
	errSetAsideEverywhere = fmt.Errorf("set aside: %w again and again", celenv.ErrCostLimit)
)

// An evaluation that overruns the cost limit takes as long as thousands of ordinary ones. Each overrun adds overrunPenalty
// to the debt of the subject's namespace, and every other evaluation there subtracts one. So an occasional costly subject
// is tolerated, but in a namespace that would stall the watch the expression is set aside: no longer evaluated there. An
// expression that overruns in a hundred namespaces is itself at fault, and is set aside in all of them.
const (
	overrunPenalty = 100
	namespaceLimit = 5 * overrunPenalty
	spreadLimit    = 100 * overrunPenalty
)

// debts decides where an expression is set aside. It is safe for concurrent use.
type debts struct {
	// incurred avoids taking the lock for an expression that has never overrun.
	incurred atomic.Bool
	// somewhere is the program's, and is set once any of its expressions is set aside.
	somewhere *atomic.Bool

	mutex sync.Mutex
	// byNamespace has cluster-scoped subjects under the empty name.
	byNamespace map[string]int
	// spread is a debt to which only a namespace's first overrun adds.
	spread int
}

// check returns an error if the expression is not to be evaluated in a namespace.
func (d *debts) check(namespace string) error {
	if !d.incurred.Load() {
		return nil
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	switch inDebt := d.byNamespace[namespace] >= namespaceLimit; {
	case d.spread >= spreadLimit, inDebt && namespace == "":
		return errSetAsideEverywhere
	case inDebt:
		return errSetAsideHere
	default:
		return nil
	}
}

// note takes how an evaluation ended. A call that was refused outright took no time, so it is no overrun.
func (d *debts) note(namespace string, err error) {
	overran := errors.Is(err, celenv.ErrCostLimit) && !errors.Is(err, celenv.ErrRefused)
	if !overran && !d.incurred.Load() {
		return
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	debt, seen := d.byNamespace[namespace]
	if !overran {
		if debt > 0 {
			d.byNamespace[namespace]--
		}
		d.spread = max(d.spread-1, 0)
		return
	}
	if !d.incurred.Swap(true) {
		d.byNamespace = map[string]int{}
	}
	if !seen {
		d.spread += overrunPenalty
	}
	d.byNamespace[namespace] += overrunPenalty
	if d.byNamespace[namespace] >= namespaceLimit || d.spread >= spreadLimit {
		d.somewhere.Store(true)
	}
}
