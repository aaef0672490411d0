package operator

import (
	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// The exit codes of kubectl ifo check.
const (
	exitClear = iota
	exitBusy
	exitCannotTell
)

func (r *rig) check(args ...string) controlplane.Result {
	r.t.Helper()
	return r.Run(r.t, "kubectl-ifo", append([]string{"check"}, args...)...)
}

// expectAnswer asks until it gets the answer, for one that may take the operator a moment to reach.
func (r *rig) expectAnswer(code int, args ...string) {
	r.t.Helper()
	r.Eventually(func() controlplane.Result { return r.check(args...) }, later, poll).Should(HaveField("Code", code))
}

// expectNeverClear asks at once, and again until the answer is busy.
func (r *rig) expectNeverClear(args ...string) {
	r.t.Helper()
	r.Eventually(func() controlplane.Result {
		result := r.check(args...)
		r.Expect(result).To(HaveField("Code", BeElementOf(exitBusy, exitCannotTell)))
		return result
	}, 2*later, poll).Should(HaveField("Code", exitBusy))
}

func (r *rig) namespaces(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.ApplyYAML(r.t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
	}
}
