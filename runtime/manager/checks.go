package manager

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/inflightops/inflightops/runtime/internal/definitions"
	"github.com/inflightops/inflightops/runtime/internal/rulesets"
)

// checkDefinitions stops the operator if the CRDs would drop some of what it writes.
func (o *operator) checkDefinitions(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, o.source.Timeout)
	defer cancel()
	err := o.kinds.Check(ctx, o.source.Client)
	if errors.Is(err, definitions.ErrUnusable) {
		select {
		case o.fatal <- err:
		default:
		}
	}
	return err
}

// checkedRecords checks the CRDs in each round of proof, since a rollback can replace them under a running operator.
type checkedRecords struct {
	*rulesets.Supervisor
	check func(context.Context) error
}

func (r checkedRecords) EndRound(ctx context.Context, round int64) error {
	if err := r.check(ctx); err != nil {
		return err
	}
	return r.Supervisor.EndRound(ctx, round)
}

// checkLiveness fails while an evaluation is stuck, which only a restart can end.
func (o *operator) checkLiveness(*http.Request) error {
	if path := o.source.Stuck(stuckAfter); path != "" {
		return fmt.Errorf("an object of %s has been under evaluation for more than %s", path, stuckAfter)
	}
	return nil
}
