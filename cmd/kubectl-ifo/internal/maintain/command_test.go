package maintain

import (
	"io"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheNodesNameIsPutIntoTheArguments(t *testing.T) {
	NewWithT(t).Expect(expand([]string{"ssh", "root@{}", "{}/{}", "$NODE", "echo $NODE_IP"}, "n1")).
		To(Equal([]string{"ssh", "root@n1", "n1/n1", "n1", "echo $NODE_IP"}))
}

func TestQuotedWordsCanBePasted(t *testing.T) {
	NewWithT(t).Expect(Quote("me@host", "", "a b", "it's", "$(id)")).To(Equal(`me@host '' 'a b' 'it'\''s' '$(id)'`))
}

func TestOutputComesInWholeLinesOfBoundedLength(t *testing.T) {
	var got []string
	output, long := &lines{each: func(line string) { got = append(got, line) }}, strings.Repeat("x", longestLine)
	for _, piece := range []string{"on", "e\r\n\ntw", "o\n", long, "last"} {
		_, _ = io.WriteString(output, piece)
	}
	output.flush()
	NewWithT(t).Expect(got).To(Equal([]string{"one", "", "two", long, "last"}))
}
