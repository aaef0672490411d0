package screen_test

import (
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/internal/view/screen"
)

func printed(t *testing.T, color bool, lines ...screen.Text) string {
	var out strings.Builder
	NewWithT(t).Expect(screen.Screen{Out: &out, Color: color}.Print(lines...)).To(Succeed())
	return out.String()
}

func TestControlCharactersNeverGetThrough(t *testing.T) {
	got := printed(t, true, screen.Plain.Text("a\x1b[2Jb\r\nc\td\a\u009be\x9bf\u202eg\x7f\u2028h é"))
	NewWithT(t).Expect(got).To(Equal("a�[2Jb  c d��e�f�g� h é\n"))
}

func TestColumnsAlignWithColourAndWideCharacters(t *testing.T) {
	g := NewWithT(t)
	lines := (&screen.Table{}).Lines([][]screen.Text{
		{screen.Red.Text("数据库"), screen.Plain.Text("1")},
		{screen.Plain.Text("e\u0301"), screen.Plain.Text("2")},
		{screen.Bold.Text("👩‍💻ab"), screen.Plain.Text("3")},
		{screen.Plain.Text("x"), nil},
	})
	const want = "数据库  1\ne\u0301       2\n👩‍💻ab    3\nx\n"
	g.Expect(printed(t, false, lines...)).To(Equal(want))
	coloured := printed(t, true, lines...)
	g.Expect(coloured).To(HavePrefix("\x1b[31m数据库\x1b[0m"))
	g.Expect(regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, "")).To(Equal(want))
}

func TestTruncationKeepsCharactersWhole(t *testing.T) {
	text := append(screen.Plain.Text("ab"), screen.Red.Text("数据库")...)
	for width, want := range map[int]string{8: "ab数据库", 7: "ab数据…", 6: "ab数…", 3: "ab…", 1: "…"} {
		NewWithT(t).Expect(printed(t, false, text.Truncate(width))).To(Equal(want + "\n"))
	}
}

func TestARegionErasesWhatItDrew(t *testing.T) {
	g := NewWithT(t)
	var out strings.Builder
	region := screen.Region{Screen: screen.Screen{Out: &out, Size: func() (int, int) { return 4, 3 }}}
	long := screen.Plain.Text("too long")
	g.Expect(region.Draw(nil, []screen.Text{long, long, long})).To(Succeed())
	g.Expect(region.Draw([]screen.Text{long}, nil)).To(Succeed())
	g.Expect(region.Draw(nil, nil)).To(Succeed())
	g.Expect(out.String()).To(Equal("too…\ntoo…\n\r\x1b[2A\x1b[Jtoo long\n"))
}
