package cli_test

import (
	"flag"
	"testing"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cli"
	"github.com/inflightops/inflightops/test/controlplane"
	"github.com/inflightops/inflightops/test/golden"
	"github.com/inflightops/inflightops/test/manual"
)

//go:generate go test . -run TestTheReferenceIsCurrent -update

var update = flag.Bool("update", false, "rewrite docs/kubectl-ifo.md")

func TestTheReferenceIsCurrent(t *testing.T) {
	root := cli.NewCommand(nil)
	page := manual.Commands{
		Root:   root,
		Source: "cmd/kubectl-ifo",
		Guides: "[Maintenance](maintenance.md) explains the gate, and how to install the plugin.",
		Common: "\n## Filters and output\n\nEvery command takes these, and kubectl's connection flags, such as `--context`, `--kubeconfig` and `--request-timeout`.\n" +
			"`acquire`, `release` and `maintain` take no filters: a policy says what blocks a permit. `ui` has its filters in the page.\n" +
			"A flag that takes several values may be repeated or hold commas. An operation must fit every filter, and any one of its values.\n" +
			manual.Flags(cli.CommonFlags(root)),
	}
	golden.Check(t, controlplane.Path("docs", "kubectl-ifo.md"), page.Markdown(), *update)
}
