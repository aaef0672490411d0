package source_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

func TestAFieldIsFoundByItsPath(t *testing.T) {
	document := read(t, `spec:
  labels: {example.com/app: a, example: b}
  rules:
  - operation: A
  - operation: B
    details: {}
`)[0]
	for field, want := range map[string]string{
		"":                             "1:1",
		"spec.rules[1].operation":      "5:16",
		"spec.rules[1].details":        "6:5",
		"spec.rules[1].absent":         "5:5",
		"spec.rules[7].operation":      "3:3",
		"spec.labels[example.com/app]": "2:29",
		"spec.labels.example.com/app":  "2:29",
	} {
		NewWithT(t).Expect(document.Position(field).String()).To(Equal("in.yaml:"+want), field)
	}
}

// Each has an X in the string at key a.
var scalarStyles = map[string]string{
	"plain":              "a: b && X",
	"plain, two lines":   "a: b &&\n     é X",
	"literal":            "a: |\n  b &&\n\n      c ||\n  X\n",
	"folded":             "a: >- # why\n  b &&\n  c\n\n    # || X\n",
	"indented by number": "a: |2\n     b X\n",
	"single quotes":      "a: 'b == ''c'' &&\n  X'",
	"double quotes":      `a: "b\t\"\x41\u00e9\U0001F600\ \` + "\n   X\"",
	"anchor and tag":     "a: &n !!str # why\n  'b X'",
	"alias":              "z: &n >\n  b\n  X\na: *n",
	"flow":               "{é: ü, a: 'b X'}",
	"JSON":               "{\n\t\"é\": 1, \"a\": \"\\ud83d\\ude00 \\/ \\n X\"\n}",
	"CRLF":               "a: |\r\n  b\r\n  X\r\n",
	"line separator":     "z: 'b\u2028  c'\na: X",
}

// markAt returns the character of the file that PositionIn gives for the X in the string at key a.
func markAt(document *source.Document) string {
	at := document.PositionIn("a", slices.Index([]rune(document.String("a")), 'X'))
	if line := []rune(at.Text); 1 <= at.Column && at.Column <= len(line) {
		return string(line[at.Column-1])
	}
	return at.String()
}

func TestACharacterOfAStringIsFoundInEveryStyle(t *testing.T) {
	for name, content := range scalarStyles {
		NewWithT(t).Expect(markAt(read(t, content)[0])).To(Equal("X"), name)
	}
}

func TestTheEndOfAStringIsJustAfterItsLastCharacter(t *testing.T) {
	NewWithT(t).Expect(read(t, "a: |\n  b &&\n\nc: 1")[0].PositionIn("a", 5).String()).To(Equal("in.yaml:2:7"))
}

func FuzzPositionIn(f *testing.F) {
	for _, content := range scalarStyles {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		documents, _ := source.Read("in.yaml", []byte(content))
		for _, document := range documents {
			// An X that is itself written as an escape is found at its backslash.
			if got := markAt(document); strings.Contains(document.String("a"), "X") && got != "X" && got != `\` {
				t.Fatalf("found %q in place of X", got)
			}
		}
	})
}

func TestStrictDecodingReportsEachFaultAndKeepsTheRest(t *testing.T) {
	type inner struct {
		Count int `json:"count"`
	}
	var into struct {
		inner
		Name  string            `json:"name"`
		Tags  map[string]string `json:"tags"`
		Items []inner           `json:"items"`
		When  *time.Time        `json:"when"`
	}
	findings := read(t, `name: a
Count: 1
tags: {b: yes, c: d, c: e}
items: [{count: 1.5}, x]
when: noon
`)[0].DecodeStrict(&into)

	g := NewWithT(t)
	g.Expect(findings.Sorted()).To(HaveExactElements(
		MatchError(`in.yaml:2:1: unknown key "Count"; did you mean "count"?`),
		MatchError(`in.yaml:3:11: "b" must be a string, not a boolean; put it in quotes`),
		MatchError(`in.yaml:3:22: key "c" repeats the one on line 3`),
		MatchError(`in.yaml:4:17: count must be an integer, not a number`),
		MatchError(`in.yaml:4:23: items[1] must be a mapping, not a string`),
		MatchError(HavePrefix(`in.yaml:5:7: when: parsing time`)),
	))
	g.Expect(into.Name).To(Equal("a"))
}

func TestANegationThatYAMLSwallowsIsReported(t *testing.T) {
	for content, faults := range map[string]int{
		"a: ! has(b)": 1, "a: !variables.b": 1, "a: '!b'": 0, "a: b != c": 0, "a: !!str 1": 0, "a: >\n  !b": 0,
	} {
		var into map[string]string
		NewWithT(t).Expect(read(t, content)[0].DecodeStrict(&into)).To(HaveLen(faults), content)
	}
}
