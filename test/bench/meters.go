package main

import (
	"bytes"
	"slices"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/prometheus/procfs"

	"github.com/inflightops/inflightops/test/controlplane"
)

// usage is what a process has used since it started.
type usage struct {
	// cpu is in seconds.
	cpu, peakMiB float64
}

func usageOf(t controlplane.T, process *controlplane.Process) usage {
	proc, err := procfs.NewProc(process.PID())
	controlplane.Must(t, err, "reading /proc")
	status, err := proc.NewStatus()
	controlplane.Must(t, err, "reading /proc")
	if status.VmHWM == 0 {
		t.Fatalf("/proc/%d/status has no VmHWM", process.PID())
	}
	return usage{cpu: cpuSeconds(t, proc), peakMiB: float64(status.VmHWM) / (1 << 20)}
}

// cpuSeconds adds up the threads' own clocks. The process's total counts in steps of 10 ms, too coarse for the small sizes.
// Go ends a thread only when a goroutine that is locked to it ends.
func cpuSeconds(t controlplane.T, proc procfs.Proc) float64 {
	threads, err := procfs.AllThreads(proc.PID)
	controlplane.Must(t, err, "reading /proc")
	var nanoseconds uint64
	for _, thread := range threads {
		times, err := thread.Schedstat()
		controlplane.Must(t, err, "reading /proc")
		nanoseconds += times.RunningNanoseconds
	}
	return float64(nanoseconds) / 1e9
}

// settleServer has the API server collect its garbage, so that a timed step does not pay for the step before it.
// It returns the CPU seconds that the server has used so far.
func (b *bench) settleServer() float64 {
	_, err := b.api.Get().AbsPath("/debug/pprof/heap").Param("gc", "1").DoRaw(b.t.Context())
	controlplane.Must(b.t, err, "making the API server collect its garbage")
	return b.serverCPU()
}

func (b *bench) serverCPU() float64 { return b.serverMetric("process_cpu_seconds_total", nil) }

// writesTo is the API server's own count of requests to change a resource, refused ones included.
func (b *bench) writesTo(resource string) float64 {
	return b.serverMetric("apiserver_request_total", func(labels map[string]string) bool {
		return labels["resource"] == resource && !slices.Contains([]string{"GET", "LIST", "WATCH"}, labels["verb"])
	})
}

// serverMetric adds up the series of one of the API server's counters. A nil filter selects them all.
func (b *bench) serverMetric(name string, selects func(labels map[string]string) bool) (sum float64) {
	text, err := b.api.Get().AbsPath("/metrics").DoRaw(b.t.Context())
	controlplane.Must(b.t, err, "reading the API server's metrics")
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	controlplane.Must(b.t, err, "parsing the API server's metrics")
	if families[name] == nil {
		b.t.Fatalf("the API server has no metric %s", name)
	}
	for _, metric := range families[name].GetMetric() {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if selects == nil || selects(labels) {
			sum += metric.GetCounter().GetValue()
		}
	}
	return sum
}
