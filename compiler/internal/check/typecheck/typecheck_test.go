package typecheck_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/check/typecheck"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/internal/celenv"
)

func widget(t testing.TB) *schema.Node {
	t.Helper()
	crds, err := schema.FromPaths([]string{"testdata/widgets.yaml"})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	resource, err := schema.NewCatalog(crds).Lookup(kschema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return resource.Root
}

// harness checks expressions under a fixed set of variables. Each expression's field is its own source.
type harness struct {
	*typecheck.Checker
	t testing.TB
}

func newHarness(t testing.TB, subject *schema.Node) harness {
	variables := [][2]string{
		{"phase", "object.?status.?phase.orValue('None')"},
		{"ready", "condition(object, 'Ready')"},
		{"move", "object.?status.?move"},
		{"moving", "has(object.status.move.to)"},
		{"bare", "object.status.ready"},
		{"named", "object.?status.?parts.orValue([]).filter(p, has(p.note))"},
	}
	var names []string
	for _, variable := range variables {
		names = append(names, variable[0])
	}
	s := harness{typecheck.New(subject, names), t}
	for _, variable := range variables {
		s.Variable(variable[0], s.compile(variable[1]))
	}
	return s
}

func (s harness) compile(source string) typecheck.Expression {
	s.t.Helper()
	code, err := celenv.Compile(source)
	if err != nil {
		s.t.Fatalf("%s: %v", source, err)
	}
	return typecheck.Expression{Field: source, Code: code}
}

// expect compares the findings, each as "code@the source from its position on: message", with patterns.
func (s harness) expect(patterns ...string) {
	s.t.Helper()
	var got []string
	for _, f := range s.Findings {
		got = append(got, fmt.Sprintf("%s@%s: %s", f.Code, string([]rune(f.Field)[f.Offset:]), f.Message))
	}
	var want []any
	for _, pattern := range patterns {
		want = append(want, MatchRegexp("(?s)^"+pattern))
	}
	NewWithT(s.t).Expect(slices.Compact(got)).To(ConsistOf(want...))
}

// eachRule reads a table of lines "expression  =>  pattern  =>  pattern".
func eachRule(t *testing.T, subject *schema.Node, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		parts := strings.Split(strings.TrimSpace(line), "  =>  ")
		t.Run(parts[0], func(t *testing.T) {
			s := newHarness(t, subject)
			s.Rule(s.compile(parts[0]), false)
			s.expect(parts[1:]...)
		})
	}
}

func TestAFieldThatDoesNotExistIsFoundWhereverItIsRead(t *testing.T) {
	eachRule(t, widget(t), `
		object.spec.replica > 0  =>  unknown-field@replica .*object.spec has no field "replica"; did you mean "replicas"
		has(object.status.phsae)  =>  unknown-field@phsae.*did you mean "phase"
		has(object.staus.phase)  =>  unknown-field@staus
		object.?status.?phsae.orValue('') == 'Done'  =>  unknown-field@phsae
		object.?status.phsae.hasValue()  =>  unknown-field@phsae
		object.spec['replica'] > 0  =>  unknown-field@'replica'
		'replica' in object.spec  =>  unknown-field@'replica'
		object.?status.?parts.orValue([]).exists(p, has(p.nte))  =>  unknown-field@nte.*object.status.parts\[\] has no field
		object.?status.?parts.orValue([]).exists(i, p, i > 0 && has(p.nte))  =>  unknown-field@nte
		object.?status.?parts.orValue([]).map(p, {'p': p}).exists(m, has(m.p.nte))  =>  unknown-field@nte
		object.?status.?parts.orValue([]).first().?nte.hasValue()  =>  unknown-field@nte
		(variables.named + variables.named).slice(0, 1).exists(p, has(p.nte))  =>  unknown-field@nte
		cel.bind(s, object.spec, s.replica > 0)  =>  unknown-field@replica
		variables.move.optMap(m, has(m.too)).orValue(false)  =>  unknown-field@too
		has(variables.move.too)  =>  unknown-field@too
		object.?status.orValue({}).?phsae.hasValue()  =>  unknown-field@phsae
		condition(object, 'Ready').staus == 'True'  =>  unknown-field@staus
		variables.ready.raeson == 'X'  =>  unknown-field@raeson
		condition(object.spec, 'Ready').status == 'True'  =>  unknown-field@condition.*object.spec has no field "status"
		has(object.metadata.deletionTimeStamp)  =>  unknown-field@deletionTimeStamp.*"deletionTimestamp"
		has(object.status.move.whither)  =>  unknown-field@whither.*it has done, from, to
		'é' != object.spec.mod  =>  unknown-field@mod:
		variables.phse == 'Done'  =>  unknown-variable@phse.*did you mean "phase"`)
}

