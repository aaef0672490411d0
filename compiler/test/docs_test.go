package test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/simnodes"
)

func TestTheREADMEsExampleRuns(t *testing.T) {
	t.Parallel()
	newReader(t).follow(t, "README.md", "yaml", "console")
}

// TestGettingStartedRuns follows the page on what `make demo KEEP=1` leaves: an operator that keeps history
// and grants permits, a policy, and a simulated node.
func TestGettingStartedRuns(t *testing.T) {
	t.Parallel()
	c := controlplane.Borrow(t)
	simnodes.Start(t, c, simnodes.Options{Names: []string{"node-a"}})
	c.ApplyOperator(t, controlplane.OperatorNamespace, "permits")
	c.ApplyYAML(t, "{apiVersion: ifo.kubevirt.io/v1alpha1, kind: MaintenancePolicy, metadata: {name: demo}, spec: {settleFor: 1s}}")
	c.StartManager(t, controlplane.ManagerOptions{Env: []string{"RETAIN_COMPLETED_IFOS=true", "PERMITS=true"}})

	r := newReader(t, c.Command(t, "kubectl").Path, controlplane.Binary(t, "kubectl-ifo"))
	r.env = append(r.env, "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+t.TempDir(), "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=reader", "GIT_COMMITTER_NAME=reader", "EMAIL=reader@example.com")
	r.varying = regexp.MustCompile(`\b\d+s +|Going by .*`) // An age, and the demo's count of rulesets.
	r.follow(t, "docs/getting-started.md", "yaml", "console", "sh")
}

// TestTheGuidesExamplesRun follows the two guides as one reader would, in one folder.
func TestTheGuidesExamplesRun(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	r, ifoctl := newReader(t), controlplane.Binary(t, "ifoctl")
	r.follow(t, "docs/writing-rules.md", "yaml", "console")
	r.follow(t, "docs/testing-rules.md", "yaml", "console")

	_, table, _ := strings.Cut(readPage(t, "docs/writing-rules.md"), "| Expression | Gives |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := regexp.MustCompile("(?m)^\\| `(.+?)` \\| `(.+?)` \\|").FindAllStringSubmatch(table, -1)
	g.Expect(rows).To(HaveLen(strings.Count(table, "\n") - 1))
	for _, row := range rows {
		result := controlplane.Run(t, exec.Command(ifoctl, "eval", row[1], "-f", filepath.Join(r.folder, "testdata/batch/job.yaml")))
		if got := strings.TrimSpace(result.Stdout); got != row[2] {
			t.Errorf("%s gives %s%s", row[1], got, result.Stderr)
		}
	}
}

func TestTheGuardsGuidesExamplesBuild(t *testing.T) {
	t.Parallel()
	g, r := NewWithT(t), newReader(t)
	r.follow(t, "docs/guards.md", "yaml")
	cmd := exec.Command(controlplane.Binary(t, "ifoctl"), "build", "--strict")
	cmd.Dir = r.folder
	g.Expect(controlplane.Output(t, cmd)).To(ContainSubstring("2 cases: 2 passed"))
	g.Expect(filepath.Join(r.folder, "kustomize/overlays/production/guards/node-cordon.yaml")).To(BeARegularFile())
}

func TestTheGuidesNameEveryField(t *testing.T) {
	t.Parallel()
	for guide, formats := range map[string][]any{
		"writing-rules.md": {v1alpha1.OperationRuleSetSpec{}, v1alpha1.Rule{}},
		"guards.md":        {guard.Protects{}, guard.Exempt{}, suite.GuardCase{}, suite.InFlight{}, suite.Request{}},
		"testing-rules.md": {suite.RuleTest{}, suite.Case{}, suite.Timeline{}, suite.Step{}, suite.Expected{}, suite.Completion{}},
	} {
		page := readPage(t, "docs/"+guide)
		for _, format := range formats {
			for _, field := range source.JSONFields(reflect.TypeOf(format)) {
				if !strings.Contains(page, "`"+field.Name+"`") {
					t.Errorf("%s does not describe %T's %s", guide, format, field.Name)
				}
			}
		}
	}
}
