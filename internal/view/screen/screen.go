package screen

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// Screen is a place to print.
type Screen struct {
	Out   io.Writer
	Color bool
	// Size gives the columns and rows of a terminal, and is nil for anything else.
	Size func() (width, height int)
}

// Detect describes out. Colour is on for a terminal, unless NO_COLOR is set.
func Detect(out io.Writer) Screen {
	file, isFile := out.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return Screen{Out: out}
	}
	return Screen{Out: out, Color: os.Getenv("NO_COLOR") == "", Size: func() (int, int) {
		width, height, err := term.GetSize(int(file.Fd()))
		if err != nil || width == 0 || height == 0 {
			return 80, 24
		}
		return width, height
	}}
}

// Terminal reports whether a person is likely to be looking.
func (s Screen) Terminal() bool {
	return s.Size != nil
}

// Width returns the terminal's columns, or 0 where there is no limit.
func (s Screen) Width() int {
	if !s.Terminal() {
		return 0
	}
	width, _ := s.Size()
	return width
}

// Print writes lines in one piece.
func (s Screen) Print(lines ...Text) error {
	var buffer bytes.Buffer
	s.render(&buffer, lines)
	_, err := buffer.WriteTo(s.Out)
	return err
}

func (s Screen) render(buffer *bytes.Buffer, lines []Text) {
	for _, line := range lines {
		for _, part := range line {
			if s.Color && part.style != Plain {
				buffer.WriteString("\x1b[" + string(part.style) + "m" + part.text + "\x1b[0m")
			} else {
				buffer.WriteString(part.text)
			}
		}
		buffer.WriteByte('\n')
	}
}

// Region is the last few lines of a terminal, redrawn in place.
type Region struct {
	Screen Screen
	drawn  int
}

// Draw replaces the region with lines, after printing above it those that are to stay.
// Lines are cut to the terminal, since one that wrapped or scrolled away could not be erased.
func (r *Region) Draw(stay, lines []Text) error {
	width, height := r.Screen.Size()
	var buffer bytes.Buffer
	if r.drawn > 0 {
		fmt.Fprintf(&buffer, "\r\x1b[%dA\x1b[J", r.drawn)
	}
	r.Screen.render(&buffer, stay)
	r.drawn = min(len(lines), height-1)
	for _, line := range lines[:r.drawn] {
		r.Screen.render(&buffer, []Text{line.Truncate(width)})
	}
	_, err := buffer.WriteTo(r.Screen.Out)
	return err
}
