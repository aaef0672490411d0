package scan

import (
	"bytes"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/report"
)

func withMessages(messages ...string) *Result {
	result := &Result{Operations: make([]Operation, len(messages))}
	for i, message := range messages {
		result.Operations[i].Message = message
	}
	return result
}

type list struct {
	APIVersion string                        `json:"apiVersion"`
	Kind       string                        `json:"kind"`
	Items      []*v1alpha1.InFlightOperation `json:"items"`
}

func TestItemByItemGivesTheBytesOfAWholeList(t *testing.T) {
	for _, result := range []*Result{withMessages(), withMessages("a < b"), withMessages("one\ntwo\n\n", "three")} {
		g, whole := NewWithT(t), list{"v1", "List", append([]*v1alpha1.InFlightOperation{}, result.manifests()...)}
		var wantJSON, gotJSON, gotYAML bytes.Buffer
		g.Expect(report.EncodeJSON(&wantJSON, whole)).To(Succeed())
		g.Expect(result.Write(&gotJSON, "json")).To(Succeed())
		g.Expect(gotJSON.String()).To(Equal(wantJSON.String()))
		g.Expect(result.Write(&gotYAML, "yaml")).To(Succeed())
		g.Expect(yaml.Marshal(whole)).To(BeEquivalentTo(gotYAML.String()))
	}
}

func TestEveryMessageReadsBackFromJSONAndYAML(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		message := rapid.StringOfN(rapid.RuneFrom([]rune("a -#:'\"\\\t\n\r\x00\x1b\x7f\u0085\u009b\u00a0\u2028\u2029\u202e\ufeff\ufffe\uffff😀")), 0, 5, -1).Draw(t, "message")
		for _, format := range []string{"json", "yaml"} {
			var out bytes.Buffer
			g.Expect(withMessages(message, message).Write(&out, format)).To(Succeed())
			var read list
			g.Expect(yaml.Unmarshal(out.Bytes(), &read)).To(Succeed(), out.String())
			g.Expect(read.Items).To(HaveEach(HaveField("Status.Message", message)), out.String())
		}
	})
}
