package main

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/inflightops/inflightops/test/controlplane"
)

const vmsInAPI = "/apis/kubevirt.io/v1/namespaces/" + metav1.NamespaceDefault + "/virtualmachines"

//go:embed vm.yaml
var vmManifest string

func vmName(i int) string { return fmt.Sprintf("vm-%06d", i) }

// createFleet makes VirtualMachines that have the given printableStatus.
func (b *bench) createFleet(count int, status string) {
	b.Apply(b.t, file("manifests.yaml"))
	template := controlplane.Decode(b.t, vmManifest)[0]
	controlplane.Must(b.t, unstructured.SetNestedField(template.Object, status, "status", "printableStatus"), "reading vm.yaml")
	b.each(count, func(ctx context.Context, i int) error {
		vm := template.DeepCopy()
		vm.SetName(vmName(i))
		body, err := vm.MarshalJSON()
		if err != nil {
			return err
		}
		return b.api.Post().AbsPath(vmsInAPI).Body(body).Do(ctx).Error()
	})
}

// setStatus sets the printableStatus of the first count VMs.
func (b *bench) setStatus(count int, status string) {
	b.each(count, func(ctx context.Context, i int) error {
		return b.replace(ctx, vmsInAPI+"/"+vmName(i), printableStatus, status)
	})
}

const printableStatus = "/status/printableStatus"

// probe sends updates that change no verdict, to count objects in turn. Each has a time of its own, so none is a no-op.
func (b *bench) probe(count int, pathOf func(i int) string) {
	first := b.probes
	b.probes += b.updates
	b.each(b.updates, func(ctx context.Context, i int) error {
		probed := time.Date(2026, time.February, 1, 0, 0, first+i, 0, time.UTC)
		return b.replace(ctx, pathOf(i%count), "/status/conditions/0/lastProbeTime", probed.Format(time.RFC3339))
	})
}

func (b *bench) replace(ctx context.Context, object, field, value string) error {
	patch := fmt.Appendf(nil, `[{"op":"add","path":%q,"value":%q}]`, field, value)
	return b.api.Patch(types.JSONPatchType).AbsPath(object).Body(patch).Do(ctx).Error()
}