func TestValuesHaveTheTypesThatTheyArriveWith(t *testing.T) {
	eachRule(t, widget(t), `
		object.spec.replicas == '3'  =>  wrong-type@== .*is of type int, and never equals a value of type string
		object.spec.replicas > '3'  =>  wrong-type@> .*operator > does not apply to int and string
		object.spec.replicas.startsWith('a')  =>  wrong-type@startsWith
		object.spec.replicas && has(object.status)  =>  wrong-type@replicas .*not bool
		object.spec.replicas * 1.5 > 2.0  =>  wrong-type@\*
		object.spec.ratio * 100.0 > 2.0  =>  wrong-type@\*.*convert it with double
		double(object.spec.ratio) * 100.0 > 2.0
		object.spec.replicas in ['1', '2']  =>  wrong-type@in
		object.spec.mode.exists(c, c == 'a')  =>  wrong-type@exists
		has(object.spec.mode.name)  =>  wrong-type@name.*is of type string, which has no field
		has(object.status.parts.name)  =>  wrong-type@name.*is a list
		has(object.status.parts) && object.status.parts == 'a'  =>  wrong-type@==
		object.?status.?ready.orValue('') > 0  =>  wrong-type@''.*its default
		variables.move == 'a'  =>  wrong-type@==.*orValue
		object.metadata.?deletionTimestamp == null  =>  wrong-type@==.*deletionTimestamp is an optional.*hasValue
		null != variables.move  =>  wrong-type@!=.*hasValue
		object.metadata.?deletionTimestamp.orValue(null) != null
		variables.phase > 1  =>  wrong-type@>
		object.metadata.creationTimestamp < timestamp('2026-01-01T00:00:00Z')  =>  wrong-type@<.*convert it with timestamp
		has(object.status.began) && object.status.began.getHours() > 1  =>  wrong-type@getHours.*convert it with timestamp
		object.spec.surge == true  =>  wrong-type@==.*int or string
		object.spec.replicas  =>  result-type@object.*gives int, not a bool
		object.?status.?move.?done  =>  result-type@.*orValue
		has(object.status.began) && timestamp(object.status.began).getHours() > 1 && object.status.began.startsWith('2')
		object.spec.surge == 1 || object.spec.surge == '25%' || string(object.spec.surge).endsWith('%')
		object.spec.ratio > 1 && object.spec.ratio < 1.5 && object.spec.replicas == 1.0
		object.spec.free.any.thing[0] == 1 || object.spec.free.x.startsWith('a')
		object.spec.inner.kind == 'A' && has(object.spec.inner.metadata.labels.app) && has(object.spec.inner.spec)
		object.metadata.namespace == 'a' && object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == 'B')
		size(object.spec) > 1 && object.spec.exists(key, key.startsWith('r')) && object.spec.replicas != null
		quantity(object.spec.mode).isInteger() || type(object.spec.surge) == string
		{'Fast': 1}[?object.spec.mode].orValue(0) > 0`)
}

func TestAValueOutsideAnEnumNeverMatches(t *testing.T) {
	eachRule(t, widget(t), `
		object.spec.mode == 'fast'  =>  enum-value@'fast'.*object.spec.mode is never "fast"; did you mean "Fast"
		'Quick' != object.spec.mode  =>  enum-value@'Quick'.*it is one of Fast, Slow
		variables.phase in ['Pending', 'Runing']  =>  enum-value@'Runing'
		['Done', 'Runing'].exists(p, p == variables.phase)  =>  enum-value@p ==
		object.?status.?phase == optional.of('Runing')  =>  enum-value@
		variables.ready.status == 'true'  =>  enum-value@'true'.*"True"
		object.?status.?conditions.orValue([]).exists(c, c.status == 'false')  =>  enum-value@'false'
		condition(object, 'Raedy').status == 'True'  =>  enum-value@'Raedy'
		variables.phase in ['None', 'Running'] && object.spec.mode != '' && variables.ready.status != ''
		object.spec.mode.lowerAscii() == 'fast' || object.spec.mode + 'er' == 'Faster'`)
}

