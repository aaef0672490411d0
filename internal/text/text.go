// Package text words the messages that the three programs have in common, and escapes the text in them.
package text

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// DidYouMean returns `; did you mean "x"?` for the candidate nearest to name, or "" if none is near.
func DidYouMean(name string, candidates []string) string {
	best, bestDistance := "", len(name)/3+2
	if len(name) <= 4 {
		bestDistance = min(len(name), 3)
	}
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if max(len(name)-len(candidate), len(candidate)-len(name)) >= bestDistance {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}

// Printable returns text with Go's escapes for the characters that could command a terminal or reorder what it shows.
func Printable(text string) string {
	return escape(text, Unsafe)
}

func escape(text string, needed func(rune) bool) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, needed) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if needed(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// Unsafe reports whether r could move the cursor, command the terminal or reorder what is shown.
func Unsafe(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Count returns "1 rule" or "2 rules", for a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// WithoutURL leaves out the URL of a failed request, which would bury what went wrong.
func WithoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
