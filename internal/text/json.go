package text

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// EscapeJSON returns the same JSON value with escapes for the control characters that JSON allows as they are,
// and for U+FFFE and U+FFFF. Terminals obey some of those, and a YAML parser refuses most.
func EscapeJSON(data []byte) []byte {
	escaped := make([]byte, 0, len(data))
	for {
		i := bytes.IndexFunc(data, func(r rune) bool { return r > '~' && Unsafe(r) || breaksYAML(r) })
		if i < 0 {
			return append(escaped, data...)
		}
		r, size := utf8.DecodeRune(data[i:])
		escaped = fmt.Appendf(append(escaped, data[:i]...), `\u%04x`, r)
		data = data[i+size:]
	}
}

// Storable returns text with Go's escapes, such as \x7f, for the characters that would make `kubectl get -o yaml` fail.
// All other text, with newlines and tabs, is returned as it is.
func Storable(text string) string {
	return escape(text, breaksYAML)
}

// breaksYAML reports the characters that JSON leaves as they are, and that a YAML parser then refuses or, for U+0085,
// takes for a line break. kubectl makes its YAML by parsing JSON as YAML.
func breaksYAML(r rune) bool {
	return r >= '\x7f' && r <= '\u009f' || r == '\ufffe' || r == '\uffff'
}
