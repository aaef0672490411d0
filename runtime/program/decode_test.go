package program_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"
	kubejson "sigs.k8s.io/json"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/program"
)

func TestOnlyWhatRulesReadIsDecoded(t *testing.T) {
	const subject = `{"metadata":{"name":"a","labels":{"k":"v"},"annotations":{"x/y":"1","z":"2"}},
		"spec":{"template":{"big":1}},"status":{"phase":"A","other":1,"conditions":[{"type":"Ready"}]}}`
	for expression, want := range map[string]string{
		"object.status.phase == 'A'":                "{metadata: {name: a, annotations: {}}, status: {phase: A}}",
		"has(object.spec.template)":                 "{metadata: {name: a, annotations: {}}, spec: {template: {}}}",
		"object.metadata.annotations['x/y'] == '1'": "{metadata: {name: a, annotations: {x/y: '1'}}}",
		"'z' in object.metadata.annotations":        "{metadata: {name: a, annotations: {x/y: '1', z: '2'}}}",
		"condition(object, 'Ready').status == ''":   "{metadata: {name: a, annotations: {}}, status: {conditions: [{type: Ready}]}}",
		"object[object.status.phase] == 1":          subject,
	} {
		decoded := program.NewDecoder(compile(t, fmt.Sprintf("rules: [{operation: A, expression: %q}]", expression))).Decode(subject)
		NewWithT(t).Expect(decoded).To(Equal(object(t, strings.ReplaceAll(want, "\t", " "))), expression)
	}
}

// generator makes expressions and objects over the same few keys, so that paths often hit, miss and meet wrong types.
type generator struct{ *rand.Rand }

func (g generator) pick(options ...string) string { return options[g.IntN(len(options))] }

func (g generator) key() string { return g.pick("a", "b", "status", "conditions") }

func (g generator) value(depth int) any {
	switch roll := g.IntN(10); {
	case depth > 0 && roll < 7:
		fields := map[string]any{}
		for range g.IntN(7) {
			fields[g.key()] = g.value(depth - 1)
		}
		return fields
	case depth > 0 && roll < 8:
		return []any{g.value(depth - 1), map[string]any{"type": "a", "status": "b"}}
	default:
		return []any{nil, true, 1, 1.5, "a", "b"}[g.IntN(6)]
	}
}

func (g generator) path(roots []string, depth int) string {
	steps := []string{g.pick(roots...)}
	for range g.IntN(4) {
		if depth > 0 && g.IntN(10) == 0 {
			steps = append(steps, "["+g.path(roots, depth-1)+"]")
		} else {
			steps = append(steps, strings.ReplaceAll(g.pick(".K", ".K", ".?K", "['K']", "[?'K']", "[0]"), "K", g.key()))
		}
	}
	return strings.Join(steps, "")
}

func (g generator) test(roots []string, depth int) string {
	path := g.path(roots, depth)
	forms := []string{
		"has(P.K)", "has(P.K)", "P == 'a'", "P == Q", "P.hasValue()", "P.?K.orValue(Q) == 'a'", "size(P) > 1", "'K' in P", "type(P) == map",
		"condition(P, 'a').status == 'b'", "[P][0].K == 1", "{'x': P}.x.?K.hasValue()", "(has(Q.K) ? P : Q).K == 'a'",
		"P.?K.optMap(m, has(m.a)).orValue(false)", "[Q].exists(object, has(object.K))", "dyn(P).K == true",
	}
	if depth > 0 {
		inner := append(slices.Clone(roots), "x")
		forms = append(forms, "P.exists(x, "+g.test(inner, depth-1)+")", "cel.bind(x, P, "+g.test(inner, depth-1)+")",
			g.test(roots, depth-1)+g.pick(" || ", " && ")+g.test(roots, depth-1))
	}
	return strings.NewReplacer("P", path, "Q", g.path(roots, depth), "K", g.key()).Replace(g.pick(forms...))
}

func (g generator) ruleSet() *v1alpha1.OperationRuleSet {
	roots := []string{"object", "object", "variables.v"}
	return &v1alpha1.OperationRuleSet{Spec: v1alpha1.OperationRuleSetSpec{
		Variables:   []v1alpha1.Variable{{Name: "v", Expression: g.path([]string{"object.?a", "object.status"}, 0)}},
		RuleDetails: v1alpha1.RuleDetails{MessageExpression: g.path([]string{"object.b.a"}, 0)},
		Rules:       []v1alpha1.Rule{{Operation: "A", Expression: g.test(roots, 1)}},
	}}
}

// checkSelectiveDecoding returns the verdict, and whether anything was left out.
func checkSelectiveDecoding(t *testing.T, rules *v1alpha1.OperationRuleSet, compiled *program.Program, data []byte) (program.Verdict, bool) {
	t.Helper()
	whole, err := program.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	selected := program.NewDecoder(compiled).Decode(string(data))
	want, got := compiled.Evaluate(whole), compiled.Evaluate(selected)
	if !reflect.DeepEqual(got.Findings, want.Findings) || len(got.Failures) != len(want.Failures) {
		t.Fatalf("on %s\nrules %+v\ngive %+v on the whole and %+v on %v", data, rules.Spec, want.Findings, got.Findings, selected)
	}
	return want.Rules[0], !reflect.DeepEqual(whole, selected)
}

func TestSelectiveAndFullDecodingGiveTheSameResults(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	cache := program.NewCache()
	selective := map[program.Verdict]int{}
	for range 1000 {
		rules := g.ruleSet()
		compiled := cache.Compile(rules)
		for range 20 {
			data, _ := json.Marshal(map[string]any{"a": g.value(3), "b": g.value(3), "status": g.value(3)})
			if verdict, trimmed := checkSelectiveDecoding(t, rules, compiled, data); trimmed {
				selective[verdict]++
			}
		}
	}
	NewWithT(t).Expect(selective).To(And(HaveLen(3), HaveEach(BeNumerically(">", 200))), "every verdict must be well tried on a trimmed object")
}

func withoutNulls(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if value[key] = withoutNulls(field); field == nil {
				delete(value, key)
			}
		}
	case []any:
		for i := range value {
			value[i] = withoutNulls(value[i])
		}
	}
	return value
}

// FuzzDecode holds Decode to Kubernetes' own decoder, and the selective decoder to Decode.
func FuzzDecode(f *testing.F) {
	for seed, data := range []string{
		`{"a":{"b":[1,2.5,null,{"a":null}]},"status":{"conditions":[{"type":"a","status":"b"}]}}`,
		`{"\u0061":"\ud83d\ude00\n\"","b":-0,"c":1e3,"d":9223372036854775808}`, ` {"a" : [ ] } `, `[]`, `{"a":`,
	} {
		f.Add([]byte(data), uint64(seed))
	}
	cache := program.NewCache()
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		got, err := program.Decode(data)
		var want map[string]any
		duplicates, wantErr := kubejson.UnmarshalStrict(data, &want, kubejson.DisallowDuplicateFields)
		if !json.Valid(data) && err == nil {
			t.Fatalf("Decode accepted %q", data)
		}
		// The API server sends none of these.
		if wantErr != nil || want == nil || len(duplicates) > 0 || !utf8.Valid(data) || strings.Contains(fmt.Sprint(want), "\uFFFD") {
			return
		}
		if err != nil || !reflect.DeepEqual(got, withoutNulls(want)) {
			t.Fatalf("Decode(%q) = %#v, %v; want %#v", data, got, err, want)
		}
		rules := generator{rand.New(rand.NewPCG(seed%256, 0))}.ruleSet()
		checkSelectiveDecoding(t, rules, cache.Compile(rules), data)
	})
}
