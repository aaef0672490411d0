// Package parallel spreads independent work over the processors.
package parallel

import (
	"context"
	"runtime"

	"k8s.io/client-go/util/workqueue"
)

// Map calls do for every item, several at a time, and returns the results in the items' order.
func Map[In, Out any](items []In, do func(In) Out) []Out {
	results := make([]Out, len(items))
	workqueue.ParallelizeUntil(context.Background(), runtime.GOMAXPROCS(0), len(items), func(i int) { results[i] = do(items[i]) })
	return results
}
