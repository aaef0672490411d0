// Package controlplane runs a real Kubernetes control plane on loopback, and this
// project's binaries against it, for tests, the demo and the benchmark.
//
// Functions take a T, fail it when they cannot do their job, and register their own
// clean-up with it. No process started here outlives its parent, however that ends.
//
//	c := controlplane.Borrow(t)
//	c.Apply(t, controlplane.Path("kustomize/operator"))
//	manager := c.StartManager(t, controlplane.ManagerOptions{Env: []string{"DEBOUNCE_THRESHOLD=1s"}})
//	fmt.Print(c.Kubectl(t, "get", "ifos"))
package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
)

// T is the part of testing.TB that this package needs. Main supplies one to plain programs.
type T interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Failed() bool
}

// Main runs body as a test would be run, cleans up, and returns the exit code: 1 after
// Fatalf, else 0. SIGINT and SIGTERM cancel the context, after which body must return.
func Main(body func(T)) int {
	ctx, cancel := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	p := &program{ctx: ctx}
	contain(func() { body(p) })
	cancel()
	p.cleanUp()
	if p.Failed() {
		return 1
	}
	return 0
}

// contain runs f in a goroutine of its own, which is all that Fatalf ends.
func contain(f func()) {
	var wg sync.WaitGroup
	wg.Go(f)
	wg.Wait()
}

type program struct {
	ctx    context.Context
	failed atomic.Bool

	mu       sync.Mutex
	cleanups []func()
}

func (p *program) Helper()                  {}
func (p *program) Context() context.Context { return p.ctx }
func (p *program) Failed() bool             { return p.failed.Load() }

func (p *program) Logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

func (p *program) Fatalf(format string, args ...any) {
	p.Logf(format, args...)
	p.failed.Store(true)
	runtime.Goexit()
}

func (p *program) Cleanup(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cleanups = append(p.cleanups, f)
}

func (p *program) cleanUp() {
	for cleanup := p.popCleanup(); cleanup != nil; cleanup = p.popCleanup() {
		contain(cleanup)
	}
}

func (p *program) popCleanup() func() {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.cleanups) - 1
	if last < 0 {
		return nil
	}
	cleanup := p.cleanups[last]
	p.cleanups = p.cleanups[:last]
	return cleanup
}

// Must fails t if err is not nil, saying what was being done.
func Must(t T, err error, doing string) {
	t.Helper()
	if err != nil {
		t.Fatalf("%s: %v", doing, err)
	}
}

// Missing skips a test because the thing that `what` names is missing. In CI, and in a plain program, it fails instead.
func Missing(t T, what string) {
	t.Helper()
	if test, ok := t.(interface{ Skip(...any) }); ok && os.Getenv("CI") == "" {
		test.Skip("this needs " + what)
	}
	t.Fatalf("this needs %s", what)
}

// Long reports whether a test should run its full version, as it does under `make test-long`. That target finds
// its tests by this call.
func Long() bool { return os.Getenv("IFO_LONG") == "1" }
