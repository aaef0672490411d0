package apitest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/apiserver/pkg/storage"
	"sigs.k8s.io/yaml"
)

// event is one write. Its resource version is its place in the history, counted from firstVersion.
type event struct {
	kind     watch.EventType
	resource string
	object   *unstructured.Unstructured
	time     time.Time
}

const firstVersion = 100

// Put creates or replaces an object, given as YAML.
func (s *Server) Put(resource, manifest string) {
	object := &unstructured.Unstructured{}
	s.must(yaml.Unmarshal([]byte(manifest), &object.Object))
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.write(resource, object, s.find(resource, object.GetNamespace(), object.GetName()))
}

// Delete removes an object.
func (s *Server) Delete(resource, namespace, name string) {
	_, err := s.serve(Request{Verb: "delete", Resource: resource, Namespace: namespace, Name: name}, nil)
	s.must(err)
}

// List returns a resource's objects, sorted by namespace and name.
func List[T any](s *Server, resource string) (items []T) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	data, err := json.Marshal(list(s.history, Request{Resource: resource}))
	s.must(errors.Join(err, json.Unmarshal(data, &items)))
	return items
}

// Backup returns a function that puts the store back as it is now, resource versions included. Open watches do not notice.
func (s *Server) Backup() (restore func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	saved := slices.Clone(s.history)
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.history = saved
	}
}

func (s *Server) serve(request Request, body []byte) (any, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	resource := schema.GroupResource{Resource: request.Resource}
	stored, sent := s.find(request.Resource, request.Namespace, request.Name), &unstructured.Unstructured{}
	switch {
	case request.Resource == "readyz":
		return "ok", nil
	case request.Query.Get("resourceVersionMatch") == "Exact" && !s.hasReached(request.Query.Get("resourceVersion")):
		return nil, storage.NewTooLargeResourceVersionError(0, 0, 1)
	case request.Verb == "list":
		return s.page(request), nil
	case request.Verb == "create":
		if err := json.Unmarshal(body, &sent.Object); err != nil {
			return nil, err
		}
		if sent.SetNamespace(request.Namespace); s.find(request.Resource, request.Namespace, sent.GetName()) != nil {
			return nil, apierrors.NewAlreadyExists(resource, sent.GetName())
		}
		return s.write(request.Resource, sent, nil), nil
	case stored == nil:
		return nil, apierrors.NewNotFound(resource, request.Name)
	case request.Verb == "get":
		return stored.Object, nil
	case request.Verb == "delete" && len(stored.GetFinalizers()) > 0:
		marked := stored.DeepCopy()
		marked.SetDeletionTimestamp(cmp.Or(stored.GetDeletionTimestamp(), new(metav1.Now())))
		return s.write(request.Resource, marked, stored), nil
	case request.Verb == "delete":
		return s.record(watch.Deleted, request.Resource, stored.DeepCopy()), nil
	case request.Verb == "patch":
		var err error
		if body, err = patched(stored, body); err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
	}
	if err := json.Unmarshal(body, &sent.Object); err != nil {
		return nil, err
	}
	if sent.GetResourceVersion() != stored.GetResourceVersion() {
		return nil, apierrors.NewConflict(resource, request.Name, errors.New("the object has been modified"))
	}
	return s.write(request.Resource, sent, stored), nil
}

func patched(object *unstructured.Unstructured, steps []byte) ([]byte, error) {
	patch, patchErr := jsonpatch.DecodePatch(steps)
	data, err := json.Marshal(object.Object)
	if err := errors.Join(patchErr, err); err != nil {
		return nil, err
	}
	return patch.Apply(data)
}

// The methods below need the mutex held.

// write stores an object over the one before it, if any. As on a real server, one that changes nothing keeps its version.
func (s *Server) write(resource string, object, before *unstructured.Unstructured) map[string]any {
	if before == nil {
		object.SetUID(uuid.NewUUID())
		object.SetGeneration(1)
		return s.record(watch.Added, resource, object)
	}
	object.SetUID(before.GetUID())
	object.SetResourceVersion(before.GetResourceVersion())
	if object.SetGeneration(before.GetGeneration()); equality.Semantic.DeepEqual(object, before) {
		return before.Object
	}
	if !equality.Semantic.DeepEqual(object.Object["spec"], before.Object["spec"]) {
		object.SetGeneration(before.GetGeneration() + 1)
	}
	return s.record(watch.Modified, resource, object)
}

func (s *Server) record(kind watch.EventType, resource string, object *unstructured.Unstructured) map[string]any {
	s.history = append(s.history, event{kind: kind, resource: resource, object: object, time: time.Now()})
	object.SetResourceVersion(s.version())
	close(s.grew)
	s.grew = make(chan struct{})
	return object.Object
}

func (s *Server) version() string {
	return strconv.Itoa(firstVersion + len(s.history))
}

func (s *Server) hasReached(version string) bool {
	number, err := strconv.Atoi(version)
	return err == nil && number <= firstVersion+len(s.history)
}

func (s *Server) find(resource, namespace, name string) *unstructured.Unstructured {
	for _, each := range slices.Backward(s.history) {
		if each.resource == resource && each.object.GetName() == name && each.object.GetNamespace() == namespace {
			if each.kind == watch.Deleted {
				return nil
			}
			return each.object
		}
	}
	return nil
}

// page answers a list. A continue token holds the state of the store at the first page.
func (s *Server) page(request Request) map[string]any {
	version, events, offset := s.version(), len(s.history), 0
	_, _ = fmt.Sscan(request.Query.Get("continue"), &version, &events, &offset)
	items := list(s.history[:events], request)[offset:]
	metadata := map[string]any{"resourceVersion": version}
	if limit, err := strconv.Atoi(request.Query.Get("limit")); err == nil && limit < len(items) {
		metadata["remainingItemCount"] = len(items) - limit
		items, metadata["continue"] = items[:limit], fmt.Sprint(version, " ", events, " ", offset+limit)
	}
	return map[string]any{"metadata": metadata, "items": items}
}

func list(history []event, request Request) []map[string]any {
	latest := map[string]map[string]any{}
	for _, each := range history {
		key := each.object.GetNamespace() + "/" + each.object.GetName()
		if !request.selects(each) {
			continue
		}
		if latest[key] = each.object.Object; each.kind == watch.Deleted {
			delete(latest, key)
		}
	}
	items := []map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(latest)) {
		items = append(items, latest[key])
	}
	return items
}

func (r Request) selects(e event) bool {
	name, named := strings.CutPrefix(r.Query.Get("fieldSelector"), "metadata.name=")
	return e.resource == r.Resource && (r.Namespace == "" || r.Namespace == e.object.GetNamespace()) && (!named || name == e.object.GetName())
}