func TestAnOptionalFieldNeedsAGuard(t *testing.T) {
	eachRule(t, widget(t), `
		object.status.ready < object.spec.replicas  =>  unguarded-read@ready <
		has(object.status) && object.status.ready > 0  =>  unguarded-read@ready
		has(object.status.ready) || object.status.ready > 0  =>  unguarded-read@ready >
		!has(object.status.ready) && object.status.ready > 0  =>  unguarded-read@ready >
		has(object.status.ready) ? false : object.status.ready > 0  =>  unguarded-read@ready >
		(has(object.status.ready) || has(object.status.phase)) && object.status.ready > 0  =>  unguarded-read@ready >
		object.status.ready > 0 && object.status.ready < 9  =>  unguarded-read@ready >  =>  unguarded-read@ready <
		object.status.?ready.orValue(0) > 0  =>  unguarded-read@status
		object.?status.?ready.value() > 0  =>  unguarded-read@value
		variables.bare > 0  =>  unguarded-read@ready:
		variables.ready.since == 'x'  =>  unguarded-read@since
		object.spec.nullable == 'x'  =>  unguarded-read@nullable
		has(object.metadata.labels) && object.metadata.labels['a/b'] == 'c'  =>  unguarded-read@'a/b'.*\[\?"a/b"\]
		'a' in object.metadata.labels && 'b' in object.metadata.labels  =>  unguarded-read@labels &&  =>  unguarded-read@labels:
		has(object.status.parts) && object.status.parts.exists(p, p.note == 'a')  =>  unguarded-read@note
		variables.named.exists(a, has(a.size) && variables.ready.status == 'True') && variables.named.exists(b, b.size > 0)  =>  unguarded-read@size >
		object.?status.?ready.optMap(v, string(v)).hasValue() && object.?status.?phase.optMap(v, string(v)).value() == 'a'  =>  unguarded-read@value
		object.?status.?phase.optMap(v, string(v)).hasValue() && object.?status.?phase.optMap(v, string(v)).value() == 'a'
		object.?status.?ready.orValue(0) < 1 && object.status.ready == 0  =>  unguarded-read@ready ==`)
}

func TestGuardsAreUnderstood(t *testing.T) {
	eachRule(t, widget(t), `
		has(object.status.ready) && object.status.ready > 0
		object.status.ready > 0 && has(object.status.ready)
		!has(object.status.ready) || object.status.ready == 0
		has(object.status.ready) == false || object.status.ready == 0
		(has(object.status.ready) ? object.status.ready : 0) < object.spec.replicas
		!has(object.status.ready) ? true : object.status.ready == 0
		(has(object.status.ready) ? has(object.status.phase) : false) && object.status.phase == 'Done'
		!(!has(object.status.ready) || !has(object.status.phase)) && object.status.ready > 0 && object.status.phase == 'Done'
		(has(object.status.move.to) || has(object.status.move.done)) && object.status.move.from == 'a'
		has(object.status) && 'ready' in object.status && object.status.ready > 0
		'a/b' in object.metadata.?labels.orValue({}) && object.metadata.labels['a/b'] == 'c'
		has(object.status.parts) && object.status.parts.exists(p, p.name == 'a' && has(p.note) && p.note == 'b')
		has(object.status.parts[0].note) && object.status.parts[0].note == 'a'
		variables.named.exists(p, p.note == 'a') || variables.named.size() > 0 && variables.named[0].note == 'b'
		variables.moving && object.status.move.to == 'a'
		has(object.status.ready) && variables.bare > 0
		variables.move.hasValue() && variables.move.value().from == 'a'
		object.?status.?ready.optMap(n, n > 0).orValue(false)
		object.?status.?ready.or(object.?spec.?replicas).optMap(n, n > 0).orValue(false)
		variables.phase == 'Running' && object.status.?ready.orValue(0) > 0
		object.?status.?ready.orValue(0) > 0 && object.status.ready < 9
		object.?status.?move.?done.orValue(false) && object.status.move.from == 'a'
		has(variables.ready.since) && variables.ready.since == 'x' && variables.ready.reason == variables.ready.message
		object.metadata.name == object.metadata.uid || object.metadata.generation > 1 || object.metadata.creationTimestamp > '2'`)
}

