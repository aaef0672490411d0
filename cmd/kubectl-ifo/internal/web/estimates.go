package web

import (
	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/history"
)

// estimate says how long an operation of one type usually takes.
type estimate struct {
	Median int64 `json:"median"`
	Count  int   `json:"count"`
}

// estimates has one, by typeKey, for each type with enough history.
func estimates(operations []*v1alpha1.InFlightOperation) map[string]estimate {
	completed := map[history.Type][]*v1alpha1.InFlightOperation{}
	for _, op := range operations {
		if !op.Active() {
			t := history.TypeOf(op)
			completed[t] = append(completed[t], op)
		}
	}
	all := map[string]estimate{}
	for t, ofType := range completed {
		if usual, found := history.EstimateFor(t, ofType); found {
			all[typeKey(t)] = estimate{usual.Median.Duration().Milliseconds(), usual.Count}
		}
	}
	return all
}

func typeKey(t history.Type) string {
	return t.Group + "/" + t.Kind + "/" + t.Operation
}
