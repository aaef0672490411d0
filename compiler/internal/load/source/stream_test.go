package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/compiler/internal/report"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// tiny cuts a file at every chance.
var tiny = sizes{whole: 1, piece: 1, batch: 300, context: 1 << 20}

// outcome is all that a caller can see of a file's objects.
type outcome struct {
	Objects []string
	Pages   []string
	Errors  string
}

func (o *outcome) visit(d *Document) {
	o.Objects = append(o.Objects, fmt.Sprint(d.Position(""), d.Position("metadata.name"), string(d.JSON())))
}

func (o *outcome) finish(pages []Page, err error) {
	for _, page := range pages {
		o.Pages = append(o.Pages, fmt.Sprint(page.list, page.items, page.remaining, page.continued))
	}
	var printed strings.Builder
	_ = report.WriteFindings(&printed, diag.FromError(err))
	o.Errors = printed.String()
}

// expectSame compares reading piece by piece with reading whole. It reports whether the pieces sufficed.
func expectSame(t *testing.T, limits sizes, content string, piped bool) (streamed bool) {
	t.Helper()
	g, path := NewWithT(t), Stdin
	if !piped {
		path = filepath.Join(t.TempDir(), "dump")
		g.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	}
	find := func() File {
		files, err := Find(path, strings.NewReader(content))
		g.Expect(err).NotTo(HaveOccurred())
		return files[0]
	}
	var want, got outcome
	objects, pages, err := find().PagedObjects()
	for _, object := range objects {
		want.visit(object)
	}
	want.finish(pages, err)

	streamed = true
	got.finish(find().eachObject(limits, func(d *Document) {
		streamed = streamed && d.text.dump != nil
		got.visit(d)
	}, func() { got = outcome{} }))
	g.Expect(got).To(Equal(want), "in\n%s", content)
	return streamed
}

// dumps returns some objects in each form that tools write.
func dumps(count int, note string) map[string]string {
	var typed, untyped []any
	for i := range count {
		item := func() map[string]any {
			return map[string]any{
				"metadata": map[string]any{"name": fmt.Sprint("vm-", i), "annotations": map[string]any{"note": note}},
				"status":   map[string]any{"items": []any{1, "on", map[string]any{}}, "ready": i%2 == 0},
			}
		}
		withType := item()
		withType["apiVersion"], withType["kind"] = "kubevirt.io/v1", "VirtualMachine"
		typed, untyped = append(typed, withType), append(untyped, item())
	}
	all := map[string]string{}
	for name, values := range map[string][]any{
		"List":       {map[string]any{"apiVersion": "v1", "kind": "List", "metadata": map[string]any{}, "items": typed}},
		"typed list": {map[string]any{"apiVersion": "v1", "kind": "PodList", "metadata": map[string]any{"continue": "x"}, "items": untyped}},
		"no list":    {map[string]any{"apiVersion": "v1", "kind": "Basket", "metadata": map[string]any{"name": "a"}, "items": typed}},
		"no kinds":   {map[string]any{"apiVersion": "v1", "kind": "List", "items": untyped}, typed},
		"array":      {typed},
		"documents":  typed,
	} {
		for _, value := range values {
			minified, _ := json.Marshal(value)
			indented, _ := json.MarshalIndent(value, "", "    ")
			block, _ := yaml.Marshal(value)
			all["minified "+name] += string(minified)
			all["JSON "+name] += string(indented) + "\n"
			all["JSON with markers "+name] += string(indented) + "\n---\n"
			all["YAML "+name] += string(block) + "---\n"
		}
	}
	all["YAML List"] = strings.TrimSuffix(all["YAML List"], "---\n")
	items, _ := yaml.Marshal(typed)
	all["YAML with indented items"] = "# yq\nkind: List\nitems: # all\n\n" + strings.ReplaceAll("  "+string(items), "\n", "\n  ")
	return all
}

const awkward = "é \"],{\\ #\n- not an item\n---\nitems:\n"

func TestPiecesGiveWhatTheWholeFileGives(t *testing.T) {
	t.Parallel()
	for name, content := range dumps(5, awkward+"\u2028.") {
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
		for _, saved := range []string{content, "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n"), utf16} {
			for _, piped := range []bool{false, true} {
				NewWithT(t).Expect(expectSame(t, tiny, saved, piped)).To(BeTrue(), name)
			}
		}
	}
}

