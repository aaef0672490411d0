package rulesets

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// store is the feed.Handler that holds the rulesets. The objects in it are never changed, only replaced.
type store struct {
	onChange func()

	mutex sync.Mutex
	// objects is nil until the first list has ended.
	objects map[string]ruleSet
	// listed is not nil during a list.
	listed map[string]ruleSet
}

// ruleSet is a stored OperationRuleSet.
type ruleSet struct {
	object *v1alpha1.OperationRuleSet
	// unknownFields are the paths in the spec that a newer CRD has, and this operator does not know.
	unknownFields []string
}

// decode never fails, so that one ruleset cannot hide the rest. The CRD admits no spec that does not
// decode; a status that does not, such as one with an odd time, counts as absent and is written again.
func decode(data []byte) ruleSet {
	var document struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Spec     json.RawMessage   `json:"spec"`
		Status   json.RawMessage   `json:"status"`
	}
	_ = json.Unmarshal(data, &document)
	decoded := ruleSet{object: &v1alpha1.OperationRuleSet{ObjectMeta: document.Metadata}}
	object := decoded.object
	unknown, _ := strictjson.UnmarshalStrict(document.Spec, &object.Spec, strictjson.DisallowUnknownFields)
	for _, err := range unknown {
		if field, ok := errors.AsType[strictjson.FieldError](err); ok {
			decoded.unknownFields = append(decoded.unknownFields, "spec."+field.FieldPath())
		}
	}
	if json.Unmarshal(document.Status, &object.Status) != nil {
		object.Status = v1alpha1.OperationRuleSetStatus{}
	}
	object.ManagedFields, object.Annotations = nil, nil
	return decoded
}

func (s *store) BeginList() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.listed = map[string]ruleSet{}
}

func (s *store) EndList(string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.objects, s.listed = s.listed, nil
	s.onChange()
}

func (s *store) Put(data string) {
	decoded := decode([]byte(data))
	object := decoded.object
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.listed != nil {
		s.listed[object.Name] = decoded
	} else if known := s.objects[object.Name].object; known == nil || feed.NewerVersion(object.ResourceVersion, known.ResourceVersion) {
		s.objects[object.Name] = decoded
		s.onChange()
	}
}

func (s *store) Delete(data string) {
	object := decode([]byte(data)).object
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.objects, object.Name)
	s.onChange()
}

// wrote takes in the reply to our own write, so that the next is not decided on a stale copy.
func (s *store) wrote(reply []byte) {
	decoded := decode(reply)
	object := decoded.object
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if known := s.objects[object.Name].object; known != nil && known.UID == object.UID && feed.NewerVersion(object.ResourceVersion, known.ResourceVersion) {
		s.objects[object.Name] = decoded
		s.onChange()
	}
}

// all returns the rulesets by name, and false if they have not been listed yet.
func (s *store) all() ([]ruleSet, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.SortedFunc(maps.Values(s.objects), func(a, b ruleSet) int { return cmp.Compare(a.object.Name, b.object.Name) }), s.objects != nil
}
