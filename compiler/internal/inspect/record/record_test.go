package record

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/testrun/suite"
	"github.com/inflightops/inflightops/runtime/program"
)

func TestChangesBecomePatchesAndWaits(t *testing.T) {
	g := NewWithT(t)
	ruleSet := &v1alpha1.OperationRuleSet{Spec: v1alpha1.OperationRuleSetSpec{
		Rules: []v1alpha1.Rule{{Operation: "Busy", Expression: "object.status.left > 0"}},
	}}
	ruleSet.Name = "widgets"
	clock := testingclock.NewFakeClock(suite.DefaultStart().Add(400 * time.Millisecond))
	recording, err := New([]*v1alpha1.OperationRuleSet{ruleSet}, program.NewCache(), clock, false)
	g.Expect(err).NotTo(HaveOccurred())

	for i, change := range []struct {
		after  time.Duration
		status string
	}{
		{0, `{"left": 9007199254740992}`},
		{300 * time.Millisecond, `{"left": 9007199254740992}`}, // Only the resourceVersion moves.
		{400 * time.Millisecond, `{"left": 9007199254740993}`},
		{0, `{}`},
		{0, `{"left": 0}`},
	} {
		clock.Step(change.after)
		object := &unstructured.Unstructured{}
		g.Expect(object.UnmarshalJSON([]byte(`{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "on"}, "status": ` + change.status + `}`))).To(Succeed())
		object.SetResourceVersion(strings.Repeat("1", i+1))
		g.Expect(recording.observe(object, func(string) {})).To(Succeed())
	}
	clock.Step(time.Minute)
	recording.wait()

	var out strings.Builder
	g.Expect(recording.Write(&out, "a run")).To(Succeed())
	g.Expect(out.String()).To(Equal(`apiVersion: ifo.kubevirt.io/v1alpha1
kind: RuleTest
ruleSet: widgets
timelines:
- name: a run
  start: "2026-01-01T00:00:00Z"
  steps:
  - object:
      apiVersion: example.com/v1
      kind: Widget
      metadata:
        name: "on"
      status:
        left: 9007199254740992
    active:
    - Busy
  - wait: 1s
    active:
    - Busy
  - patch:
      status:
        left: 9007199254740993
    active:
    - Busy
  - patch:
      status:
        left: null
    active:
    - Busy
    unknown:
    - Busy
  - patch:
      status:
        left: 0
    active:
    - Busy
  - wait: 1m0s
    active: []
    completed:
    - operation: Busy
      outcome: Ended
`))
}