func TestWhatCannotBeCutIsReadWhole(t *testing.T) {
	t.Parallel()
	const item = "- {apiVersion: v1, kind: Pod, metadata: {name: a}}\n"
	bomb := "- {a: &a [" + strings.Repeat("x", 1<<16) + "], b: [" + strings.Repeat("*a,", 100) + "]}\n"
	for _, content := range []string{
		"kind: List\nitems:\n" + item + "- &b {apiVersion: v1, kind: Pod, metadata: {name: b}}\n" + item + item + "- *b\n",
		"kind: List\nitems:\n" + item + "- apiVersion: v1\n  kind: Pod\n  metadata: {name: 'a\n- b\n- c'}\n" + item,
		"note: 'a\nitems:\n- b\n- c\n- d\n'\nkind: List\nitems:\n" + item,
		"{kind: List, items: [" + strings.Repeat(item[2:]+",", 4) + "]}",
		item + "...\n%YAML 1.1\n---\n" + item,
		strings.Repeat(bomb, 3),
		"\n\n", "not objects", "[[], [], [], null]", `{"kind": "List", "items": []}`, "a: b\n\xff",
	} {
		expectSame(t, tiny, content, true)
	}
}

func TestDamageGivesTheSameErrorAsInTheWholeFile(t *testing.T) {
	t.Parallel()
	strays := []string{`"`, "'", ",", "]", "}", "[", "{", ":", ": ", "\t", " ", "\n", "\n- ", "\n---\n", "\nkind: x\n", "#", "*a", "\x00", ".inf"}
	for name, content := range dumps(6, awkward) {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 8 {
				at := random.IntN(len(content))
				expectSame(t, tiny, content[:at], true)
				expectSame(t, tiny, content[:at]+content[at+1:], true)
				expectSame(t, tiny, content[:at]+strays[random.IntN(len(strays))]+content[at:], true)
			}
		})
	}
}

func TestAFaultIsFoundWithoutTheDistantItems(t *testing.T) {
	t.Parallel()
	near := tiny
	near.context = 1
	for name, content := range dumps(12, "plain") {
		for _, damaged := range []string{
			content[:len(content)*3/4],
			strings.Replace(content, "vm-6", "vm-6\": [}", 1),
			strings.Replace(content, "vm-6", "vm-6\n\tx", 1),
		} {
			t.Run(name, func(t *testing.T) { expectSame(t, near, damaged, true) })
		}
	}
}

func TestLineEndsAreConvertedAcrossChunks(t *testing.T) {
	t.Parallel()
	for shift := range 9 {
		content := []byte(strings.Repeat("x", shift+1) + strings.Repeat("é\r\n\uFEFFa\r", 20_000))
		var converted bytes.Buffer
		g := NewWithT(t)
		g.Expect(new(dump).convert(&converted, bytes.NewReader(content))).To(BeTrue())
		g.Expect(bytes.Equal(converted.Bytes(), normalizeLines(content))).To(BeTrue())
	}
}

// It is not parallel, since it looks at the whole heap.
func TestVisitedObjectsAreNotKept(t *testing.T) {
	g := NewWithT(t)
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	item := `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "` + strings.Repeat("a", 8<<10) + `"}}`
	const count = 512
	for _, content := range []string{
		`{"items": [` + strings.Repeat(item+",", count-1) + item + `], "kind": "List"}`,
		"items:\n" + strings.Repeat("- "+item+"\n", count) + "kind: List\n",
		strings.Repeat("---\n"+item+"\n", count),
	} {
		files, err := Find(Stdin, strings.NewReader(content))
		g.Expect(err).NotTo(HaveOccurred())
		before, seen := live(), 0
		g.Expect(files[0].EachObject(func(*Document) {
			if seen++; seen == count {
				g.Expect(live() - before).To(BeNumerically("<", len(content)/2))
			}
		}, func() { t.Error("the file was read again") })).Error().NotTo(HaveOccurred())
		g.Expect(seen).To(Equal(count))
	}
}
