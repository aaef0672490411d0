package subjects

import (
	"errors"
	"fmt"
	"sync"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/klog/v2"

	"github.com/inflightops/inflightops/internal/clip"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

const maxFailureBytes = 600

// failures remembers on which subjects rules are unknown now.
type failures struct {
	log      logr.Logger
	onChange func()

	mutex sync.Mutex
	// byRuleSet holds, for each ruleset, the failures in each namespace.
	byRuleSet map[string]map[string]*failing
	// logged holds the expressions whose failure is in the log; once for each is enough.
	logged sets.Set[[2]string]
}

type failing struct {
	descriptions map[types.UID]string
	// named is the subject that status names. It stays while it fails, so that status does not churn.
	named types.UID
}

func newFailures(log logr.Logger, onChange func()) *failures {
	return &failures{log: log, onChange: onChange, byRuleSet: map[string]map[string]*failing{}, logged: sets.New[[2]string]()}
}

// examples describes one failure in each namespace that has any.
func (f *failures) examples(ruleSet string) map[string]string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	examples := map[string]string{}
	for namespace, current := range f.byRuleSet[ruleSet] {
		examples[namespace] = current.descriptions[current.named]
	}
	return examples
}

// subjects returns the namespace of each subject that has a failure.
func (f *failures) subjects() map[types.UID]string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	subjects := map[types.UID]string{}
	for _, namespaces := range f.byRuleSet {
		for namespace, current := range namespaces {
			for uid := range current.descriptions {
				subjects[uid] = namespace
			}
		}
	}
	return subjects
}

func (f *failures) note(subject lifecycle.Subject, results []*program.Result) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for _, result := range results {
		description := ""
		for _, failure := range result.Failures {
			// What does not compile is in status as InvalidRule.
			if errors.Is(failure.Err, program.ErrInvalid) {
				continue
			}
			if key := [2]string{result.RuleSet, failure.Field}; !f.logged.Has(key) {
				f.logged.Insert(key)
				f.log.Info("An expression failed; its further failures are only counted", "ruleset", result.RuleSet, "failure", describe(subject, failure))
			}
			if !failure.Detail && description == "" {
				description = describe(subject, failure)
			}
		}
		if description == "" {
			f.remove(result.RuleSet, subject.Namespace, subject.UID)
		} else {
			f.add(result.RuleSet, subject.Namespace, subject.UID, description)
		}
	}
}

func describe(subject lifecycle.Subject, failure program.Failure) string {
	return clip.String(fmt.Sprintf("Rule %s (%s) cannot be evaluated on %s %s: %v",
		failure.Operation, failure.Field, subject.Kind, klog.KRef(subject.Namespace, subject.Name), failure.Err), maxFailureBytes)
}

func (f *failures) forget(namespace string, uid types.UID) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for ruleSet := range f.byRuleSet {
		f.remove(ruleSet, namespace, uid)
	}
}

func (f *failures) add(ruleSet, namespace string, uid types.UID, description string) {
	if f.byRuleSet[ruleSet] == nil {
		f.byRuleSet[ruleSet] = map[string]*failing{}
	}
	current := f.byRuleSet[ruleSet][namespace]
	if current == nil {
		current = &failing{descriptions: map[types.UID]string{}, named: uid}
		f.byRuleSet[ruleSet][namespace] = current
		f.onChange()
	}
	current.descriptions[uid] = description
}

func (f *failures) remove(ruleSet, namespace string, uid types.UID) {
	current := f.byRuleSet[ruleSet][namespace]
	if current == nil {
		return
	}
	if delete(current.descriptions, uid); current.named != uid {
		return
	}
	for other := range current.descriptions {
		current.named = other
		return
	}
	delete(f.byRuleSet[ruleSet], namespace)
	f.onChange()
}
