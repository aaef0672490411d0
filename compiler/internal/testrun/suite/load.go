package suite

import (
	"slices"
	"time"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// Codes of findings about suites.
const (
	// CodeNoTests is a suite, a timeline or a run that would pass without checking anything.
	CodeNoTests diag.Code = "no-tests"
	// CodeUnknownOperation is an operation that no rule of the ruleset names.
	CodeUnknownOperation diag.Code = "unknown-operation"
	// CodeInvalidFixture is a subject of the wrong kind, or one that breaks its schema.
	CodeInvalidFixture diag.Code = "invalid-fixture"
)

// DefaultStart returns the time at which a timeline begins unless it names another.
func DefaultStart() time.Time {
	return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
}

// Load checks a RuleTest document against the ruleset that it names and that ruleset's schema.
func Load(document *source.Document, ruleSet *v1alpha1.OperationRuleSet, schemas *schema.Catalog) Suite {
	var file RuleTest
	if faults := document.DecodeStrict(&file); len(faults) > 0 {
		return Suite{Faults: faults}
	}
	l := &loader{ruleSet: ruleSet, schemas: schemas, files: map[string]*state{}, podDefaults: file.PodDefaults}
	if len(file.Cases)+len(file.Timelines) == 0 {
		l.errorf(document.Position(""), CodeNoTests, "the suite has no cases and no timelines")
	}
	if l.fixture = l.readFixture(document, file.Fixture); len(l.Faults) > 0 {
		return l.Suite
	}
	for i, item := range document.Items("cases") {
		l.add(item, func(test *Test) { l.loadCase(test, item, file.Cases[i]) })
	}
	for i, item := range document.Items("timelines") {
		l.add(item, func(test *Test) { l.loadTimeline(test, item, file.Timelines[i]) })
	}
	return l.Suite
}

type loader struct {
	Suite
	ruleSet *v1alpha1.OperationRuleSet
	schemas *schema.Catalog
	// fixture is the suite's own, and nil if it has none.
	fixture     *state
	files       map[string]*state
	names       []string
	podDefaults PodIdentity
}

func (l *loader) errorf(at diag.Position, code diag.Code, format string, args ...any) {
	l.Faults = append(l.Faults, diag.Errorf(at, code, format, args...))
}

// add keeps the test that fill describes, if that finds no fault.
func (l *loader) add(item *source.Document, fill func(*Test)) {
	before := len(l.Faults)
	test := &Test{Name: item.String("name"), Position: item.Position("")}
	switch {
	case test.Name == "":
		l.errorf(test.Position, diag.MissingKey, "name is required")
	case slices.Contains(l.names, test.Name):
		l.errorf(item.Position("name"), diag.InvalidValue, "the suite already has a test named %q", test.Name)
	}
	l.names = append(l.names, test.Name)
	if fill(test); len(l.Faults) == before {
		l.Tests = append(l.Tests, test)
	}
}

func (l *loader) loadCase(test *Test, item *source.Document, c Case) {
	test.enable = l.enabled(item, c.Enable)
	subject := l.decode(l.subject(item, c.Fixture))
	test.Events = []Event{{
		Object:   subject,
		Pods:     l.pods(item, c.Pods, subject),
		document: item,
		active:   l.expectations(item, "expect", c.Expect),
		unknown:  l.operations(item, "unknown", c.Unknown),
	}}
	for _, entry := range item.Items("expect") {
		if entry.Has("stalled") {
			l.errorf(entry.KeyPosition("stalled"), diag.UnknownKey, "only a timeline can assert stalled: a case has no clock")
		}
	}
}

// subject returns the item's own fixture or else the suite's, with the item's patch.
func (l *loader) subject(item *source.Document, own Fixture) *state {
	subject := l.fixture
	if item.Has("file") || item.Has("object") {
		subject = l.readFixture(item, own)
	} else if subject == nil {
		l.errorf(item.Position(""), diag.MissingKey, "the case has no subject: give it or the suite a file or an object")
	}
	return l.patched(subject, item)
}

func (l *loader) loadTimeline(test *Test, item *source.Document, timeline Timeline) {
	test.Timeline, test.Start, test.Debounce = true, DefaultStart(), DefaultDebounce
	test.enable = l.enabled(item, timeline.Enable)
	if item.Has("start") {
		test.Start = l.time(item, "start")
	}
	if item.Has("debounce") {
		test.Debounce = l.duration(item, "debounce")
	}
	if len(timeline.Steps) == 0 {
		l.errorf(item.Position("steps"), CodeNoTests, "the timeline has no steps")
	}
	story := &story{state: l.fixture}
	for i, step := range item.Items("steps") {
		test.Events = append(test.Events, l.loadStep(story, step, timeline.Steps[i]))
	}
}

func (l *loader) time(item *source.Document, key string) time.Time {
	parsed, err := time.Parse(time.RFC3339, item.String(key))
	if err != nil {
		l.errorf(item.Position(key), diag.InvalidValue, "%s must be a time such as 2026-01-01T00:00:00Z, not %q", key, item.String(key))
	}
	return parsed
}

func (l *loader) duration(item *source.Document, key string) time.Duration {
	parsed, err := time.ParseDuration(item.String(key))
	if err != nil || parsed < 0 {
		l.errorf(item.Position(key), diag.InvalidValue, "%s must be a duration such as 31s, not %q", key, item.String(key))
	}
	return parsed
}
