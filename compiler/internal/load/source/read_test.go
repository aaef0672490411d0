package source_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
)

func read(t testing.TB, content string) []*source.Document {
	t.Helper()
	documents, err := source.Read("in.yaml", []byte(content))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return documents
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, content string) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(content)
	if err != nil {
		panic(err)
	}
	return encoded
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	const (
		clean  = "apiVersion: v1\nkind: Pod\nspec: {a: é😀, b: 1}\n---\napiVersion: v1\nkind: Pod\nspec: {a: x, b: 1}\n"
		first  = `{"apiVersion": "v1", "kind": "Pod", "spec": {"a": "é😀", "b": 1}}`
		second = `{"apiVersion": "v1", "kind": "Pod", "spec": {"a": "x", "b": 1}}`
	)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for name, content := range map[string]string{
		"clean":                  clean,
		"byte order mark":        "\uFEFF" + clean,
		"joined byte order mark": strings.ReplaceAll("\uFEFF"+clean, "---\n", "---\n\uFEFF"),
		"CRLF":                   crlf,
		"CR":                     strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16 from PowerShell": utf16(unicode.LittleEndian, unicode.UseBOM, crlf),
		"UTF-16 big-endian":      utf16(unicode.BigEndian, unicode.UseBOM, clean),
		"empty documents":        "# nothing\n---\n---\n" + clean + "---\n# nothing\n...\n",
		"JSON stream":            first + "\n" + second,
		"JSON documents":         first + "\n---\n" + second,
		"JSON array":             "[\n\t" + first + ",\n\t" + second + "\n]",
		"JSON surrogates":        strings.Replace(first, "😀", `\ud83d\ude00`, 1) + second,
		"List":                   `{"kind": "List", "items": [` + first + `, {"kind": "List", "items": [` + second + `]}]}`,
		"typed list":             "apiVersion: v1\nkind: PodList\nitems:\n- spec: {a: é😀, b: 1}\n- spec: {a: x, b: 1}\n",
		"anchors":                "- &pod {apiVersion: v1, kind: Pod, spec: &spec {a: é😀, b: 1}}\n- {<<: *pod, spec: {a: x, <<: [*spec]}}\n",
		"a repeated inner key":   strings.Replace(clean, "{a: x", "{b: 2, a: x", 1),
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			documents := read(t, content)
			g.Expect(documents).To(HaveLen(2))
			g.Expect(documents[0].JSON()).To(MatchJSON(first))
			g.Expect(documents[1].JSON()).To(MatchJSON(second))
		})
	}
}

func TestScalarsMeanWhatTheyMeanToKubectl(t *testing.T) {
	for _, scalar := range []string{
		"yes", "No", "on", "y", "'yes'", "True", "!!str true", "~", "", "1.0", "1.5", "1e3", "0x1F", "0755", "1_000", "+1", "-0",
		"9223372036854775807", "2026-01-01T00:00:00Z", "2026-01-01", "1:30", "15m", "1.2.3", `"a\tb\u00e9"`, "|\n  a\n  b\n",
	} {
		g := NewWithT(t)
		want, err := yaml.YAMLToJSON([]byte("a: " + scalar))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(read(t, "a: "+scalar)[0].JSON())).To(Equal(string(want)), scalar)
	}
}

func TestAnObjectWhoseKindEndsInListIsNotTakenApart(t *testing.T) {
	documents := read(t, "kind: AllowList\nmetadata: {name: a}\nitems: [{b: 1}, {c: 2}]")
	NewWithT(t).Expect(documents).To(HaveExactElements(HaveField("Kind()", "AllowList")))
}