func TestSuspectRulesAreWarnedOf(t *testing.T) {
	eachRule(t, widget(t), `
		true  =>  constant-rule@.*every object
		1 + 1 > 3  =>  constant-rule@.*does not depend
		has(object.status) && false  =>  constant-rule@.*never matches
		has(object.metadata.name) || has(object.status)  =>  constant-rule@.*every object
		variables.phase == 'Done' && variables.phase == 'Running'  =>  constant-rule@.*never matches
		variables.phase != 'Done' || variables.phase != 'Running'  =>  constant-rule@.*every object
		object.spec.replicas != object.spec.replicas  =>  constant-rule@.*never matches
		variables.named.size() >= 0  =>  constant-rule@.*every object
		variables.named.all(p, p.name == 'a')  =>  empty-all@all
		has(object.status.parts) && object.status.parts.all(p, p.name == 'a')  =>  empty-all@all
		variables.named.exists(a, variables.named.exists(b, a.name != b.name && a.note == b.note))  =>  cost-limit@
		lists.range(1000).exists(a, lists.range(1000).exists(b, a + b == object.spec.replicas))  =>  cost-limit@
		variables.named.size() > 0 && variables.named.all(p, p.name == 'a')
		size(variables.named) != 0 && variables.named.all(p, p.name == 'a')
		variables.named != [] && variables.named.all(p, p.name == 'a')
		variables.named.size() == 0 || variables.named.all(p, p.name == 'a')
		object.spec.ports.all(p, p > 0) && ['a', 'b'].all(k, k in object.metadata.?labels.orValue({}))
		object.spec.ports.exists(a, object.spec.ports.exists(b, a < b))
		variables.named.exists(p, p.?tags.orValue([]).exists(tag, tag == 'a'))
		variables.phase == 'Done' || variables.phase == 'Running'
		object.?status.?ready.optMap(v, string(v)) != object.?status.?phase.optMap(v, string(v))
		cel.bind(n, object.spec.replicas + 1, [n]) != cel.bind(n, object.spec.replicas * 2, [n])
		cel.bind(n, object.spec.replicas + 1, [n]) != cel.bind(n, object.spec.replicas + 1, [n])  =>  constant-rule@.*never matches
		variables.named.exists(p, p.name == 'a') && variables.named.exists(p, p.name == 'b')
		condition(object, 'Ready').status == 'True' && condition(object, 'Busy').status == 'False'`)
}

func TestWithoutASchemaOnlyMetadataIsKnown(t *testing.T) {
	eachRule(t, schema.Untyped(), `
		object.status.anything.goes[0] == 1 && object.spec.list.exists(x, x.y) && condition(object, 'A').reason == 'B'
		object.metadata.nome == 'a'  =>  unknown-field@nome
		condition(object, 'A').status == 'true'  =>  enum-value@'true'`)
}

