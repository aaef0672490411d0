package main

import (
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// measureTenants is measureOpenOperations with a record for tenants beside each operation.
func measureTenants(b *bench) {
	const records = v1alpha1.NamespacedInFlightOperationResource
	b.ApplyOperator(b.t, controlplane.OperatorNamespace, "tenants")
	b.createFleet(b.size, "Migrating")
	b.Apply(b.t, file("ruleset.yaml"))
	measureUntilAllAreStored := func(phase string) {
		writesBefore := b.writesTo(records)
		manager, _ := b.startManager(controlplane.ManagerOptions{Env: []string{"TENANT_RECORDS=true"}})
		began := time.Now().Add(-manager.took)
		b.await("the tenants' records", 500*time.Millisecond, func() bool { return b.count(records) == b.size })
		b.add(measure{name: "Time " + phase, unit: " s"}, time.Since(began).Seconds())
		b.add(measure{name: "CPU " + phase, unit: " s"}, usageOf(b.t, manager.Process).cpu)
		b.awaitHeartbeat()
		b.add(measure{name: "Writes of records " + phase}, b.writesTo(records)-writesBefore)
		b.add(measure{name: "Peak RSS " + phase, unit: " MiB", atMost: new(float64(shippedLimitMiB))}, usageOf(b.t, manager.Process).peakMiB)
		manager.Stop(b.t)
	}
	measureUntilAllAreStored("to record them")
	for range b.runs {
		// A manager puts this one back only once it has listed all the records and all the operations.
		b.Kubectl(b.t, "delete", records, "--namespace=default", "--selector="+v1alpha1.LabelSubjectName+"="+vmName(0))
		if stored := b.count(records); stored != b.size-1 {
			b.t.Fatalf("%d of %d records are left after deleting one", stored, b.size)
		}
		measureUntilAllAreStored("to take them over")
	}
}
