package celenv

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/google/cel-go/common/types/ref"
)

// regexSearch returns the work of running a pattern of some size over a text of some length.
type regexSearch func(length, size work) work

var regexSearches = map[string]regexSearch{
	"matches": searchOnce,
	"find":    searchOnce,
	// For each match, the search may scan all the rest of the text to find where the match ends.
	"findAll": func(length, size work) work { return searchOnce(length, size)*(1+length/32) + length*perItem },
}

func searchOnce(length, size work) work { return (length + 1) * size }

// ignoresCase finds the case-insensitive flag, which makes the parser look up every character of a range.
var ignoresCase = regexp.MustCompile(`\(\?[a-zA-Z]*i`)

// compilingRegex is the price of a call whose pattern is computed, so that it is compiled every time.
func compilingRegex(search regexSearch) price {
	return func(m *meter, args []ref.Val) {
		pattern := text(args[1])
		m.spend(work(len(pattern)) * perCall / 2)
		largeClasses := strings.Count(pattern, `\p`) + strings.Count(pattern, `\P`)
		m.spend(work(largeClasses) * 100 * perCall)
		if ignoresCase.MatchString(pattern) {
			m.spend(work(largeClasses+wideRanges(pattern)) * 5000 * perCall)
		}
		size := regexSize(pattern)
		m.spend(size*perCall + search(length(args[0]), size))
	}
}

// wideRanges is no less than the number of ranges in a pattern that end beyond ASCII.
func wideRanges(pattern string) (count int) {
	for _, after := range strings.Split(pattern, "-")[1:] {
		if strings.HasPrefix(after, `\x`) || after != "" && after[0] >= 0x80 {
			count++
		}
	}
	return count
}

// regexSize is about the number of instructions that a pattern compiles to, which counted repeats multiply.
func regexSize(pattern string) work {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		// The call reports it.
		return 0
	}
	return sizeOf(parsed)
}

func sizeOf(node *syntax.Regexp) work {
	size := work(1)
	if node.Op == syntax.OpLiteral {
		size = work(len(node.Rune))
	}
	for _, part := range node.Sub {
		size += sizeOf(part)
	}
	if node.Op == syntax.OpRepeat {
		size *= work(max(node.Min, node.Max, 1))
	}
	return size
}
