package apitest

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// Go runs a loop in the background until the test ends, or until the function that it returns is called.
func Go(t *testing.T, loop func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// Pass moves synctest's clock on, and lets every goroutine do what is due by then. It takes no real time.
func Pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}
