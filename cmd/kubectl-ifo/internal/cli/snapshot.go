package cli

import (
	"context"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cluster"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/view"
	"github.com/inflightops/inflightops/internal/view/screen"
)

// snapshot is what a view shows, read all at once. Unlike the gate it does not wait for a proof.
type snapshot struct {
	*output
	gate.Evidence
	client *cluster.Client
	filter gate.Filter

	version   string // of Operations
	heartbeat *coordinationv1.Lease
	doubts    []gate.Doubt
	// tenantVersions is nil unless Operations are the records in namespaces, and then has the version of each namespace's list.
	tenantVersions map[string]string
}

func (o *options) snapshot(cmd *cobra.Command, allPhases bool) (*snapshot, error) {
	client, err := o.connect()
	if err != nil {
		return nil, err
	}
	s := &snapshot{output: o.outputOf(cmd), client: client, filter: o.filter}
	s.now, s.AllPhases = client.Now, allPhases
	return s, s.read(cmd.Context())
}

func (s *snapshot) read(ctx context.Context) error {
	if s.tenantVersions != nil {
		return s.readTenantRecords(ctx)
	}
	var (
		operations cluster.List[*v1alpha1.InFlightOperation]
		err        error
		listed     sync.WaitGroup
	)
	listed.Go(func() { operations, err = s.client.Operations(ctx, s.AllPhases) })
	s.assess(ctx, func() {
		listed.Wait()
		s.Operations, s.version = operations.Items, operations.Version
	})
	if refusal := forbidden(err); refusal != nil {
		return s.fallBack(ctx, refusal)
	}
	return err
}

// assess reads everything except the operations, and finds the doubts. It calls `meanwhile` while waiting for the server.
func (s *snapshot) assess(ctx context.Context, meanwhile func()) {
	var (
		heartbeat, kinds, ruleSets []gate.Doubt
		names                      gate.Evidence
		reads                      sync.WaitGroup
	)
	reads.Go(func() { s.client.LookUp(ctx, s.filter, &names) })
	reads.Go(func() {
		if catalog, err := s.client.Kinds(ctx); err != nil {
			kinds = []gate.Doubt{cluster.DoubtOf(err)}
		} else {
			s.Kinds = catalog
		}
	})
	reads.Go(func() {
		if list, err := s.client.RuleSets(ctx); err != nil {
			ruleSets = []gate.Doubt{cluster.DoubtOf(err)}
		} else {
			s.RuleSets, s.UnknownFields = list.Items, list.UnknownFields
		}
		heartbeat = s.readHeartbeat(ctx)
	})
	meanwhile()
	reads.Wait()
	s.Nodes, s.Namespaces, s.Gaps = names.Nodes, names.Namespaces, names.Gaps
	if ruleSets == nil {
		ruleSets = gate.Warnings(s.filter, s.Evidence)
	}
	s.doubts = slices.Concat(heartbeat, kinds, ruleSets)
}

// readHeartbeat reads the Lease of the operator that the rulesets name, and returns the doubts about it.
func (s *snapshot) readHeartbeat(ctx context.Context) []gate.Doubt {
	s.heartbeat = &coordinationv1.Lease{}
	trust, mismatch := s.client.Trust(s.RuleSets)
	if mismatch != nil {
		return []gate.Doubt{*mismatch}
	}
	leases, err := s.client.Heartbeats(ctx, trust.Namespace)
	if err != nil {
		return []gate.Doubt{cluster.DoubtOf(err)}
	}
	s.heartbeat = cluster.Freshest(leases.Items)
	if silent, found := cluster.AboutLease(s.heartbeat, s.now()); found {
		return []gate.Doubt{silent}
	}
	return nil
}

func (s *snapshot) matcher() *gate.Matcher {
	return s.filter.Matcher(s.Kinds, s.RuleSets)
}

func (s *snapshot) selected() []*v1alpha1.InFlightOperation {
	return s.matcher().Select(s.Operations)
}

// show prints a view, and then the warnings, where a long view cannot scroll them away.
func (s *snapshot) show(document any, empty bool, draw func(view.View) []screen.Text) error {
	err := s.print(document, draw)
	if empty && !s.forMachines() {
		if len(s.doubts) > 0 {
			s.note(screen.Plain.Text("No operations are on record, but the records may be incomplete."))
		} else {
			s.note(screen.Plain.Text("No operations found."))
		}
	}
	s.note(view.Warnings(s.doubts)...)
	return err
}
