package packs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/test/controlplane"
)

// label is what a model judged one published object to show. No person has reviewed it.
type label struct {
	File string
	// Busy is nil where the object could be read either way.
	Busy *bool
	// Operations is a minimum.
	Operations []string
	Why        string
}

// whyBusyDiffers returns the objects on which the packs disagree with the model-labelled `busy`, each with the reason.
func whyBusyDiffers() map[string]string {
	return map[string]string{
		"apps/StatefulSet/starting.yaml": "its one pod exists, is up to date and is not ready, which is also how a crashed " +
			"pod or one on a rebooting node looks; the packs report Unavailable as Failing, since there is no replica left to protect",
	}
}

func TestPacksAgreeWithPublishedObjects(t *testing.T) {
	objects := controlplane.ReferenceData(t, "objects")
	g := NewWithT(t)
	text, err := os.ReadFile(filepath.Join(objects, "expected.json"))
	g.Expect(err).NotTo(HaveOccurred())
	var labels []label
	g.Expect(json.Unmarshal(text, &labels)).To(Succeed())
	g.Expect(labels).NotTo(BeEmpty())

	for _, want := range labels {
		t.Run(want.File, func(t *testing.T) {
			t.Parallel()
			// scan exits 2 if a rule is unknown.
			var found v1alpha1.InFlightOperationList
			ifoctl(t, &found, "scan", "--rules", ruleset.AllBuiltin, "-f", filepath.Join(objects, want.File))
			var operations, working []string
			for _, ifo := range found.Items {
				operations = append(operations, ifo.Spec.Operation)
				if ifo.Status.Class == v1alpha1.ClassWorking {
					working = append(working, ifo.Spec.Operation)
				}
			}

			g := NewWithT(t)
			g.Expect(operations).To(ContainElements(want.Operations), want.Why)
			if want.Busy == nil {
				return
			}
			if reason, excepted := whyBusyDiffers()[want.File]; excepted {
				g.Expect(len(working) > 0).NotTo(Equal(*want.Busy), "this exception is no longer needed: %s", reason)
			} else {
				g.Expect(len(working) > 0).To(Equal(*want.Busy), "Working: %v. The label says: %s", working, want.Why)
			}
		})
	}
}
