// Package apitest is an in-memory stand-in for the API server's storage, for tests of orderings, retries and
// deadlines under testing/synctest, where no socket may be used. What a real server does is tested in test/e2e.
package apitest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// Server answers requests for any resource. Resources are told apart by their plural names alone.
type Server struct {
	t *testing.T

	mutex   sync.Mutex
	history []event
	// grew is closed, and replaced, at each write.
	grew        chan struct{}
	delays      map[string]time.Duration
	noBookmarks bool
	fault       Fault
	requests    []Request
}

// Request is a request as the server understands it.
type Request struct {
	// Verb is get, list, watch, create, update, patch or delete.
	Verb                      string
	Resource, Namespace, Name string
	Query                     url.Values
	// MetadataOnly is true for a list that asks for nothing else.
	MetadataOnly bool
}

// Fault sees each request first. It may call serve, at once or later; the error that it returns replaces the reply.
type Fault func(request Request, serve func()) error

// New returns an empty server.
func New(t *testing.T) *Server {
	return &Server{t: t, grew: make(chan struct{}), delays: map[string]time.Duration{}}
}

// Config returns a configuration whose clients talk to the server.
func (s *Server) Config() *rest.Config {
	return &rest.Config{Host: "http://apitest", Transport: s, QPS: -1, ContentConfig: rest.ContentConfig{
		ContentType: runtime.ContentTypeJSON, NegotiatedSerializer: scheme.Codecs.WithoutConversion(),
	}}
}

// Client returns a client for any path.
func (s *Server) Client() rest.Interface {
	client, err := rest.UnversionedRESTClientFor(s.Config())
	s.must(err)
	return client
}

// SetFault replaces the fault. Nil is none.
func (s *Server) SetFault(fault Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fault = fault
}

// Refuse answers the requests that match with an error.
func (s *Server) Refuse(matches func(Request) bool, err error) {
	s.SetFault(func(request Request, _ func()) error {
		if matches(request) {
			return err
		}
		return nil
	})
}

// Is matches the requests for a resource that have one of the verbs.
func Is(resource string, verbs ...string) func(Request) bool {
	return func(request Request) bool {
		return request.Resource == resource && slices.Contains(verbs, request.Verb)
	}
}

// Count returns how many requests so far have matched.
func (s *Server) Count(matches func(Request) bool) (count int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, request := range s.requests {
		if matches(request) {
			count++
		}
	}
	return count
}

// RoundTrip answers one request.
func (s *Server) RoundTrip(raw *http.Request) (*http.Response, error) {
	request := parse(raw)
	var body []byte
	if raw.Body != nil {
		body, _ = io.ReadAll(raw.Body)
	}
	s.mutex.Lock()
	s.requests = append(s.requests, request)
	fault := s.fault
	s.mutex.Unlock()

	var reply any
	var err error
	serve := sync.OnceFunc(func() { reply, err = s.serve(request, body) })
	if fault != nil {
		if injected := fault(request, serve); injected != nil {
			return respond(nil, injected)
		}
	}
	if err := raw.Context().Err(); err != nil {
		return nil, err
	}
	if request.Verb == "watch" {
		return response(http.StatusOK, s.watch(raw.Context(), request)), nil
	}
	serve()
	return respond(reply, err)
}

func parse(raw *http.Request) Request {
	request := Request{Query: raw.URL.Query(), MetadataOnly: strings.Contains(raw.Header.Get("Accept"), "PartialObjectMetadata")}
	parts := strings.Split(strings.Trim(raw.URL.Path, "/"), "/")
	parts = parts[map[string]int{"api": 2, "apis": 3}[parts[0]]:]
	if parts[0] == "namespaces" {
		request.Namespace, parts = parts[1], parts[2:]
	}
	if request.Resource = parts[0]; len(parts) > 1 {
		request.Name = parts[1]
	}
	switch {
	case raw.Method != http.MethodGet:
		request.Verb = map[string]string{http.MethodPost: "create", http.MethodPut: "update", http.MethodPatch: "patch", http.MethodDelete: "delete"}[raw.Method]
	case request.Name != "" || request.Resource == "readyz":
		request.Verb = "get"
	case request.Query.Has("watch"):
		request.Verb = "watch"
	default:
		request.Verb = "list"
	}
	return request
}

// respond turns an API error into a reply, and any other into a failure of the connection.
func respond(reply any, err error) (*http.Response, error) {
	code := http.StatusOK
	if failure, ok := errors.AsType[*apierrors.StatusError](err); ok {
		status := failure.Status()
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		reply, code = status, int(status.Code)
	} else if err != nil {
		return nil, err
	}
	body, err := json.Marshal(reply)
	return response(code, io.NopCloser(bytes.NewReader(body))), err
}

func response(code int, body io.ReadCloser) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body}
}

func (s *Server) must(err error) {
	if err != nil {
		s.t.Helper()
		s.t.Fatal(err)
	}
}
