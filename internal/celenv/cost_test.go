package celenv

import (
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	. "github.com/onsi/gomega"
)

func TestEveryFunctionHasAPrice(t *testing.T) {
	NewWithT(t).Expect(slices.Sorted(maps.Keys(prices()))).To(Equal(slices.Sorted(maps.Keys(Untyped().Functions()))),
		"work out the most that each new function can do with its arguments, classify it in prices.go, and add a case below")
}

// An overload may do more than the others of its name, as one that reverses a string would beside the one for lists.
func TestNoFunctionHasGainedAnOverload(t *testing.T) {
	total := 0
	for _, function := range Untyped().Functions() {
		total += len(function.OverloadDecls())
	}
	NewWithT(t).Expect(total).To(Equal(390), "check that each new overload is covered by its function's price")
}

// hostile is a subject that an API server would store, but for having all of these at once.
func hostile(t testing.TB) cel.Activation {
	numbers, wide := make([]any, 20_000), map[string]any{"type": "Ready"}
	var deep any = numbers
	for i := range numbers {
		numbers[i], wide[fmt.Sprint(i)] = int64(i), ""
	}
	for range 5000 {
		deep = []any{deep}
	}
	activation, err := cel.NewActivation(map[string]any{ObjectName: map[string]any{
		"long": strings.Repeat("a", 1<<20), "medium": strings.Repeat("a", 50_000), "digits": strings.Repeat("9", 1<<20),
		"numbers": numbers, "deep": deep, "small": map[string]any{"a": int64(1)}, "status": map[string]any{"conditions": []any{wide}},
		"repeats": strings.Repeat("a{1000}", 3000), "classes": strings.Repeat(`\pL`, 20_000), "folded": "(?i)" + strings.Repeat(`[B-\x{1E942}]`, 1000),
	}})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return activation
}

// doubled binds x to a value that has been put through a step 40 times, and evaluates the body.
func doubled(first, step, body string) string {
	return "cel.bind(x, " + first + ", " + strings.Repeat("cel.bind(x, "+step+", ", 40) + body + strings.Repeat(")", 41)
}

func shared(body string) string { return doubled("dyn([1])", "dyn([x, x])", body) }

func repeated(body string) string { return "object.numbers.all(i, [" + body + "].size() == 1)" }

func runaways() map[string]string {
	cases := map[string]string{
		"strings that double":   doubled("dyn('a')", "x + x", "x"),
		"bytes that double":     doubled("b'a'", "x + x", "x"),
		"lists that double":     doubled("[1]", "x + x", "x"),
		"quotes that double":    doubled(`'"'`, "strings.quote(x)", "x"),
		"formats that double":   doubled("'a'", "'%s%s'.format([x, x])", "x"),
		"joins that double":     doubled("'a'", "[x, x].join()", "x"),
		"maps that share":       doubled("dyn({})", "dyn({'a': x, 'b': x})", "x == x"),
		"nested replacements":   "'aaaaaaaaaa'" + strings.Repeat(".replace('a', 'aaaaaaaaaa')", 12),
		"a loop with long body": repeated(strings.Repeat("!has(object.a) && ", 100) + "true"),
	}
	for _, source := range []string{
		"quantity('1e999999999').isGreaterThan(quantity('1'))", "quantity('1E+999999999').add(1)", "quantity('1e-999999999')",
		"isQuantity('1e-999999999')", "quantity(object.digits)",
		"lists.range(90000).distinct()", "object.numbers.distinct()", "lists.range(999999)",
		"sets.contains(object.numbers, object.numbers)", "sets.equivalent(object.numbers, object.numbers)", "sets.intersects(object.numbers, object.numbers)",
		"object.long.replace('a', object.long)", "object.long.replace('', object.long, 100000)", "object.long.split('')",
		"object.numbers.map(i, '').join(object.long)", "object.numbers.map(i, object.long).join()", "object.numbers.map(i, object.long).sort()",
		"object.numbers.sortBy(i, object.long)", "object.long.indexOf(object.medium + 'b')", "object.long.lastIndexOf(object.medium + 'b')",
		"object.long.contains(object.medium + 'b')", "'%.999999e'.format([1.0])", "object.deep.flatten(9999)", "'%s'.format([object.deep])",
		"object.long.matches('(a{1,500})*b')", "object.long.find('(a{1,500})*b')", "object.medium.findAll('a*b|a')", "object.medium.findAll('a*b|' + 'a', -1)",
		"object.long.matches(object.medium)", "''.matches(object.repeats)", "''.find(object.classes)", "''.matches(object.folded)",
		"object.numbers.all(a, object.numbers.all(b, true))", "object.numbers.all(i, a, object.numbers.all(j, b, true))",
		"object.numbers.map(a, object.numbers.filter(b, false))", "object.numbers.exists_one(a, object.numbers.exists_one(b, false))",
		"lists.range(90000).distinct() == [] || true",
		"cel.bind(u, url('/?' + object.medium), " + repeated("u.getQuery()") + ")", "cel.bind(u, url('/' + object.medium), " + repeated("u == u") + ")",
		"cel.bind(v, semver('1.0.0-' + object.medium), " + repeated("v.compareTo(v)") + ")",
	} {
		cases[source] = source
	}
	for _, body := range []string{
		"x", "optional.of(x)", "x == x", "x != x", "optional.of(x) == optional.of(x)", "x in [x]", "[x].indexOf(x)", "[x].lastIndexOf(x)", "[x].includes(x)",
		"[x, x].distinct()", "sets.contains([x], [x])", "x.flatten(99)", "'%s'.format([x])", "[1, 2].transformMapEntry(i, v, {x: 1})",
	} {
		cases["on a list that shares its parts: "+body] = shared(body)
	}
	for _, body := range []string{
		"size(object.long)", "object.long == object.long", "object.long < object.long", "object.long.startsWith(object.long)", "object.long.endsWith(object.long)",
		"object.long in ['a', 'b']", "object.long in object.small", "object.small[object.long]", "object.small[?object.long]", "{object.long: 1}",
		"object.long.charAt(0)", "object.long.substring(1)", "object.long.lowerAscii()", "object.long.upperAscii()", "object.long.trim()",
		"bytes(object.long)", "int(object.digits)", "uint(object.digits)", "double(object.digits)", "bool(object.long)", "duration(object.digits)", "timestamp(object.long)",
		"isURL(object.long)", "isIP(object.long)", "isCIDR(object.long)", "isSemver(object.long)", "isQuantity(object.long)", "format.dns1123Label().validate(object.long)",
		"timestamp(0).getHours('Europe/Oslo')", "'%f'.format([1.0])", "condition(object, 'Ready')", "object.status == object.status", "-1 in object.numbers",
		"object.numbers.reverse()", "object.numbers.slice(0, 20000)", "object.numbers.sum()", "object.numbers.max()", "object.numbers.isSorted()", "math.least(object.numbers)",
	} {
		cases["in a loop: "+body] = repeated(body)
	}
	return cases
}

