package operator

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/test/controlplane"
)

// faultKind is one way in which a network can be late. Each lasts until it is healed.
type faultKind string

const (
	// eventsLate holds back the bytes of watches, open ones included.
	eventsLate faultKind = "events late"
	// eventsDropped swallows those bytes. The connection is then reset.
	eventsDropped faultKind = "events dropped"
	// eventsCut sends half of an event, and ends the watch as if all were well.
	eventsCut    faultKind = "events cut short"
	requestsLate faultKind = "requests late"
	repliesLate  faultKind = "replies late"
	// requestsLandLate answers with a timeout, and delivers the request afterwards.
	requestsLandLate faultKind = "requests land after their timeout"
	repliesLost      faultKind = "replies lost"
	throttled        faultKind = "throttled"
	connectionsReset faultKind = "connections reset"
)

var faultKinds = []faultKind{eventsLate, eventsDropped, eventsCut, requestsLate, repliesLate, requestsLandLate, repliesLost, throttled, connectionsReset}

// networkFault strikes the requests whose path has the resource in it; with none, every request.
type networkFault struct {
	kind     faultKind
	resource string
	healed   chan struct{}
}

// network stands between the manager and the API server.
type network struct {
	fault atomic.Pointer[networkFault]
}

func (n *network) inject(fault networkFault) (heal func()) {
	fault.healed = make(chan struct{})
	n.fault.Store(&fault)
	return sync.OnceFunc(func() {
		n.fault.Store(nil)
		close(fault.healed)
	})
}

func (n *network) faultFor(request *http.Request) networkFault {
	if fault := n.fault.Load(); fault != nil && strings.Contains(request.URL.Path, fault.resource) {
		return *fault
	}
	return networkFault{}
}

func (f networkFault) wait(request *http.Request) {
	select {
	case <-f.healed:
	case <-request.Context().Done():
	}
}

func (n *network) middleware(apiServer http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		always := func(*http.Request) bool { return true }
		switch fault := n.faultFor(request); {
		case fault.kind == requestsLate:
			fault.wait(request)
		case fault.kind == throttled:
			w.Header().Set("Retry-After", "1")
			refuse(always, http.StatusTooManyRequests, "TooManyRequests")(w, request, nil)
			return
		case fault.kind == connectionsReset:
			panic(http.ErrAbortHandler)
		case fault.kind == requestsLandLate && request.Method != http.MethodGet:
			body, _ := io.ReadAll(request.Body)
			held := request.Clone(context.Background())
			held.Body = io.NopCloser(bytes.NewReader(body))
			go func() {
				<-fault.healed
				apiServer.ServeHTTP(httptest.NewRecorder(), held)
			}()
			refuse(always, http.StatusGatewayTimeout, "Timeout")(w, request, nil)
			return
		case fault.kind == repliesLost && !isWatch(request):
			apiServer.ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		}
		// With no server in its context, the proxy ends a broken stream quietly.
		ctx := context.WithValue(request.Context(), http.ServerContextKey, nil)
		apiServer.ServeHTTP(&faultyWriter{ResponseWriter: w, network: n, request: request}, request.WithContext(ctx))
	})
}

type faultyWriter struct {
	http.ResponseWriter
	network *network
	request *http.Request
}

func (w *faultyWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *faultyWriter) Write(data []byte) (int, error) {
	switch fault := w.network.faultFor(w.request); {
	case fault.kind == repliesLate, fault.kind == eventsLate && isWatch(w.request):
		fault.wait(w.request)
	case fault.kind == eventsDropped && isWatch(w.request):
		fault.wait(w.request)
		panic(http.ErrAbortHandler)
	case fault.kind == connectionsReset:
		panic(http.ErrAbortHandler)
	case fault.kind == eventsCut && isWatch(w.request):
		_, _ = w.ResponseWriter.Write(data[:len(data)/2])
		return 0, io.ErrClosedPipe
	}
	return w.ResponseWriter.Write(data)
}

func TestNoNetworkFaultGivesAFalseAllClear(t *testing.T) {
	const askersPerFault = 4
	episodes, longest := len(faultKinds), 6*time.Second
	if controlplane.Long() {
		episodes, longest = 6*len(faultKinds), 16*time.Second
	}
	r := newRig(t)
	faults := &network{}
	proxied := options("RETAIN_COMPLETED_IFOS=false")
	proxied.Proxy = faults.middleware
	r.StartManager(t, proxied)
	r.ruleSet("rules", widgets+busyRule)
	about := func(name string) []string { return []string{"check", "-l", "ifo.kubevirt.io/subject-name=" + name} }

	random := rand.New(rand.NewPCG(13, 0))
	answers := map[int]int{}
	for episode := range episodes {
		// With no fault and no operation the same question is clear, so the test cannot pass by always doubting.
		r.expectAnswer(exitClear, about(fmt.Sprintf("w-%d-0", episode))[1:]...)

		// Each kind strikes the subjects' own path first, and then the others.
		paths := []string{"widgets", "", "inflightoperations", "operationrulesets", "leases", "widgets"}
		fault := networkFault{kind: faultKinds[episode%len(faultKinds)], resource: paths[episode/len(faultKinds)]}
		if fault.kind == requestsLandLate && fault.resource == "widgets" {
			fault.resource = "inflightoperations"
		}
		heal := faults.inject(fault)
		lasts := longest/2 + time.Duration(random.Int64N(int64(longest/2)))
		time.AfterFunc(lasts, heal)

		askers := map[string]*controlplane.Process{}
		for n := range askersPerFault {
			name := fmt.Sprintf("w-%d-%d", episode, n)
			r.widget(name, "phase: Busy")
			askers[name] = controlplane.Spawn(t, r.Command(t, "kubectl-ifo", about(name)...))
			// The pause is part of the fault: it spreads the questions over its course.
			time.Sleep(time.Duration(random.Int64N(int64(lasts / askersPerFault))))
		}
		for name, asker := range askers {
			result := asker.Wait(t)
			r.Expect(result).To(HaveField("Code", BeElementOf(exitBusy, exitCannotTell)), "%s, with %s for %q", name, fault.kind, fault.resource)
			answers[result.Code]++
		}
		heal()
	}
	r.expectAnswer(exitClear, about("none")[1:]...)
	t.Logf("%d questions: %d busy, %d cannot tell", episodes*askersPerFault, answers[exitBusy], answers[exitCannotTell])
}
