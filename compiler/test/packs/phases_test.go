package packs

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
)

// A suite cannot show this, because it holds fixtures to the phases that today's CRDs list.
func TestAPhaseFromALaterVeleroIsWork(t *testing.T) {
	for kind, version := range map[string]string{
		"Backup": "v1", "Restore": "v1", "PodVolumeBackup": "v1", "PodVolumeRestore": "v1",
		"DataUpload": "v2alpha1", "DataDownload": "v2alpha1",
	} {
		t.Run(kind, func(t *testing.T) {
			g := NewWithT(t)
			file := filepath.Join(t.TempDir(), "object.yaml")
			object := fmt.Appendf(nil,
				"apiVersion: velero.io/%s\nkind: %s\nmetadata: {name: nightly}\nstatus: {phase: Verifying}\n", version, kind)
			g.Expect(os.WriteFile(file, object, 0o600)).To(Succeed())

			var found v1alpha1.InFlightOperationList
			ifoctl(t, &found, "scan", "--rules", ruleset.AllBuiltin, "-f", file)
			g.Expect(found.Items).To(ConsistOf(HaveField("Status.Class", v1alpha1.ClassWorking)))
		})
	}
}
