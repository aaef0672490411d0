package operator

import (
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

func TestARestoredStoreIsReadAgain(t *testing.T) {
	t.Parallel()
	r := rigOn(t, controlplane.Start(t))
	manager := r.start()
	r.ruleSet("rules", widgets+busyRule)
	idle := map[string]any{"phase": "Idle"}

	// A manager that is paused never finds the server unreachable, and enough writes afterwards hide that the version went back.
	for _, restore := range []struct {
		paused      bool
		writesAfter int
	}{{paused: true, writesAfter: 500}, {paused: false}} {
		r.expectAnswer(exitClear)
		snapshot := r.Snapshot(t)
		r.flood(400, idle)
		r.widgetOnRecord("lost")

		outage := time.After(0)
		if restore.paused {
			manager.Signal(t, syscall.SIGSTOP)
			outage = time.After(6 * time.Second) // Far less than a real restore takes.
		}
		r.Restore(t, snapshot)
		busy := r.widget("w", "phase: Busy")
		r.flood(restore.writesAfter, idle)
		r.Kubectl(t, "get", "ifos,ors")
		<-outage
		manager.Signal(t, syscall.SIGCONT)

		r.expectNeverClear()
		r.soon(r.records).Should(And(ContainElement("w/Busy"), Not(ContainElement("lost/Busy"))))
		r.delete(busy)
	}
	r.expectAnswer(exitClear)
}

// outliveRestore leaves etcd with a busy widget, which the API server's cache holds as idle. It calls before just ahead of the restore.
func (r *rig) outliveRestore(before func()) {
	r.t.Helper()
	r.ruleSet("rules", widgets+busyRule)
	r.widget("w", "phase: Busy")
	snapshot := r.Snapshot(r.t)
	r.flood(900, map[string]any{"phase": "Idle"})
	r.widget("w", "phase: Idle")
	r.Kubectl(r.t, "get", "widgets")
	before()

	r.RestoreEtcdAlone(r.t, snapshot)
	// A read of one object goes to etcd.
	stored := func() string {
		return r.Run(r.t, "kubectl", "get", "widget", "w", "-o", "jsonpath={.status.phase}").Stdout
	}
	r.Eventually(stored, later, poll).Should(Equal("Busy"))
}

func TestACacheThatOutlivedARestoreIsNotBelieved(t *testing.T) {
	needsListsFromCache(t)
	t.Parallel()
	for name, startedBefore := range map[string]bool{"running manager": true, "new manager": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rigOn(t, controlplane.Start(t))
			var manager *controlplane.Manager
			r.outliveRestore(func() {
				if startedBefore {
					manager = r.start()
					r.expectAnswer(exitClear)
				}
			})
			if !startedBefore {
				manager = r.SpawnManager(t, options())
			}
			r.Expect(r.check()).To(HaveField("Code", exitCannotTell))
			manager.AwaitOutput(t, "restart every API server")

			r.StopAPIServer(t)
			r.StartAPIServer(t)
			r.expectNeverClear()
		})
	}
}

func TestAManagerThatMovesToACacheThatOutlivedARestoreDoesNotBelieveIt(t *testing.T) {
	needsListsFromCache(t)
	t.Parallel()
	r := rigOn(t, controlplane.Start(t))
	r.outliveRestore(func() {})
	stale, fresh := r.Cluster, r.AddAPIServer(t)
	r.Cluster = fresh
	balanced, move := fresh.Balanced(t)
	manager := balanced.StartManager(t, options("PROOF_INTERVAL=5s"))
	r.expectAnswer(exitBusy)

	// A watch that ends within a second of its start is followed by a list, which is checked in any case.
	r.Consistently(r.records, 2*time.Second, poll).Should(ConsistOf("w/Busy"))
	move(stale)
	manager.AwaitOutput(t, "restart every API server")
	r.Expect(r.check()).To(HaveField("Code", BeElementOf(exitBusy, exitCannotTell)))

	move(fresh)
	r.expectNeverClear()
}
