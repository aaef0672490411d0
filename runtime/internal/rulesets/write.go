package rulesets

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// statusWriters keeps a sync of many packs from waiting on one request after another.
const statusWriters = 8

// update is the status that a ruleset should have.
type update struct {
	object *v1alpha1.OperationRuleSet
	status v1alpha1.OperationRuleSetStatus
}

// statusWriter stores statuses. Each write is conditional on the resource version that it was decided on.
type statusWriter struct {
	source *feed.Source
	store  *store
	log    logr.Logger

	mutex sync.Mutex
	// sentOn holds, by ruleset, the latest version on which a write has landed or may yet land. A copy that is
	// no newer may not be what is stored: the write got no answer, or a list that was read before it arrived after it.
	sentOn map[string]string
}

func newStatusWriter(source *feed.Source, store *store, log logr.Logger) *statusWriter {
	return &statusWriter{source: source, store: store, log: log, sentOn: map[string]string{}}
}

func (w *statusWriter) writeAll(ctx context.Context, updates []update) error {
	// Every beat reports on every ruleset, and mostly has nothing to write.
	updates = slices.DeleteFunc(updates, func(wanted update) bool {
		return w.isStored(wanted.object, wanted.status) && !slices.Contains(wanted.object.Finalizers, v1alpha1.LegacyFinalizer)
	})
	errs := make([]error, len(updates))
	workqueue.ParallelizeUntil(ctx, statusWriters, len(updates), func(i int) {
		errs[i] = w.write(ctx, updates[i].object, updates[i].status)
	})
	return errors.Join(errors.Join(errs...), ctx.Err())
}

// isStored reports whether the ruleset has this status, and no earlier write can still replace it.
func (w *statusWriter) isStored(object *v1alpha1.OperationRuleSet, status v1alpha1.OperationRuleSetStatus) bool {
	return !w.mayBeOverwritten(object) && equality.Semantic.DeepEqual(status, object.Status)
}

// write stores a status if it differs, then removes the reference operator's finalizer.
// In that order, because the API server validates that operator's status on any write.
func (w *statusWriter) write(ctx context.Context, object *v1alpha1.OperationRuleSet, status v1alpha1.OperationRuleSetStatus) error {
	if !w.isStored(object, status) {
		if equality.Semantic.DeepEqual(status, object.Status) {
			// A healthier status that is applied late could hide a problem.
			// Any other write makes its resource version stale, which prevents that.
			status.Conditions = slices.Clone(status.Conditions)
			status.Conditions[0].LastTransitionTime.Time = status.Conditions[0].LastTransitionTime.Add(time.Second)
		}
		err := w.patch(ctx, object, "status",
			patchStep{Op: "replace", Path: "/metadata/resourceVersion", Value: object.ResourceVersion}, patchStep{Op: "add", Path: "/status", Value: status})
		if w.noteAnswer(object, err); err != nil {
			return fmt.Errorf("writing the status of ruleset %s: %w", object.Name, err)
		}
		ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
		if before := meta.FindStatusCondition(object.Status.Conditions, v1alpha1.ConditionReady); before == nil || before.Reason != ready.Reason {
			w.log.Info("Ruleset status changed", "ruleset", object.Name, "ready", ready.Status, "reason", ready.Reason, "message", ready.Message)
		}
	}
	if at := slices.Index(object.Finalizers, v1alpha1.LegacyFinalizer); at >= 0 {
		path := fmt.Sprintf("/metadata/finalizers/%d", at)
		if err := w.patch(ctx, object, "", patchStep{Op: "test", Path: path, Value: v1alpha1.LegacyFinalizer}, patchStep{Op: "remove", Path: path}); err != nil {
			return fmt.Errorf("removing the finalizer of ruleset %s: %w", object.Name, err)
		}
	}
	return nil
}

func (w *statusWriter) mayBeOverwritten(object *v1alpha1.OperationRuleSet) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	version, sent := w.sentOn[object.Name]
	return sent && !feed.NewerVersion(object.ResourceVersion, version)
}

func (w *statusWriter) noteAnswer(object *v1alpha1.OperationRuleSet, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// Only a write that succeeds can lower the version, as after a restore from a backup.
	if err == nil || !errors.Is(err, errNotYet) && feed.NewerVersion(object.ResourceVersion, w.sentOn[object.Name]) {
		w.sentOn[object.Name] = object.ResourceVersion
	}
}

// retain forgets the rulesets that are gone.
func (w *statusWriter) retain(plans []plan) {
	existing := make(sets.Set[string], len(plans))
	for _, current := range plans {
		existing.Insert(current.object.Name)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	maps.DeleteFunc(w.sentOn, func(name, _ string) bool { return !existing.Has(name) })
}

// patchStep is an operation of a JSON patch.
type patchStep struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitempty"`
}

// patch tests the UID: a ruleset created again under its name starts over at generation 1, and must not inherit a status.
func (w *statusWriter) patch(ctx context.Context, object *v1alpha1.OperationRuleSet, subresource string, steps ...patchStep) error {
	body, err := json.Marshal(append([]patchStep{{Op: "test", Path: "/metadata/uid", Value: object.UID}}, steps...))
	if err != nil {
		return err
	}
	reply, err := w.source.Do(ctx, w.source.Client.Patch(types.JSONPatchType).AbsPath(collection.Path(), object.Name, subresource).Body(body))
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return fmt.Errorf("its latest change is %w seen", errNotYet)
	} else if err != nil {
		return err
	}
	w.store.wrote(reply)
	if subresource == "status" && !gjson.GetBytes(reply, "status.operatorNamespace").Exists() {
		// Without this field, a gate assumes that the operator does not run rounds of proof.
		return errors.New("the API server dropped a field, so the CRD is older than this manager")
	}
	return nil
}
