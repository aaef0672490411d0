// Package screen lays text out for a terminal or a pipe. Whatever passes through it is free of control characters.
package screen

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/inflightops/inflightops/internal/text"
)

// Style is a colour or a weight, as an SGR parameter.
type Style string

// The styles. They keep to the eight basic colours, which every theme makes legible.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Blue   Style = "34"
	Cyan   Style = "36"
)

// Bold returns a colour in bold.
func (s Style) Bold() Style {
	return Bold + ";" + s
}

// Text is part of one line, in one or more styles.
type Text []span

type span struct {
	text  string
	style Style
	width int
}

// Text returns content in this style, made safe to print.
func (s Style) Text(content string) Text {
	if content == "" {
		return nil
	}
	if !strings.ContainsFunc(content, func(r rune) bool { return r < ' ' || r > '~' }) {
		return Text{{content, s, len(content)}}
	}
	content = strings.Map(func(r rune) rune {
		switch {
		case !text.Unsafe(r):
			return r
		case unicode.IsSpace(r):
			return ' '
		}
		return utf8.RuneError
	}, content)
	return Text{{content, s, uniseg.StringWidth(content)}}
}

// Textf is Text with formatting.
func (s Style) Textf(format string, args ...any) Text {
	return s.Text(fmt.Sprintf(format, args...))
}

// Join puts separator between those parts that are not empty.
func Join(separator string, parts ...Text) Text {
	var joined Text
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, Plain.Text(separator)...)
		}
		joined = append(joined, part...)
	}
	return joined
}

// Width returns how many columns the text takes.
func (t Text) Width() int {
	width := 0
	for _, s := range t {
		width += s.width
	}
	return width
}

// Truncate cuts the text to width columns, ending it in an ellipsis.
func (t Text) Truncate(width int) Text {
	if t.Width() <= width {
		return t
	}
	room := width - 1
	for i, s := range t {
		if s.width <= room {
			room -= s.width
			continue
		}
		end := 0
		for graphemes := uniseg.NewGraphemes(s.text); graphemes.Next() && graphemes.Width() <= room; {
			room -= graphemes.Width()
			_, end = graphemes.Positions()
		}
		return slices.Concat(t[:i], s.style.Text(s.text[:end]+"…"))
	}
	return t
}
