package cli_test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/cli"
)

func TestBadUsageOfThePermitCommandsExits2(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for line, want := range map[string]string{
		"acquire":                                `name one node`,
		"acquire n1 n2":                          `name one node`,
		"acquire N_1":                            `"N_1" cannot be the name of a node`,
		"acquire --node n1":                      `name the node as an argument`,
		"acquire n1 --force":                     `--force needs a --reason`,
		"acquire n1 --holder=":                   `--holder is empty`,
		"acquire n1 --holder eviction-gate":      `the eviction gate's own`,
		"acquire n1 --duration 0":                `at least 1ms`,
		"acquire n1 --timeout -1s":               `--timeout cannot be negative`,
		"acquire n1 --class Failing":             `takes no --class: a MaintenancePolicy`,
		"release n1 --timeout 1s":                `needs --wait`,
		"maintain n1 reboot":                     `give the command to run after --`,
		"maintain n1 --":                         `give the command to run after --`,
		"maintain -- true":                       `choose the nodes in one way`,
		"maintain n1 --all -- true":              `choose the nodes in one way`,
		"maintain --node-selector= -- true":      `--node-selector is empty`,
		"maintain --node-selector a=( -- true":   `--node-selector: `,
		"maintain n1 --pod-selector a=( -- true": `--pod-selector: `,
		"maintain --all -l pool=a -- true":       `use --node-selector`,
		"maintain --all -n prod -- true":         `takes no --namespace`,
		"maintain n1 -- true":                    `reading the kubeconfig`,
	} {
		NewWithT(t).Expect(run(t.Context(), missing, line)).To(exits(2, nothing, want), line)
	}
}

func TestThePermitCommandsAnswerInJSONEvenWithNoCluster(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for line, want := range map[string]string{
		"acquire n1 -o json":          `"granted": false`,
		"release n1 -o json":          `"permits": \[\]`,
		"maintain n1 -o json -- true": `"result": "CannotTell",\s+"nodes": \[\]`,
	} {
		NewWithT(t).Expect(run(t.Context(), missing, line)).To(exits(2, `(?s)^\{.*`+want+`.*reading the kubeconfig.*\}\n$`, nothing), line)
	}
}

func TestOnlyThePermitCommandsGetTimeToCleanUpAfterASignal(t *testing.T) {
	brief := cli.GraceAfterSignal([]string{"wait", "--node", "maintain"})
	NewWithT(t).Expect(cli.GraceAfterSignal([]string{"--context", "prod", "maintain", "n1", "--", "wait"})).To(BeNumerically(">", brief))
}
