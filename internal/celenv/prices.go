package celenv

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// price charges for the most that a call can do with its arguments, of which a receiver is the first. They may be of any type.
type price func(m *meter, args []ref.Val)

var comparisons = []string{"_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_"}

// prices classifies every function of the dialect. It has nil for one whose work does not depend on its arguments.
var prices = sync.OnceValue(func() map[string]price {
	all := map[string]price{}
	add := func(cost price, functions string) {
		for function := range strings.FieldsSeq(functions) {
			all[function] = cost
		}
	}
	add(nil, `!_ -_ _-_ _*_ _/_ _%_ _&&_ _||_ _?_:_ _?._ _[_] _[?_] @not_strictly_false __not_strictly_false__ cel.@block type
		optional.none optional.of optional.ofNonZeroValue hasValue value or orValue first last
		math.abs math.bitAnd math.bitNot math.bitOr math.bitShiftLeft math.bitShiftRight math.bitXor math.ceil math.floor
		math.isFinite math.isInf math.isNaN math.round math.sign math.sqrt math.trunc
		family isGlobalUnicast isLinkLocalMulticast isLinkLocalUnicast isLoopback isUnspecified masked prefixLength major minor patch
		format.byte format.date format.datetime format.dns1035Label format.dns1035LabelPrefix format.dns1123Label format.dns1123LabelPrefix
		format.dns1123Subdomain format.dns1123SubdomainPrefix format.labelValue format.qualifiedName format.uri format.uuid`)
	add(scanning, "size dyn startsWith endsWith format.named")
	add(comparing, strings.Join(comparisons, " "))
	add(traversing(perComparedByte), "isSorted max min sum math.@max math.@min compareTo isGreaterThan isLessThan")
	add(traversing(1), `bool bytes double int string uint charAt lowerAscii upperAscii substring trim flatten
		getEscapedPath getHost getHostname getPort getQuery getScheme`)
	add(traversing(10), `duration timestamp strings.quote cidr containsCIDR containsIP ip ip.isCanonical isCIDR isIP
		isURL url isSemver semver validate`)
	add(copyingItems, "reverse slice optional.unwrap unwrapOpt")
	add(zoned, "getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear getHours getMilliseconds getMinutes getMonth getSeconds")
	add(parsingQuantity, "quantity isQuantity")
	// parsingQuantity keeps every quantity to a few hundred digits.
	add(func(m *meter, _ []ref.Val) { m.spend(perCall) }, "add sub sign asInteger isInteger asApproximateFloat")
	add(adding, "_+_")
	add(func(m *meter, args []ref.Val) { lookingFor(m, args[0], args[1]) }, "@in in _in_")
	add(func(m *meter, args []ref.Val) { lookingFor(m, args[1], args[0]) }, "includes")
	add(indexing, "indexOf lastIndexOf")
	add(searching, "contains")
	add(replacing, "replace")
	add(splitting, "split")
	add(joining, "join")
	add(formatting, "format")
	add(pairing, "distinct sets.contains sets.equivalent sets.intersects")
	add(sorting, "sort @sortByAssociatedKeys")
	add(func(m *meter, args []ref.Val) { m.spend(perCall * max(integer(args[0]), 0)) }, "lists.range")
	add(func(m *meter, args []ref.Val) { m.traverse(args[1], 1) }, "cel.@mapInsert")
	add(findingCondition, ConditionFunction)
	for function, search := range regexSearches {
		all[function] = compilingRegex(search)
	}
	return all
})

func text(value ref.Val) string {
	found, _ := value.(types.String)
	return string(found)
}

func integer(value ref.Val) work {
	found, _ := value.(types.Int)
	return work(found)
}

// scanning reads the bytes of its last argument, and does not look inside a list or a map.
func scanning(m *meter, args []ref.Val) {
	m.spend(length(args[len(args)-1]) * perComparedByte)
}

func traversing(perByte work) price {
	return func(m *meter, args []ref.Val) {
		for _, arg := range args {
			m.traverse(arg, perByte)
		}
	}
}

// comparing stops at the end of the shorter value, and at once if two lists or maps differ in size.
func comparing(m *meter, args []ref.Val) {
	if items(args[0]) == items(args[1]) {
		m.traverse(args[0], perComparedByte)
		m.traverse(args[1], perComparedByte)
	}
}

