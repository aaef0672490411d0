package syntax

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// outline writes a tree as nested brackets, with the text of its leaves and operators.
func outline(n *Node) string {
	if len(n.Operands) == 0 {
		return n.Text()
	}
	var parts []string
	for _, span := range append(n.Operators, n.Name) {
		if span.Text() != "" {
			parts = append(parts, span.Text())
		}
	}
	for _, operand := range n.Operands {
		parts = append(parts, outline(operand))
	}
	return "<" + strings.Join(parts, " ") + ">"
}

func TestParseKeepsWhatWasWritten(t *testing.T) {
	for source, want := range map[string]string{
		`a && b && c || d`:          `<|| <&& && a b c> d>`,
		`!(a == 'é') ? -1 : x + 2u`: `<? : <! <<== a 'é'>>> -1 <+ x 2u>>`,
		`has(a.?b[?0].c)`:           `<has <c <<b a> 0>>>`,
		`l.exists(x, x in [1, ?y])`: `<exists l x <in x <1 y>>>`,
		`{'k': null}.k // why`:      `<k <'k' null>>`,
	} {
		g := NewWithT(t)
		root, err := Parse(source)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(outline(root)).To(Equal(want))
	}
}

func TestSpansCountCharactersAndReplaceBytes(t *testing.T) {
	g := NewWithT(t)
	root, err := Parse("'😀é' ==\n  name")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(root.Operands[1].Offset()).To(Equal(10))
	g.Expect(root.Operators[0].Replace("!=")).To(Equal("'😀é' !=\n  name"))
}

func TestParseReportsSyntaxErrors(t *testing.T) {
	_, err := Parse("a &&")
	NewWithT(t).Expect(err).To(MatchError(HavePrefix("1:5:")))
}

func TestOneLineLeavesStringsAlone(t *testing.T) {
	NewWithT(t).Expect(OneLine("  a && // why\n  b == 'x  // y'\n")).To(Equal("a && b == 'x  // y'"))
}
