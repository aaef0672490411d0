// Package gather leaves data from the API server in the kernel for a moment, so that one wake-up reads many events.
//
// Waking up for an event costs several times as much CPU as decoding it. Waiting above HTTP/2 saves little of that, because
// its read loop wakes for every packet. So the connection itself waits, but never while a request is waiting for its answer.
// To all above it, this is a network that delays a busy watch by up to 50 ms. Nothing is dropped or reordered.
package gather

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/rest"
)

const (
	// watchPause is how long data gathers while only watches are open.
	watchPause = 50 * time.Millisecond
	// listPause is how long it gathers while a long list arrives. The server sends that item by item.
	listPause = time.Millisecond
	// dialTimeout is client-go's default, for connecting and between keep-alive probes.
	dialTimeout = 30 * time.Second
)

// Config returns a config whose clients gather. They all share one transport, as the clients of a plain config do.
func Config(config *rest.Config) (*rest.Config, error) {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	open, dialer := &requests{}, &net.Dialer{Timeout: dialTimeout, KeepAlive: dialTimeout}
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counter{open: open, next: next} })
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		dialed, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return newConn(dialed, open), nil
	}
	// Given a Dial, client-go would open a connection for each client, and those could reach different API servers.
	transport, err := rest.TransportFor(config)
	if err != nil {
		return nil, err
	}
	return &rest.Config{
		Host: server.String(), Transport: transport,
		UserAgent: config.UserAgent, QPS: config.QPS, Burst: config.Burst, Timeout: config.Timeout,
	}, nil
}

// requests counts the requests that are under way, and so knows how long data may gather.
type requests struct {
	mutex sync.Mutex
	// urgent are those that have no response yet, and those whose body is neither a watch nor part of a long list.
	urgent int
	lists  int
	// begun is closed when the next request begins. It is nil until a pause needs it.
	begun chan struct{}
}

func (r *requests) add(urgent, lists int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.urgent, r.lists = r.urgent+urgent, r.lists+lists
	if r.urgent > 0 && r.begun != nil {
		close(r.begun)
		r.begun = nil
	}
}

// pause returns how long data may gather now, and a channel that ends the pause early.
func (r *requests) pause() (time.Duration, <-chan struct{}) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.urgent > 0 {
		return 0, nil
	}
	if r.begun == nil {
		r.begun = make(chan struct{})
	}
	if r.lists > 0 {
		return listPause, r.begun
	}
	return watchPause, r.begun
}

// counter is the transport that keeps the counts.
type counter struct {
	open *requests
	next http.RoundTripper
}

func (c counter) RoundTrip(request *http.Request) (*http.Response, error) {
	c.open.add(1, 0)
	response, err := c.next.RoundTrip(request)
	switch query := request.URL.Query(); {
	case err != nil || query.Get("watch") == "true":
		c.open.add(-1, 0)
	case query.Has("continue") || query.Get("resourceVersionMatch") == "NotOlderThan":
		// Both follow a first page. That is often the whole of a small list, and is not worth a delay.
		c.open.add(-1, 1)
		response.Body = body{response.Body, sync.OnceFunc(func() { c.open.add(0, -1) })}
	default:
		response.Body = body{response.Body, sync.OnceFunc(func() { c.open.add(-1, 0) })}
	}
	return response, err
}

// WrappedRoundTripper lets client-go find the transport, to close its idle connections.
func (c counter) WrappedRoundTripper() http.RoundTripper {
	return c.next
}

type body struct {
	io.ReadCloser
	closed func()
}

func (b body) Close() error {
	defer b.closed()
	return b.ReadCloser.Close()
}