func TestBadInputIsRefusedWithItsPlace(t *testing.T) {
	var aliases strings.Builder
	aliases.WriteString("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		fmt.Fprintf(&aliases, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	deep := func(inner string) string { return strings.Repeat("[", 150) + inner + strings.Repeat("]", 150) }
	for name, c := range map[string]struct{ content, want string }{
		"YAML syntax":          {"a: 1\nb: 'open\n", `^in.yaml:\d: not valid YAML`},
		"JSON syntax":          {"{\n  \"a\": [1, 2}\n}", `^in.yaml:2:13: not valid JSON`},
		"truncated JSON":       {`{"a": [1`, `^in.yaml:1:9: not valid JSON: unexpected`},
		"Latin-1":              {"a: 1\nb: caf\xe9\n", `^in.yaml:2: not UTF-8`},
		"Latin-1 after a mark": {"\uFEFFa: 1\nb: caf\xe9\n", `^in.yaml:2: not UTF-8`},
		"UTF-16LE unmarked":    {utf16(unicode.LittleEndian, unicode.IgnoreBOM, "a: 1\n"), `^in.yaml:1: .*UTF-16 with a byte order mark`},
		"UTF-16BE unmarked":    {utf16(unicode.BigEndian, unicode.IgnoreBOM, "a: 1\n"), `^in.yaml:1: .*UTF-16 with a byte order mark`},
		"a missing separator":  {"kind: A\nspec: {}\nkind: B\n", `^in.yaml:3:1: key "kind" repeats the one on line 1`},
		"a missing dash":       {"- apiVersion: v1\n  apiVersion: v1\n", `^in.yaml:2:3: key "apiVersion" repeats`},
		"a template":           {"a: {{ .Values.a }}", `^in.yaml:1:5: .*template`},
		"a bare negation":      {"a: 1\nb: !has(c) && d\n", `^in.yaml:2: .*leading !`},
		"a bare conditional":   {"a: 1\nb: c ? d : e\n", `^in.yaml:2: .*in quotes`},
		"a leading string":     {"a:\n- b: 'it''s'\n  messageExpression: 'c' # d\n  expression: \"'e' in f\"\n  outcomeExpression: 'g' + h\n", `^in.yaml:5: .*in quotes whole`},
		"a leading bracket":    {"a: 1\nnodesExpression: [b] + c\n", `^in.yaml:2: .*in quotes whole`},
		"a bare schedule":      {"a: 1\nschedule: */5 * * * *\n", `^in.yaml:2: .*begins with \*.*in quotes`},
		"tabs":                 {"a:\n\tb: 1\n", `^in.yaml:2: .*not tabs`},
		"a no-break space":     {"a:\u00a01\nb: 2\n", `line 1 has a no-break space`},
		"a Markdown fence":     {"```yaml\na: 1\n```\n", `Markdown fence`},
		"a comment in JSON":    {"// why\n{\n  \"a\": 1\n}", `JSON has none`},
		"infinity":             {"a: .inf", `^in.yaml:1:4: .*put it in quotes`},
		"a merged scalar":      {"<<: 1", `only a mapping can be merged`},
		"an alias to itself":   {"a: &a [*a]", `inside its own anchor`},
		"exponential aliases":  {aliases.String(), `^in.yaml:\d+:\d+: aliases expand to more than the limit of 16 MiB`},
		"deep YAML":            {"a: " + deep(deep("")), `^in.yaml:1:\d+: nested deeper than the limit of 200`},
		"deep JSON":            {deep(deep("")), `^in.yaml:1:\d+: nested deeper than the limit of 200`},
		"deep through aliases": {"a: &a " + deep("") + "\nb: " + deep("*a"), `^in.yaml:2:\d+: nested deeper`},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := source.Read("in.yaml", []byte(c.content))
			NewWithT(t).Expect(err).To(MatchError(MatchRegexp(c.want)))
		})
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"a: &x {b: [1, yes, ~]}\nc: {<<: *x, d: !!float 1}\n---\n- e: |\n    f\n",
		`{"kind": "PodList", "apiVersion": "v1", "items": [{"a": "\ud83d\ude00", "b": 1e3}]} [null]`,
		utf16(unicode.LittleEndian, unicode.UseBOM, "? a\r\n: 'b'\r\n"),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		documents, err := source.Read("in.yaml", data)
		if err != nil && !strings.HasPrefix(err.Error(), "in.yaml") {
			t.Fatalf("the error does not name the file: %v", err)
		}
		for _, document := range documents {
			if !json.Valid(document.JSON()) {
				t.Fatalf("not JSON: %s", document.JSON())
			}
			var into struct {
				A map[string][]int `json:"a"`
				B *string          `json:"b"`
			}
			for _, finding := range document.DecodeStrict(&into) {
				if finding.Line < 1 {
					t.Fatalf("no position: %v", finding)
				}
			}
		}
	})
}
