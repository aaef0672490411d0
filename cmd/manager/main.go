// Command manager is the InFlightOps operator.
package main

import (
	"os"
	"runtime/debug"

	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/inflightops/inflightops/runtime/manager"
)

// gcPercent is half of Go's default. Most of the heap is open operations and pods, which live long, and little is garbage.
const gcPercent = 50

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(manager.Main(signals.SetupSignalHandler(), os.Args[1:], os.Stdout, os.Stderr))
}
