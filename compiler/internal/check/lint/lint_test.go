package lint_test

import (
	"os"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/compiler/internal/check/lint"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/runtime/program"
)

func TestTheManualNamesEveryCodeThatCanBeIgnored(t *testing.T) {
	g := NewWithT(t)
	manual, err := os.ReadFile("../../../../docs/lint.md")
	g.Expect(err).NotTo(HaveOccurred())
	for _, code := range lint.SuppressibleCodes() {
		g.Expect(string(manual)).To(MatchRegexp("(?m)^\\| `%s` \\|.*\\| yes \\|$", code))
	}
}

// FuzzCheck holds lint to its promise: whatever the operator would refuse is an error, with a place in the file.
func FuzzCheck(f *testing.F) {
	const head = "apiVersion: ifo.kubevirt.io/v1alpha1\nkind: OperationRuleSet\nmetadata: {name: a}\n" +
		"spec:\n  target: {version: v1, resource: pods}\n  rules:\n  - operation: A\n    expression: "
	for _, seed := range []string{
		"has(object.spec.containers[0].name) && 'a' in object.metadata.?labels.orValue({}) # ifoctl:ignore unguarded-read",
		">-\n      object.spec.containers.filter(c, has(c.image)).map(c, {'a': [?c.?image]}).all(k, v, size(v) > k)",
		"variables.a.status == 'True'\n  variables: [{name: a, expression: \"condition(object, 'A')\"}, {name: a, expression: '1'}]",
		"cel.bind(a, object.?status, a.optMap(s, s.phase).orValue('')) != ''\n    supersedes: [A]\n    stallAfter: 1x",
		"'true'\n  parentExpression: \"true ? {'kind': 1} : null\"\n  nodesExpression: '[1].first()'\n  labels: {'': a}",
		"'1'\n  selector: {matchExpressions: [{key: a, operator: In}]}\n  labelExpressions: [{key: a, expression: 'variables'}]",
	} {
		f.Add(head + seed)
	}
	schemas := schema.NewCatalog()
	f.Fuzz(func(t *testing.T, content string) {
		files, err := source.FindFS(fstest.MapFS{"a.yaml": {Data: []byte(content)}}, ".", "")
		if err != nil {
			t.Fatal(err)
		}
		packs, _ := ruleset.FromFiles(files)
		programs := program.NewCache()
		findings := lint.Check(packs.RuleSets(), schemas, programs)
		for _, finding := range findings {
			if finding.Line < 1 || finding.Column < 1 {
				t.Errorf("no position: %v", finding)
			}
		}
		for _, set := range packs.RuleSets() {
			if problems := programs.Compile(set.OperationRuleSet).Problems(); len(problems) > 0 && findings.Count(diag.Error) == 0 {
				t.Errorf("lint accepts what the operator refuses: %v", problems)
			}
		}
	})
}

// BenchmarkShippedPacks compares lint with what the operator spends on compiling the same rules.
func BenchmarkShippedPacks(b *testing.B) {
	packs, err := ruleset.Load([]string{ruleset.AllBuiltin}, nil)
	if err != nil {
		b.Fatal(err)
	}
	b.Run("compile only", func(b *testing.B) {
		for b.Loop() {
			programs := program.NewCache()
			for _, set := range packs.RuleSets() {
				programs.Compile(set.OperationRuleSet)
			}
		}
	})
	b.Run("typed lint", func(b *testing.B) {
		for b.Loop() {
			crds, err := schema.FromPaths([]string{"../../../../testdata/schemas"})
			if err != nil {
				b.Fatal(err)
			}
			if err := lint.Check(packs.RuleSets(), schema.NewCatalog(crds), program.NewCache()).Err(); err != nil {
				b.Fatal(err)
			}
		}
	})
}
