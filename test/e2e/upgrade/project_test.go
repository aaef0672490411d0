package upgrade

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// project runs both versions of ifoctl in one folder.
type project struct {
	t   *testing.T
	dir string
}

func (p project) run(binary, args string) controlplane.Result {
	cmd := exec.Command(binary, strings.Fields(args)...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "KUBECONFIG="+os.DevNull)
	return controlplane.Run(p.t, cmd)
}

func (p project) released(args string) controlplane.Result {
	return p.run(controlplane.ReleasedPath(p.t, "bin", "ifoctl"), args)
}

func (p project) current(args string) controlplane.Result {
	return p.run(controlplane.Binary(p.t, "ifoctl"), args)
}

func (p project) expectToPass() {
	p.t.Helper()
	for _, args := range []string{"lint --strict", "test --min-coverage 100", "build", "build --check"} {
		NewWithT(p.t).Expect(p.current(args)).To(HaveField("Code", 0), args)
	}
}

func releasedProject(t *testing.T) project {
	t.Helper()
	p := project{t: t, dir: t.TempDir()}
	for _, args := range []string{"init", "build"} {
		NewWithT(t).Expect(p.released(args)).To(HaveField("Code", 0), args)
	}
	return p
}

func TestAProjectFromTheReleaseLintsTestsAndBuilds(t *testing.T) {
	t.Parallel()
	releasedProject(t).expectToPass()
}

func TestTheReleasedPacksPassTheirOwnSuites(t *testing.T) {
	t.Parallel()
	p := project{t: t, dir: t.TempDir()}
	for _, folder := range []string{"rules", "testdata"} {
		controlplane.Must(t, os.CopyFS(filepath.Join(p.dir, folder), os.DirFS(controlplane.ReleasedPath(t, folder))), "copying "+folder)
	}
	controlplane.Must(t, os.WriteFile(filepath.Join(p.dir, "ifoctl.yaml"), []byte(read(t, controlplane.ReleasedPath(t, "ifoctl.yaml"))), 0o600), "copying ifoctl.yaml")
	NewWithT(t).Expect(p.released("build")).To(HaveField("Code", 0))
	p.expectToPass()
	cases := func(result controlplane.Result) []string { return matches(`(\d+ cases: \d+ passed)`, result.Stdout) }
	expectKept(t, "counts of cases", cases(p.released("test")), cases(p.current("test")))
}

func TestIfoctlKeepsItsExitCodesAndJSONFields(t *testing.T) {
	t.Parallel()
	p := releasedProject(t)
	const broken = "{apiVersion: ifo.kubevirt.io/v1alpha1, kind: OperationRuleSet, metadata: {name: broken}, " +
		"spec: {target: {group: batch, version: v1, resource: jobs}, rules: [{operation: Running, expression: object.status.activ > 0}]}}"
	for name, text := range map[string]string{
		"broken.yaml":                 broken,
		"dump.yaml":                   read(t, "testdata/subjects.yaml"),
		"before/rules/jobs/jobs.yaml": strings.Replace(broken, "activ > 0", "active > 1", 1),
		"after/rules/jobs/jobs.yaml":  strings.Replace(broken, "activ > 0", "active > 0", 1),
	} {
		file := filepath.Join(p.dir, name)
		controlplane.Must(t, errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, []byte(text), 0o600)), "writing "+name)
	}

	codes := map[int]bool{}
	for _, args := range []string{
		"lint -o json", "lint broken.yaml -o json", "lint broken.yaml -o sarif", "lint absent.yaml", "lint --no-such-flag",
		"test -o json", "test --mutate -o json", "build --check --no-such-flag",
		"scan -f dump.yaml -o json", "scan -f absent.yaml", "scan",
		"diff . . -o json", "diff before after -f dump.yaml -o json", "diff absent .",
		"eval object.metadata -f dump.yaml", "eval object.absent -f dump.yaml", "init",
	} {
		before, after := p.released(args), p.current(args)
		NewWithT(t).Expect(after).To(HaveField("Code", before.Code), args)
		if codes[before.Code] = true; strings.Contains(args, " -o ") && strings.TrimSpace(before.Stdout) != "{}" {
			expectKept(t, "fields of "+args, fieldsOf(t, before.Stdout), fieldsOf(t, after.Stdout))
		}
	}
	NewWithT(t).Expect(codes).To(HaveLen(3), "each exit code must be compared")
}
