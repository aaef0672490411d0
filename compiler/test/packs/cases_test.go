package packs

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/test/controlplane"
)

// bugReport is a state rebuilt from a public bug report, with the model-labelled answer.
type bugReport struct {
	label
	// Stuck is work that never ends, though the object cannot show that.
	Stuck bool
	// Without are operations that must not be found.
	Without []string
	// Nodes are exactly those of all the Working operations.
	Nodes []string
}

// whyReportDiffers returns the reported states on which the packs disagree with the label, each with the reason.
func whyReportDiffers() map[string]string {
	return map[string]string{}
}

func TestPacksAgreeWithBugReports(t *testing.T) {
	cases := controlplane.ReferenceData(t, "cases")
	g := NewWithT(t)
	text, err := os.ReadFile(filepath.Join(cases, "expected.json"))
	g.Expect(err).NotTo(HaveOccurred())
	var reports []bugReport
	g.Expect(json.Unmarshal(text, &reports)).To(Succeed())
	g.Expect(reports).NotTo(BeEmpty())

	for _, want := range reports {
		t.Run(want.File, func(t *testing.T) {
			t.Parallel()
			differences := want.differences(scanWithoutItsPods(t, filepath.Join(cases, want.File)))
			g := NewWithT(t)
			if reason, excepted := whyReportDiffers()[want.File]; excepted {
				g.Expect(differences).NotTo(BeEmpty(), "this exception is no longer needed: %s", reason)
			} else {
				g.Expect(differences).To(BeEmpty(), "The label says: %s", want.Why)
			}
		})
	}
}

// scanWithoutItsPods scans a file beside an unrelated pod in each subject's namespace. That tells the scan that the
// subjects have no pods, where they would otherwise be unknown.
func scanWithoutItsPods(t *testing.T, file string) []v1alpha1.InFlightOperation {
	t.Helper()
	args := []string{"scan", "--rules", ruleset.AllBuiltin, "-f", file}
	var found v1alpha1.InFlightOperationList
	ifoctl(t, &found, args...)

	namespaces := sets.New[string]()
	for _, ifo := range found.Items {
		namespaces.Insert(ifo.Spec.Subject.Namespace)
	}
	dir := t.TempDir()
	for namespace := range namespaces.Delete("") {
		path := filepath.Join(dir, namespace+".yaml")
		pod := fmt.Appendf(nil, "apiVersion: v1\nkind: Pod\nmetadata: {name: unrelated, namespace: %s}\n"+
			"spec: {nodeName: unrelated}\nstatus: {phase: Running}\n", namespace)
		NewWithT(t).Expect(os.WriteFile(path, pod, 0o600)).To(Succeed())
		args = append(args, "-f", path)
	}
	var placed v1alpha1.InFlightOperationList
	ifoctl(t, &placed, args...)
	return placed.Items
}

// differences says how the operations that were found depart from the label.
func (want bugReport) differences(found []v1alpha1.InFlightOperation) []string {
	var differences, working []string
	differ := func(format string, args ...any) { differences = append(differences, fmt.Sprintf(format, args...)) }
	operations, nodes := sets.New[string](), sets.New[string]()
	for _, ifo := range found {
		operations.Insert(ifo.Spec.Operation)
		if ifo.Status.Class != v1alpha1.ClassWorking {
			continue
		}
		name := ifo.Spec.Subject.Kind + " " + ifo.Spec.Operation
		working = append(working, name)
		nodes.Insert(ifo.Status.Nodes...)
		holdsUnrelated := ifo.Status.ClusterWide || ifo.Status.Nodes == nil || slices.Contains(ifo.Status.Nodes, "unrelated")
		if holdsUnrelated && want.Nodes != nil {
			differ("%s holds unrelated nodes", name)
		}
		if holdsUnrelated && want.Stuck && !meta.IsStatusConditionTrue(ifo.Status.Conditions, v1alpha1.ConditionStalled) {
			differ("%s holds unrelated nodes, and has not stalled", name)
		}
	}

	if want.Busy != nil && *want.Busy != (len(working) > 0) {
		differ("busy should be %t, but the Working operations are %v", *want.Busy, working)
	}
	if missing := sets.New(want.Operations...).Difference(operations); missing.Len() > 0 {
		differ("%v not found", sets.List(missing))
	}
	if unwanted := sets.New(want.Without...).Intersection(operations); unwanted.Len() > 0 {
		differ("%v found", sets.List(unwanted))
	}
	if want.Nodes != nil && !nodes.Equal(sets.New(want.Nodes...)) {
		differ("the nodes are %v, not %v", sets.List(nodes), want.Nodes)
	}
	return differences
}
