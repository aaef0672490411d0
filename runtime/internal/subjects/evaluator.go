package subjects

import (
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// evaluator is the watch's feed.Handler.
type evaluator struct {
	Watcher
	target     Target
	apiVersion string

	// mutex is held from decoding a subject until its results are recorded.
	mutex    sync.Mutex
	programs []*program.Program
	decoder  *program.Decoder

	failures           *failures
	lastEvaluationUnix atomic.Int64
	// unlisted holds, during a list, the subjects known from before it that it has not shown yet.
	unlisted sets.Set[types.UID]
	// failedBefore is the same for the subjects that had a failure, with their namespaces.
	failedBefore map[types.UID]string
}

func (e *evaluator) setPrograms(programs []*program.Program) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.programs, e.decoder = programs, program.NewDecoder(programs...)
}

func (e *evaluator) BeginList() {
	kind := schema.GroupKind{Group: e.target.Resource.Group, Kind: e.target.Kind}
	e.unlisted = sets.New(e.Ledger.Subjects(kind, e.target.Namespace)...)
	e.failedBefore = e.failures.subjects()
}

func (e *evaluator) EndList(string) {
	for uid := range e.unlisted {
		e.Ledger.Delete(uid, nil)
	}
	for uid, namespace := range e.failedBefore {
		e.failures.forget(namespace, uid)
	}
	e.unlisted, e.failedBefore = nil, nil
}

func (e *evaluator) Put(data string) {
	e.evaluate(data, func(subject lifecycle.Subject, results []*program.Result) {
		delete(e.unlisted, subject.UID)
		delete(e.failedBefore, subject.UID)
		e.Ledger.Observe(subject, results)
		e.failures.note(subject, results)
	})
}

func (e *evaluator) Delete(data string) {
	e.evaluate(data, func(subject lifecycle.Subject, results []*program.Result) {
		e.Ledger.Delete(subject.UID, results)
		e.failures.forget(subject.Namespace, subject.UID)
	})
}

// evaluate counts failures only after record, which may evaluate outcome expressions.
func (e *evaluator) evaluate(data string, record func(lifecycle.Subject, []*program.Result)) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	object := e.decoder.Decode(data)
	// The items in a list of a built-in kind have no apiVersion or kind.
	object["apiVersion"], object["kind"] = e.apiVersion, e.target.Kind
	subject := lifecycle.SubjectOf(object)
	if subject.UID == "" {
		// Some aggregated APIs give none.
		subject.UID = types.UID(e.target.Resource.GroupResource().String() + "/" + subject.Namespace + "/" + subject.Name)
	}

	results := make([]*program.Result, len(e.programs))
	took := make([]time.Duration, len(e.programs))
	for i, rules := range e.programs {
		start := time.Now()
		results[i] = rules.Evaluate(object)
		took[i] = time.Since(start)
	}
	record(subject, results)
	for i, result := range results {
		e.Meter.Evaluated(result.RuleSet, took[i], len(result.Failures))
	}
	e.lastEvaluationUnix.Store(time.Now().Unix())
}
