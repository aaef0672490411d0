package emit

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheWorkflowInstallsTheVersionThatWroteIt(t *testing.T) {
	for version, want := range map[string]struct {
		query string
		warns bool
	}{
		"v1.2.3":                             {"v1.2.3", false},
		"v1.2.3-rc.1":                        {"v1.2.3-rc.1", false},
		"v0.0.0-20260101000000-a6d7017c0ffe": {"v0.0.0-20260101000000-a6d7017c0ffe", false},
		"a6d7017":                            {"a6d7017", false},
		"v1.2.3-4-ga6d7017":                  {"a6d7017", false},
		"v1.2.3-4-ga6d7017-dirty":            {"a6d7017", true},
		"a6d7017-dirty":                      {"a6d7017", true},
		"v1.2.3+dirty":                       {"v1.2.3", true},
		"dev":                                {"VERSION", true},
		"1; true":                            {"VERSION", true},
	} {
		g := NewWithT(t)
		query, warning := InstallQuery(version)
		g.Expect(warning != "").To(Equal(want.warns), version)
		g.Expect(initialFiles(query)).To(HaveKeyWithValue(".github/workflows/rules.yaml", ContainSubstring("cmd/ifoctl@"+want.query+"\n")), version)
	}
}