func copyingItems(m *meter, args []ref.Val) {
	m.spend(items(args[0]) * perItem)
}

// adding does not charge for a list on the left, which is not copied. A loop adds to its result that way.
func adding(m *meter, args []ref.Val) {
	m.spend(length(args[0]) + length(args[1]) + items(args[1])*perItem)
}

// zoned may read a time zone's file.
func zoned(m *meter, args []ref.Val) {
	if len(args) > 1 {
		m.spend(30*perCall + length(args[1]))
	}
}

// maxQuantityDigits is far beyond any real quantity. Parsing 1e-999999999, or comparing 1e999999999, writes out all the digits.
const maxQuantityDigits = 400

func parsingQuantity(m *meter, args []ref.Val) {
	source := text(args[0])
	m.spend(perCall + work(len(source)))
	suffix := strings.TrimLeft(source, "+-.0123456789")
	digits := work(len(source) - len(suffix))
	if strings.HasPrefix(suffix, "e") || strings.HasPrefix(suffix, "E") {
		if exponent, err := strconv.ParseInt(suffix[1:], 10, 64); err == nil {
			digits += math.Abs(work(exponent))
		}
	}
	if digits > maxQuantityDigits {
		m.spend(math.Inf(1))
	}
}

// lookingFor compares a value with each entry of a list, or hashes it for a map.
func lookingFor(m *meter, wanted, container ref.Val) {
	each := m.traverse(wanted, perComparedByte)
	if _, isMap := container.(traits.Mapper); !isMap {
		m.spend(each*items(container) + length(container)*perComparedByte)
	}
}

// indexing tries a string at each position of another, character by character.
func indexing(m *meter, args []ref.Val) {
	lookingFor(m, args[1], args[0])
	m.spend(length(args[0]) * (1 + length(args[1])/8))
}

// searching uses Go's string search, which compares whole strings only where their hashes agree.
func searching(m *meter, args []ref.Val) {
	m.spend(length(args[0]) * (1 + length(args[1])/256))
}

// occurrences counts the second argument in the first, up to the limit that a later argument may give.
func occurrences(m *meter, args []ref.Val, limitAt int) work {
	searching(m, args)
	count := work(strings.Count(text(args[0]), text(args[1])))
	if len(args) > limitAt && integer(args[limitAt]) >= 0 {
		return min(count, integer(args[limitAt]))
	}
	return count
}

func replacing(m *meter, args []ref.Val) {
	m.spend(occurrences(m, args, 3) * (1 + length(args[2])))
}

func splitting(m *meter, args []ref.Val) {
	m.spend(occurrences(m, args, 2) * perItem)
}

func joining(m *meter, args []ref.Val) {
	m.traverse(args[0], 1)
	if len(args) > 1 {
		m.spend(items(args[0]) * length(args[1]))
	}
}

var formatPrecision = regexp.MustCompile(`%\.[0-9]+`)

// formatting sets up a locale for each number, and pads it to its precision.
func formatting(m *meter, args []ref.Val) {
	m.spend(length(args[0])*10 + items(args[1])*20*perCall)
	m.traverse(args[1], 10)
	for _, clause := range formatPrecision.FindAllString(text(args[0]), -1) {
		// Too many digits give infinity.
		digits, _ := strconv.ParseFloat(clause[len("%."):], 64)
		m.spend(digits * 10)
	}
}

// pairing compares each entry of one list with each of another, or of the same.
func pairing(m *meter, args []ref.Val) {
	m.spend(items(args[0]) * perItem)
	m.spend(items(args[0]) * m.traverse(args[len(args)-1], perComparedByte))
}

func sorting(m *meter, args []ref.Val) {
	m.spend(math.Log2(items(args[0])+1) * m.traverse(args[len(args)-1], perComparedByte))
}

// findingCondition looks at each condition's type, and copies the fields of one.
func findingCondition(m *meter, args []ref.Val) {
	optional, ok := args[0].(*types.Optional)
	if !ok || !optional.HasValue() {
		return
	}
	list, ok := optional.GetValue().(traits.Lister)
	if !ok {
		return
	}
	m.spend(items(list) * (perItem + length(args[1])*perComparedByte))
	widest := work(0)
	for entries := list.Iterator(); entries.HasNext() == types.True; {
		widest = max(widest, items(entries.Next()))
	}
	m.spend(widest * perItem)
}
