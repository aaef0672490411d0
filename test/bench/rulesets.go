package main

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

// measureRuleSets applies many rulesets for one target with kubectl, and counts how often the target is listed.
func measureRuleSets(b *bench) {
	b.createFleet(1000, "Running")
	b.Apply(b.t, file("ruleset.yaml"))
	var manifests strings.Builder
	for i := range b.size {
		fmt.Fprintf(&manifests, "---\n{apiVersion: %s, kind: OperationRuleSet, metadata: {name: team-%d, labels: {burst: \"true\"}}, spec: {"+
			"target: {group: kubevirt.io, version: v1, resource: virtualmachines}, rules: [{operation: Busy, expression: \"object.status.printableStatus == 'Busy%[2]d'\"}]}}\n",
			v1alpha1.GroupVersion, i)
	}
	burst := filepath.Join(controlplane.TempDir(b.t), "rulesets.yaml")
	controlplane.Must(b.t, os.WriteFile(burst, []byte(manifests.String()), 0o600), "writing rulesets")

	var lists atomic.Int64
	countLists := func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if query := r.URL.Query(); path.Base(r.URL.Path) == "virtualmachines" && query.Has("limit") && !query.Has("continue") {
				lists.Add(1)
			}
			apiServer.ServeHTTP(w, r)
		})
	}
	for range b.runs {
		manager, _ := b.startManager(controlplane.ManagerOptions{Proxy: countLists})
		if lists.Swap(0) == 0 {
			b.t.Fatalf("the manager synced, but no list was counted")
		}
		began := time.Now()
		b.Kubectl(b.t, "apply", "--server-side", "-f", burst)
		b.awaitReady()
		b.add(measure{name: "Lists of the target", atMost: new(5.0)}, float64(lists.Load()))
		b.add(measure{name: "Time until all are Ready", unit: " s", grows: true}, time.Since(began).Seconds())
		manager.Stop(b.t)
		b.deleteAll(v1alpha1.OperationRuleSetResource, "burst")
	}
}

// measureIdlePacks installs every shipped pack and every one of their targets, and changes nothing.
func measureIdlePacks(b *bench) {
	b.Apply(b.t, controlplane.Path("testdata", "schemas"))
	b.Apply(b.t, controlplane.Path("kustomize", "overlays", "all"))
	b.idle = time.Duration(b.size) * time.Minute
	serverLoad := func(during func()) float64 {
		before := b.serverCPU()
		during()
		return (b.serverCPU() - before) / b.idle.Minutes()
	}
	for range b.runs {
		manager, _ := b.startManager(controlplane.ManagerOptions{})
		for _, ruleSet := range b.ruleSets() {
			if !ruleSet.Status.WatchActive {
				b.t.Fatalf("the target of %s is not being watched", ruleSet.Name)
			}
		}
		b.awaitHeartbeat()
		var ours float64
		with := serverLoad(func() { ours = b.cpuOf(manager, func() { b.pass(b.idle) }) / b.idle.Minutes() })
		b.awaitHeartbeat()
		b.awaitReady()
		b.add(measure{name: "CPU per minute", unit: " s", atMost: new(0.5)}, ours)
		b.add(measure{name: "Peak RSS", unit: " MiB"}, usageOf(b.t, manager.Process).peakMiB)
		manager.Stop(b.t)
		b.add(measure{name: "The API server's CPU per minute, beside that with no manager", unit: " s"}, with, serverLoad(func() { b.pass(b.idle) }))
	}
}
