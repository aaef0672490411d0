package cli_test

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cli"
	"github.com/inflightops/inflightops/test/controlplane"
)

// run always names a kubeconfig, so that no test can reach the developer's cluster.
func run(ctx context.Context, kubeconfig, line string) controlplane.Result {
	var stdout, stderr strings.Builder
	code := cli.Main(ctx, append([]string{"--kubeconfig=" + kubeconfig}, strings.Fields(line)...), &stdout, &stderr)
	return controlplane.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

func exits(code int, stdout, stderr string) OmegaMatcher {
	return And(HaveField("Code", code), HaveField("Stdout", MatchRegexp(stdout)), HaveField("Stderr", MatchRegexp(stderr)))
}

const nothing, anything = `^$`, ``

func TestBadUsageExits2(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for line, want := range map[string]string{
		"chek":                              `unknown command "chek"; did you mean "check"`,
		"-- check":                          `unknown command "check"`,
		"--node check":                      `"check" was taken as the value of --node`,
		"check n1":                          `unexpected argument "n1"`,
		"check --nod n1":                    `unknown flag: --nod`,
		"check --node":                      `needs an argument`,
		"check --node=":                     `a name is empty`,
		"check --node node/":                `a name is empty`,
		"check -n a,":                       `a name is empty`,
		"check --ignore=":                   `a name is empty`,
		"check --ignore vm/":                `"vm/" is none of NAME`,
		"check --ignore-unplaced":           `needs --node`,
		"check --class Workin":              `did you mean "Working"`,
		"check -l a=(":                      `--selector`,
		"check -l a=x -l a=y":               `only once`,
		"check -O xml":                      `"xml" is none of table`,
		"check -o json -O yaml":             `both json and yaml`,
		"check --operator-namespace ..":     `cannot be a namespace`,
		"check --stalled --ignore-stalled":  `would leave out everything`,
		"nodes n1":                          `unexpected argument "n1"`,
		"nodes --node-selector a=(":         `--node-selector`,
		"nodes --node n1 --node-selector a": `either --node or --node-selector`,
		"check --watch":                     `unknown flag`,
		"wait --timeout 5":                  `missing unit`,
		"wait --quiet-for -1s":              `cannot be negative`,
		"list --sort-by size":               `"size" is none of age`,
		"tree --for db":                     `neither KIND/NAME`,
		"get":                               `name one operation`,
		"history --since yesterday":         `want a duration`,
		"history --since 1h --until 2d":     `--until is before --since`,
		"history --stats --permits":         `either --stats or --permits`,
		"history --outcome ok":              `"ok" is none of Succeeded`,
		"ui -n prod":                        `ui takes no --namespace`,
		"ui --port 70000":                   `"70000" for "--port"`,
		"ui --group-by a=b":                 `"a=b" cannot be a label`,
		"ui":                                `reading the kubeconfig`,
		"list":                              `reading the kubeconfig`,
	} {
		NewWithT(t).Expect(run(t.Context(), missing, line)).To(exits(2, nothing, want), line)
	}
}

func TestTheGateAnswersInJSONEvenWithNoCluster(t *testing.T) {
	result := run(t.Context(), filepath.Join(t.TempDir(), "missing"), "check -o json")
	NewWithT(t).Expect(result).To(exits(2, `(?s)^\{\s+"verdict": "CannotTell",\s+"question": \{\},\s+"blockers": \[\],.*"reason": "Unreachable".*\}\n$`, nothing))
}

type panickingWriter struct{}

func (panickingWriter) Write([]byte) (int, error) { panic("broken") }

func TestAPanicExits2(t *testing.T) {
	NewWithT(t).Expect(cli.Main(t.Context(), []string{"version"}, panickingWriter{}, io.Discard)).To(Equal(2))
}

func TestHelpLeavesOutTheConnectionFlags(t *testing.T) {
	g := NewWithT(t)
	result := run(t.Context(), filepath.Join(t.TempDir(), "missing"), "wait --help")
	g.Expect(result).To(exits(0, `(?s)kubectl ifo wait \[flags\].*--quiet-for.*--node`, nothing))
	g.Expect(result.Stdout).NotTo(ContainSubstring("--client-key"))
}