// Without its price, each of these takes from seconds to years. The bound on allocation is what shows here that little was done.
func TestRunawayEvaluationsAreRefused(t *testing.T) {
	subject := hostile(t)
	for name, source := range runaways() {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			expression, err := Compile(source)
			g.Expect(err).NotTo(HaveOccurred())
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err = expression.Eval(subject)
			runtime.ReadMemStats(&after)
			g.Expect(err).To(MatchError(ErrCostLimit))
			// To count a string's characters, CEL converts it to runes. Go leaves that conversion out, except under the race detector.
			if source == repeated("size(object.long)") && raceDetector() {
				return
			}
			g.Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 128<<20))
		})
	}
}

func raceDetector() bool {
	build, _ := debug.ReadBuildInfo()
	return slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestATypeThatDoublesIsRefusedBeforeItIsChecked(t *testing.T) {
	for _, step := range []string{"{x: x}", "[x].map(y, {y: y})", "{x: 1}.transformMap(k, v, k)"} {
		_, err := Compile(doubled("1", step, "true"))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("nests maps")), step)
	}
}

func BenchmarkRefusal(b *testing.B) {
	subject := hostile(b)
	for name, source := range runaways() {
		expression, err := Compile(source)
		NewWithT(b).Expect(err).NotTo(HaveOccurred())
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = expression.Eval(subject)
			}
		})
	}
}

// Metered calls are dispatched by our own code, so each must give what CEL gives without it, errors included.
func TestMeteringChangesNoResult(t *testing.T) {
	subject := hostile(t)
	for _, source := range []string{
		"quantity('1.5e3').add(quantity('8Ei')).isGreaterThan(quantity('100m'))", "isQuantity(object.long)", "isQuantity('1e')", "quantity('1E').sub(1).asInteger()",
		"size(object.long + object.long)", "object.long.contains('b')", "object.long.matches('^a+$')", "object.long.replace('a', 'bc', 2).size()", "object.long.split('', 3).size()",
		"object.numbers.filter(i, i % 2 == 0).size()", "object.numbers == object.numbers", "object.numbers != []", "object.numbers.sort()[5]", "19999 in object.numbers",
		"lists.range(200).distinct().size()", "lists.range(90000).size()", "lists.range(-1)", "[[1], [2]].flatten()", "[2, 1].sortBy(x, -x)", "sets.intersects([1], [2, 1])",
		"'a1 b22'.findAll('[0-9]+')", "'a1 b22'.findAll('[0-9]' + '+', 1)", "'Ab'.matches('(?i)' + '[a-z]+')", "'a'.matches('(' + '')", "object.small.matches('a')",
		"'%d of %.2f'.format([1, 2.0])", "['a', 'b'].join('-').indexOf('b')", "timestamp(0).getHours('+01:00')", "url('https://a/b?c=d').getQuery()", "semver('1.0.0') == semver('1.0.0')",
		"['a', 'b'].map(k, object.small[?k])", "['a'].map(k, {k: object.small[[k][0]]})", "['b'].map(k, object.small[k])", "[0].map(i, object.numbers[object.numbers[i + 1]])",
		"object.small.transformMap(k, v, v + 1)", "cel.bind(k, 'a', has(object.small[k].b))", "object.small.a in [1, 2]", "object.small.a in []", "int('1') + object.small.a",
		"object.small + object.small", "object.missing + 1", "size(object.small.a)", "object.small < object.small", "object.small.a.lowerAscii()", "optional.of(1) == object.small.?a",
		"condition(object, 'Ready').type",
	} {
		t.Run(source, func(t *testing.T) {
			g := NewWithT(t)
			expression, err := Compile(source)
			g.Expect(err).NotTo(HaveOccurred())
			plain, err := Untyped().Program(expression.AST(), cel.EvalOptions(cel.OptOptimize))
			g.Expect(err).NotTo(HaveOccurred())
			want, _, wantErr := plain.Eval(subject)
			got, err := expression.Eval(subject)
			g.Expect(fmt.Sprint(err)).To(Equal(fmt.Sprint(wantErr)))
			if err == nil {
				g.Expect(types.Format(got)).To(Equal(types.Format(want)))
			}
		})
	}
}
