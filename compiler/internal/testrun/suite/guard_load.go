package suite

import (
	"cmp"
	"iter"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/compiler/internal/load/guard"
	"github.com/inflightops/inflightops/compiler/internal/load/ruleset"
	"github.com/inflightops/inflightops/compiler/internal/load/schema"
	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
)

// GuardSuite is a GuardTest document, loaded.
type GuardSuite struct {
	// Cases are the cases that are sound.
	Cases []*LoadedGuardCase
	// Faults say what is wrong with the others.
	Faults diag.List
	// Fixtures names the files that the suite refers to.
	Fixtures []string
}

// LoadedGuardCase is a guard's case, checked and ready to run. It is immutable.
type LoadedGuardCase struct {
	GuardCase
	Document *source.Document

	subjects []busySubject
	request  guard.Request
}

// busySubject is an entry of inFlight, as a case of its ruleset.
type busySubject struct {
	ruleSet *ruleset.RuleSet
	test    *Test
}

// LoadGuard checks a GuardTest document against the guard that it names, the known rulesets and their schemas.
func LoadGuard(document *source.Document, g *guard.Guard, known iter.Seq[*ruleset.RuleSet], schemas *schema.Catalog) GuardSuite {
	var file GuardTest
	if faults := document.DecodeStrict(&file); len(faults) > 0 {
		return GuardSuite{Faults: faults}
	}
	l := &guardLoader{loader: loader{schemas: schemas, files: map[string]*state{}}, guard: g, known: known}
	var cases []*LoadedGuardCase
	if l.fixture = l.readFixture(document, file.Fixture); len(l.Faults) == 0 {
		for i, item := range document.Items("cases") {
			loaded, before := &LoadedGuardCase{GuardCase: file.Cases[i], Document: item}, len(l.Faults)
			if l.add(item, func(*Test) { l.loadGuardCase(loaded) }); len(l.Faults) == before {
				cases = append(cases, loaded)
			}
		}
	}
	if !slices.ContainsFunc(file.Cases, func(c GuardCase) bool { return c.Expect == Refused }) {
		l.errorf(document.Position("cases"), CodeNoTests, "no case expects Refused, so the suite would pass with a guard that does nothing")
	}
	return GuardSuite{Cases: cases, Faults: l.Faults, Fixtures: l.Fixtures}
}

type guardLoader struct {
	loader
	guard *guard.Guard
	known iter.Seq[*ruleset.RuleSet]
}

func (l *guardLoader) loadGuardCase(loaded *LoadedGuardCase) {
	item := loaded.Document
	switch {
	case loaded.Expect != Allowed && loaded.Expect != Refused:
		l.errorf(item.Position("expect"), diag.InvalidValue, "expect is Allowed or Refused, not %q", loaded.Expect)
	case loaded.Expect == Allowed && item.Has("message"):
		l.errorf(item.KeyPosition("message"), diag.InvalidValue, "a request that is allowed gets no message")
	}
	if len(loaded.InFlight) == 0 {
		l.errorf(item.Position("inFlight"), CodeNoTests, "inFlight needs a subject: with none, every guard allows every request")
	}
	for i, entry := range item.Items("inFlight") {
		loaded.subjects = append(loaded.subjects, l.loadSubject(entry, loaded.InFlight[i]))
	}
	// If a case has no request, report the position of the case itself.
	loaded.request = l.loadRequest(cmp.Or(item.Sub("request"), item), loaded.Request)
}

func (l *guardLoader) loadSubject(item *source.Document, entry InFlight) busySubject {
	name := cmp.Or(entry.RuleSet, l.guard.Spec.Protects.RuleSet)
	if name == "" {
		l.errorf(item.Position(""), diag.MissingKey, "ruleSet is required, since the guard names none")
		return busySubject{}
	}
	set, missing := ruleset.Named(l.known, name, item.Position("ruleSet"))
	if l.Faults = append(l.Faults, missing...); set == nil {
		return busySubject{}
	}
	l.ruleSet = set.OperationRuleSet
	subject := l.stored(l.subject(item, entry.Fixture))
	return busySubject{set, &Test{Position: item.Position(""), enable: l.enabled(item, entry.Enable), Events: []Event{{
		Object:   subject,
		Pods:     l.pods(item, entry.Pods, subject),
		document: item,
		active:   l.expectations(item, "operations", entry.Operations),
	}}}}
}

func (l *guardLoader) loadRequest(item *source.Document, r Request) guard.Request {
	requests := l.guard.Spec.Requests
	request := guard.Request{Verb: r.Verb, Target: requests.Target, User: cmp.Or(r.User, "someone"), NamespaceLabels: r.NamespaceLabels}
	request.Groups = slices.Concat(r.Groups, []string{user.AllAuthenticated})
	if namespace, _, err := serviceaccount.SplitUsername(r.User); err == nil {
		request.Groups = append(request.Groups, serviceaccount.MakeGroupNames(namespace)...)
	}
	if r.Verb == "" && len(requests.Verbs) == 1 {
		request.Verb = requests.Verbs[0]
	}
	// The object must match the guard's target, as a subject must match its ruleset's.
	l.ruleSet = &v1alpha1.OperationRuleSet{ObjectMeta: metav1.ObjectMeta{Name: l.guard.Name()}, Spec: v1alpha1.OperationRuleSetSpec{Target: requests.Target}}
	object := l.subject(item, r.Fixture)
	switch request.Verb {
	case guard.Create:
		request.Object = l.created(object)
	case guard.Update:
		request.OldObject, request.Object = l.stored(object), l.stored(l.patchedBy(object, item, "update"))
	case guard.Delete:
		request.OldObject = l.stored(object)
	default:
		l.errorf(item.Position("verb"), diag.InvalidValue, "the request's verb must be create, update or delete, not %q", r.Verb)
		return request
	}
	if (request.Verb == guard.Update) != item.Has("update") {
		l.errorf(item.KeyPosition("update"), diag.InvalidValue, "the verb update needs the key update, which is the change that it makes; no other verb takes it")
	}
	return request
}

// created gives an object a UID of its own, as an API server does whatever the request says.
func (l *guardLoader) created(s *state) map[string]any {
	object := unstructured.Unstructured{Object: l.stored(s)}
	if object.Object != nil {
		object.SetUID("new/" + object.GetUID())
	}
	return object.Object
}

// stored decodes an object and gives it a UID if it has none, which is the same for the same object.
func (l *guardLoader) stored(s *state) map[string]any {
	object := unstructured.Unstructured{Object: l.decode(s)}
	switch {
	case object.Object == nil:
	case object.GetName() == "":
		l.errorf(s.position("metadata"), CodeInvalidFixture, "the fixture has no name")
	case object.GetUID() == "":
		object.SetUID(types.UID(path.Join(object.GroupVersionKind().GroupKind().String(), object.GetNamespace(), object.GetName())))
	}
	return object.Object
}