func TestDetailsGiveWhatTheirRoleNeeds(t *testing.T) {
	subject := widget(t)
	for _, c := range []struct {
		role   typecheck.Role
		source string
		want   []string
	}{
		{typecheck.Message, "object.spec.replicas", []string{"result-type@.*gives int, not a string"}},
		{typecheck.Message, "variables.move.?to", nil},
		{typecheck.Label, "object.?spec.?replicas", []string{"result-type@"}},
		{typecheck.Progress, "object.spec.mode", []string{"result-type@.*not a number"}},
		{typecheck.Progress, "variables.moving ? object.spec.ratio : null", nil},
		{typecheck.Started, "object.?status.?began", nil},
		{typecheck.Started, "object.spec.replicas", []string{"result-type@"}},
		{typecheck.Nodes, "object.spec.ports", []string{"result-type@.*list of int"}},
		{typecheck.Nodes, "object.spec.mode", []string{"result-type@"}},
		{typecheck.Nodes, "[variables.move.?to, ?variables.move.?from]", nil},
		{typecheck.Parent, "{'kind': 'A', 'name': object.spec.mode, ?'namespace': variables.move.?to}", nil},
		{typecheck.Parent, "variables.moving ? {'kind': 'A', 'name': 'b'} : {}", nil},
		{typecheck.Parent, "{'kind': 'A', 'name': 'b', 'namspace': 'c'}", []string{`result-type@.*did you mean "namespace"`}},
		{typecheck.Parent, "{'name': object.spec.replicas}", []string{"result-type@.*name is of type int", "result-type@.*has no kind"}},
		{typecheck.Pods, "{'selector': {'matchLabels': {'a': 'b'}}, 'keep': object.spec.replicas / 2 + 1}", nil},
		{typecheck.Pods, "variables.moving ? [{'claim': 'a'}, {'owner': {'kind': 'A', 'name': 'b'}}] + [{'name': 'c'}] : []", nil},
		{typecheck.Pods, "variables.moving ? {'claim': 'a'} : {'name': 'b', ?'namespace': variables.move.?to}", nil},
		{typecheck.Pods, "variables.named.map(p, {'name': p.note})", nil},
		{typecheck.Pods, "variables.move.?to.optMap(to, {'name': to})", nil},
		{typecheck.Pods, "object.spec.mode", []string{"result-type@.*not a map or a list of maps"}},
		{typecheck.Pods, "[object.spec.mode]", []string{"result-type@.*not a map or a list of maps"}},
		{typecheck.Pods, "variables.named.map(p, {'nme': p.note})", []string{`result-type@.*did you mean "name"`}},
		{typecheck.Pods, "{'claim': 1, 'keep': 'two'}", []string{"result-type@.*claim is of type int", "result-type@.*keep is of type string"}},
		{typecheck.Pods, "[{'name': 'a'}, {'claim': 'a', 'name': 'b'}]", []string{"result-type@{'claim'.*exactly one of"}},
		{typecheck.Pods, "{'keep': 1}", []string{"result-type@.*exactly one of"}},
		{typecheck.Pods, "{'owner': {'name': 'a'}}", []string{"result-type@.*the owner has no kind"}},
		{typecheck.Pods, "{'selector': {'app': 'a'}}", []string{`result-type@.*matchLabels and matchExpressions, but no "app"`}},
		{typecheck.Outcome, "variables.moving ? '' : variables.phase == 'Done' ? 'Success' : variables.phase", []string{"enum-value@'Success'"}},
		{typecheck.Outcome, "{'Done': 'Success'}[?variables.ready.reason]", []string{"enum-value@'Success'"}},
		{typecheck.Outcome, "{'Done': 'Success'}[?variables.phase].orValue('Fail')", []string{"enum-value@'Success'", "enum-value@'Fail'"}},
		{typecheck.Outcome, "variables.moving ? optional.of('Fail') : optional.none()", []string{"enum-value@'Fail'"}},
		{typecheck.Outcome, "{'Done': 'Succeeded', 'None': ''}[variables.phase]", nil},
		{typecheck.Outcome, "object.metadata.?labels[?'outcome'].orValue('')", nil},
	} {
		t.Run(c.source, func(t *testing.T) {
			s := newHarness(t, subject)
			s.Detail(s.compile(c.source), c.role)
			s.expect(c.want...)
		})
	}
}

func TestADetailIsGuardedByEveryRuleThatItServes(t *testing.T) {
	s := newHarness(t, widget(t))
	moving, ready := s.Rule(s.compile("variables.moving"), false), s.Rule(s.compile("has(object.status.ready)"), false)
	s.Detail(s.compile("object.status.move.to"), typecheck.Message, moving)
	s.expect()
	s.Detail(s.compile("object.status.move.to"), typecheck.Message, moving, ready)
	s.expect("unguarded-read@to")
}

func TestASelectorMakesSenseOfARuleThatIsAlwaysTrue(t *testing.T) {
	s := newHarness(t, widget(t))
	s.Rule(s.compile("true"), true)
	s.expect()
}
