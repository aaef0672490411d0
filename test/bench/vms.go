package main

import (
	"context"
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// measureVMs has a fleet that is mostly idle: a sync, updates that change nothing, and a burst of operations.
func measureVMs(b *bench) {
	b.createFleet(b.size, "Running")
	b.Apply(b.t, file("ruleset.yaml"))
	for range b.runs {
		baseline := b.startBaseline(file("ruleset.yaml"))
		manager, _ := b.startManager(controlplane.ManagerOptions{})
		b.add(measure{name: "Time to sync", unit: " s", timesBaseline: new(1.0), grows: true}, manager.took.Seconds(), baseline.took.Seconds())
		b.add(measure{name: "CPU to sync", unit: " s", timesBaseline: new(0.35), grows: true}, manager.synced.cpu, baseline.synced.cpu)
		b.add(measure{name: "API server's CPU to sync", unit: " s"}, manager.serverCPU, baseline.serverCPU)
		if b.syncOnly {
			baseline.Kill()
			manager.Stop(b.t)
			continue
		}

		ifos := observe(b)
		b.updateVMs(manager, baseline, ifos)
		baselinePeak := usageOf(b.t, baseline.Process).peakMiB
		baseline.Kill()
		b.operate(manager, ifos)
		b.add(measure{name: "Peak RSS", unit: " MiB", atMost: new(90.0), grows: true}, usageOf(b.t, manager.Process).peakMiB, baselinePeak)
		manager.Stop(b.t)
		ifos.stop()
	}
}

// updateVMs sends both processes the same updates. A watch keeps its order, so each has
// handled them all once it reports an operation that starts after them.
func (b *bench) updateVMs(manager, baseline started, ifos *observer) {
	b.awaitHeartbeat()
	var ours float64
	plain := b.cpuOf(baseline, func() {
		ours = b.cpuOf(manager, func() {
			b.probe(b.size, func(i int) string { return vmsInAPI + "/" + vmName(i) })
			b.setStatus(1, "Stopping")
			baseline.AwaitOutput(b.t, vmName(0)+" Stopping\n")
			ifos.await(1)
		})
	})
	b.addUpdateCost("CPU per update that changes no verdict", ours, plain)
	b.setStatus(1, "Running")
	ifos.await(0)
}

func (b *bench) addUpdateCost(name string, ours, plain float64) {
	perUpdate := 1e6 / float64(b.updates)
	b.add(measure{name: name, unit: " µs", timesBaseline: new(0.3)}, ours*perUpdate, plain*perUpdate)
}

// operate starts operations, leaves them alone, and ends them.
func (b *bench) operate(manager started, ifos *observer) {
	writesBefore := b.writesTo(v1alpha1.InFlightOperationResource)
	sent := make([]time.Time, b.operations)
	b.each(b.operations, func(ctx context.Context, i int) error {
		sent[i] = time.Now()
		return b.replace(ctx, vmsInAPI+"/"+vmName(i), printableStatus, "Migrating")
	})
	ifos.await(b.operations)
	latencies := make([]time.Duration, len(sent))
	for i, at := range sent {
		latencies[i] = ifos.openedAt(vmName(i), "Migrating").Sub(at)
	}
	slices.Sort(latencies)
	b.add(measure{name: "p99 from change to Active", unit: " s", atMost: new(1.0)}, latencies[(len(latencies)*99+99)/100-1].Seconds())

	cpu, writes := b.sitIdle(manager, v1alpha1.InFlightOperationResource)
	b.add(measure{name: "CPU per idle minute", unit: " s", atMost: new(0.3)}, cpu)
	b.add(measure{name: "IFO writes while idle", atMost: new(0.0)}, writes)

	b.setStatus(b.operations, "Running")
	ifos.await(0)
	b.awaitHeartbeat()
	perOperation := (b.writesTo(v1alpha1.InFlightOperationResource) - writesBefore) / float64(b.operations)
	if perOperation < 1 {
		b.t.Fatalf("the API server counted %g IFO writes for each operation: its metrics are being misread", perOperation)
	}
	b.add(measure{name: "IFO writes per operation", atMost: new(3.0)}, perOperation)
}

// sitIdle changes nothing for a while. It returns the manager's CPU seconds per minute, and the writes to a resource.
func (b *bench) sitIdle(manager started, resource string) (cpu, writes float64) {
	b.awaitHeartbeat()
	before := b.writesTo(resource)
	cpu = b.cpuOf(manager, func() { b.pass(b.idle) }) / b.idle.Minutes()
	writes = b.writesTo(resource) - before
	b.awaitHeartbeat() // A manager that had stopped working would be cheap too.
	return cpu, writes
}

// measureOpenOperations has every VM migrating. The first manager finds them all at once, and the next takes them over.
func measureOpenOperations(b *bench) {
	b.createFleet(b.size, "Migrating")
	b.Apply(b.t, file("ruleset.yaml"))
	limit := float64(shippedLimitMiB)
	if b.size <= 10_000 {
		limit = 110
	}
	for range b.runs {
		phases := []string{"to take them over"}
		if !b.syncOnly || b.count(v1alpha1.InFlightOperationResource) == 0 {
			b.deleteAll(v1alpha1.InFlightOperationResource, "")
			phases = slices.Insert(phases, 0, "to record them")
		}
		for _, phase := range phases {
			writesBefore := b.writesTo(v1alpha1.InFlightOperationResource)
			manager, endpoints := b.startManager(controlplane.ManagerOptions{})
			if stored := b.count(v1alpha1.InFlightOperationResource); stored != b.size {
				b.t.Fatalf("the ruleset is Ready, but %d of %d operations are stored", stored, b.size)
			}
			writes := b.writesTo(v1alpha1.InFlightOperationResource) - writesBefore
			endpoints.Metrics(b.t)
			if b.syncOnly {
				b.awaitHeartbeat()
			} else {
				cpu, _ := b.sitIdle(manager, v1alpha1.InFlightOperationResource)
				b.add(measure{name: "CPU per idle minute", unit: " s", grows: true}, cpu)
			}
			endpoints.Metrics(b.t)
			b.add(measure{name: "Time " + phase, unit: " s", grows: true}, manager.took.Seconds())
			b.add(measure{name: "CPU " + phase, unit: " s", grows: true}, manager.synced.cpu)
			b.add(measure{name: "API server's CPU " + phase, unit: " s"}, manager.serverCPU)
			b.add(measure{name: "IFO writes " + phase}, writes)
			b.add(measure{name: "Peak RSS " + phase, unit: " MiB", atMost: &limit, grows: true}, usageOf(b.t, manager.Process).peakMiB)
			manager.Stop(b.t)
		}
	}
}
