package main

import "iter"

// inTurns runs one body at a time. Each call of pass, and each body's end, gives the next body its turn.
// A machine's speed drifts, so sizes that were measured one after the other would differ by more than their size.
func inTurns(bodies []func(pass func())) {
	var queue []func() (struct{}, bool)
	for _, body := range bodies {
		// Every body runs to its end, unless one ends the program, so none has to be stopped.
		resume, _ := iter.Pull(func(yield func(struct{}) bool) { body(func() { yield(struct{}{}) }) })
		queue = append(queue, resume)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if _, unfinished := queue[0](); unfinished {
			queue = append(queue, queue[0])
		}
	}
}
