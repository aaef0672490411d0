package operator

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inflightops/inflightops/test/controlplane"
)

// fault handles a request in the API server's place, or returns false to let it through.
type fault func(w http.ResponseWriter, request *http.Request, apiServer http.Handler) bool

// saboteur stands between the manager and the API server.
type saboteur struct {
	fault atomic.Pointer[fault]
	// struck counts the requests that a fault has handled.
	struck atomic.Int64
	// watches maps each open watch request to the function that ends it.
	watches sync.Map
}

func (r *rig) startSabotaged(env ...string) (*saboteur, *controlplane.Manager) {
	r.t.Helper()
	s := &saboteur{}
	sabotaged := options(env...)
	sabotaged.Proxy = func(apiServer http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if current := s.fault.Load(); current != nil && (*current)(w, request, apiServer) {
				s.struck.Add(1)
				return
			}
			ctx, cancel := context.WithCancel(request.Context())
			defer cancel()
			if isWatch(request) {
				s.watches.Store(request, cancel)
				defer s.watches.Delete(request)
			}
			apiServer.ServeHTTP(w, request.WithContext(ctx))
		})
	}
	return s, r.StartManager(r.t, sabotaged)
}

func (s *saboteur) set(next fault) {
	s.struck.Store(0)
	s.fault.Store(&next)
}

func (s *saboteur) heal() {
	s.fault.Store(nil)
}

func (s *saboteur) eachWatch(resource string, do func(cancel context.CancelFunc)) {
	s.watches.Range(func(request, cancel any) bool {
		if strings.HasSuffix(request.(*http.Request).URL.Path, "/"+resource) {
			do(cancel.(context.CancelFunc))
		}
		return true
	})
}

func (s *saboteur) cutWatches(resource string) {
	s.eachWatch(resource, func(cancel context.CancelFunc) { cancel() })
}

func (s *saboteur) countWatches(resource string) func() int {
	return func() (count int) {
		s.eachWatch(resource, func(context.CancelFunc) { count++ })
		return count
	}
}

func isWatch(request *http.Request) bool {
	return request.URL.Query().Get("watch") == "true"
}

func isRecordWrite(request *http.Request) bool {
	return request.Method != http.MethodGet && strings.Contains(request.URL.Path, "/inflightoperations")
}

func isFor(resource string) func(*http.Request) bool {
	return func(request *http.Request) bool { return strings.HasSuffix(request.URL.Path, "/"+resource) }
}

func isMethod(method string) func(*http.Request) bool {
	return func(request *http.Request) bool { return request.Method == method }
}

func statusJSON(code int, reason string) string {
	return fmt.Sprintf(`{"kind":"Status","apiVersion":"v1","status":"Failure","message":"injected","reason":%q,"code":%d}`, reason, code)
}

func refuse(matches func(*http.Request) bool, code int, reason string) fault {
	return func(w http.ResponseWriter, request *http.Request, _ http.Handler) bool {
		if !matches(request) {
			return false
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		fmt.Fprint(w, statusJSON(code, reason))
		return true
	}
}
