package gather

import (
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
)

// kernel is a connection that holds what has arrived until it is read.
type kernel struct {
	net.Conn
	arrived chan byte
	reads   atomic.Int64
}

func (k *kernel) Read(buffer []byte) (n int, err error) {
	for ; n < len(buffer) && (n == 0 || len(k.arrived) > 0); n++ {
		var open bool
		if buffer[n], open = <-k.arrived; !open {
			return n, io.EOF
		}
	}
	k.reads.Add(1)
	return n, nil
}

type world struct {
	*WithT
	kernel    kernel
	open      requests
	delivered atomic.Int64
}

func (w *world) Write(data []byte) (int, error) {
	w.delivered.Add(int64(len(data)))
	return len(data), nil
}

func run(t *testing.T, body func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{WithT: NewWithT(t), kernel: kernel{arrived: make(chan byte, 2*bufferBytes)}}
		go func() { _, _ = io.Copy(w, newConn(&w.kernel, &w.open)) }()
		time.Sleep(time.Second)
		body(w)
		close(w.kernel.arrived)
		time.Sleep(time.Second)
	})
}

// send makes one byte arrive after each gap, and returns how many have not been delivered.
func (w *world) send(count int64, gap time.Duration) (held int) {
	for range count {
		time.Sleep(gap)
		w.kernel.arrived <- 0
		synctest.Wait()
	}
	return len(w.kernel.arrived)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// request takes a second to get its response, or its error.
func (w *world) request(target string, failure error) (closeBody func() error) {
	response, err := counter{open: &w.open, next: transportFunc(func(*http.Request) (*http.Response, error) {
		if time.Sleep(time.Second); failure != nil {
			return nil, failure
		}
		return &http.Response{Body: http.NoBody}, nil
	})}.RoundTrip(httptest.NewRequest(http.MethodGet, target, nil)) //nolint:bodyclose // When the caller closes it is what is tested.
	if err != nil {
		return nil
	}
	return func() error { return response.Body.Close() }
}

func TestAnEventThatComesAloneIsNotDelayed(t *testing.T) {
	run(t, func(w *world) {
		for range 5 {
			w.Expect(w.send(1, 3*watchPause)).To(BeZero())
		}
	})
}

func TestFrequentEventsShareAReadAndWaitNoLongerThanThePause(t *testing.T) {
	run(t, func(w *world) {
		w.request("/pods?watch=true", nil)
		w.request("/pods", errors.New("refused"))
		w.send(1000, time.Millisecond)
		time.Sleep(watchPause)
		synctest.Wait()
		w.Expect(w.delivered.Load()).To(BeEquivalentTo(1000))
		w.Expect(w.kernel.reads.Load()).To(BeNumerically("~", 20, 3))
	})
}

func TestNothingGathersFromTheStartOfARequestUntilItsBodyIsClosed(t *testing.T) {
	run(t, func(w *world) {
		w.Expect(w.send(5, time.Millisecond)).NotTo(BeZero())
		answered := make(chan func() error)
		go func() { answered <- w.request("/pods?limit=20", nil) }()
		synctest.Wait()
		w.Expect(w.delivered.Load()).To(BeEquivalentTo(5), "the pause was cut short")
		w.Expect(w.send(5, time.Millisecond)).To(BeZero())
		closeBody := <-answered
		w.Expect(w.send(5, time.Millisecond)).To(BeZero())
		w.Expect(errors.Join(closeBody(), closeBody())).To(Succeed())
		w.Expect(w.send(5, time.Millisecond)).NotTo(BeZero())
		w.Expect(w.open.urgent).To(BeZero(), "a body that is closed twice counts once")
	})
}

func TestALongListGathersOnlyBriefly(t *testing.T) {
	for _, query := range []string{"limit=500&continue=next", "resourceVersion=7&resourceVersionMatch=NotOlderThan"} {
		run(t, func(w *world) {
			closeBody := w.request("/pods?"+query, nil)
			w.send(1000, listPause/10)
			w.Expect(w.kernel.reads.Load()).To(BeNumerically("~", 100, 15), query)
			w.Expect(closeBody()).To(Succeed())
			w.Expect(w.open.lists).To(BeZero())
		})
	}
}

func TestABacklogIsReadWithNoPause(t *testing.T) {
	run(t, func(w *world) {
		w.send(2, time.Millisecond)
		for range 2 * bufferBytes {
			w.kernel.arrived <- 0
		}
		time.Sleep(watchPause)
		synctest.Wait()
		w.Expect(w.kernel.arrived).To(BeEmpty())
	})
}

func TestClientsKeepTheirSettingsAndShareOneConnection(t *testing.T) {
	g := NewWithT(t)
	plain := serve(t, func(reply http.ResponseWriter, request *http.Request) {
		fmt.Fprintf(reply, "%s %s %s %s %q from %s", request.Proto, request.URL.Path, request.UserAgent(),
			request.Header.Get("Authorization"), request.Header.Get("Accept-Encoding"), request.RemoteAddr)
	})
	plain.Host, plain.BearerToken, plain.UserAgent, plain.DisableCompression = plain.Host+"/prefix", "token", "ours", true
	config, err := Config(plain)
	g.Expect(err).NotTo(HaveOccurred())
	get := func() string {
		var text strings.Builder
		download(g, config, "/api", &text)
		return text.String()
	}
	g.Expect(get()).To(And(HavePrefix(`HTTP/2.0 /prefix/api ours Bearer token "" from`), Equal(get())))
}

// BenchmarkAWatchThatIsFarBehind shows how fast a watch can go in spite of the pauses.
func BenchmarkAWatchThatIsFarBehind(b *testing.B) {
	const events, eventBytes = 10_000, 7000
	g := NewWithT(b)
	plain := serve(b, func(reply http.ResponseWriter, _ *http.Request) {
		event := make([]byte, eventBytes)
		for range events {
			_, _ = reply.Write(event)
		}
	})
	gathering, err := Config(plain)
	g.Expect(err).NotTo(HaveOccurred())
	for name, config := range map[string]*rest.Config{"gathering": gathering, "baseline": plain} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(events * eventBytes)
			for b.Loop() {
				download(NewWithT(b), config, "/pods?watch=true", io.Discard)
			}
		})
	}
}

func serve(t testing.TB, handler http.HandlerFunc) *rest.Config {
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return &rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{CAData: authority}}
}

// download makes a new client each time.
func download(g Gomega, config *rest.Config, path string, into io.Writer) {
	client, err := rest.HTTPClientFor(config)
	g.Expect(err).NotTo(HaveOccurred())
	response, err := client.Get(config.Host + path)
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	g.Expect(io.Copy(into, response.Body)).NotTo(BeZero())
}
