package packs

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/compiler/cli"
	"github.com/inflightops/inflightops/compiler/internal/load/config"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/test/controlplane"
)

const minMutationScore = 95

func TestTheProjectTurnsOnTheOptInWarnings(t *testing.T) {
	project, err := config.Find(controlplane.Path())
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(project.Lint.Enable).To(ContainElements(BeEquivalentTo("unplaced"), BeEquivalentTo("endless")))
}

func TestPacksLintCleanOnOurSchemas(t *testing.T) {
	t.Chdir(controlplane.Path())
	expectNoFindings(t, "lint", "--strict")
}

func TestPacksLintCleanAndPassOnTheRealSchemas(t *testing.T) {
	realCRDs := controlplane.ReferenceData(t, "crds")
	t.Chdir(controlplane.Path())
	expectNoFindings(t, "lint", "--strict", "--schema", realCRDs)
	expectNoFindings(t, "test", "--schema", realCRDs)
}

// expectNoFindings also rejects a mere note, such as that a ruleset has no schema to be checked against.
func expectNoFindings(t *testing.T, args ...string) {
	t.Helper()
	var result struct {
		RuleSets int
		Findings []json.RawMessage
	}
	ifoctl(t, &result, args...)
	for _, finding := range result.Findings {
		t.Errorf("ifoctl %s: %s", strings.Join(args, " "), finding)
	}
	NewWithT(t).Expect(result.RuleSets).To(Equal(len(shippedPacks(t).RuleSets())))
}

func TestEachPackIsCoveredAndNoticesItsMutants(t *testing.T) {
	t.Chdir(controlplane.Path())
	for _, pack := range shippedPacks(t) {
		t.Run(pack.Name, func(t *testing.T) {
			var result struct {
				Coverage, Mutation report.Tally
				Findings           []struct{ File string }
			}
			ifoctl(t, &result, "test", "--mutate", "rules/"+pack.Name)
			t.Logf("%d of %d mutants noticed", result.Mutation.Hit, result.Mutation.Total)

			rules := 0
			for _, set := range pack.RuleSets {
				rules += len(set.Spec.Rules)
			}
			g := NewWithT(t)
			g.Expect(result.Coverage).To(Equal(report.Tally{Hit: rules, Total: rules}))
			g.Expect(result.Mutation.Total).To(BeNumerically(">=", rules))
			g.Expect(result.Mutation.Percent()).To(BeNumerically(">=", minMutationScore))

			// A large pack could hide one weak ruleset. Only those with a survivor need a run of their own.
			withSurvivors := sets.New[string]()
			for _, finding := range result.Findings {
				withSurvivors.Insert(finding.File)
			}
			for file := range withSurvivors {
				var alone struct{ Mutation report.Tally }
				ifoctl(t, &alone, "test", "--mutate", file)
				g.Expect(alone.Mutation.Percent()).To(BeNumerically(">=", minMutationScore), file)
			}
		})
	}
}

// ifoctl runs a command that must exit 0, and decodes its JSON output.
func ifoctl(t *testing.T, result any, args ...string) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if code := cli.Main(t.Context(), append(args, "--output=json"), nil, &stdout, &stderr); code != 0 {
		t.Fatalf("ifoctl %s exits %d:\n%s%s", strings.Join(args, " "), code, &stderr, &stdout)
	}
	NewWithT(t).Expect(json.Unmarshal(stdout.Bytes(), result)).To(Succeed())
}

func shippedPacks(t *testing.T) ruleset.Packs {
	t.Helper()
	packs, err := ruleset.Load([]string{ruleset.AllBuiltin}, nil)
	NewWithT(t).Expect(packs, err).NotTo(BeEmpty())
	return packs
}
