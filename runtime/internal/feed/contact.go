package feed

import (
	"net/http"
	"sync"
	"time"
)

// maxContactGap is how long the API server may go without answering before every feed lists again. It is well above
// the two seconds between the operator's regular requests, and well below the time that it takes to restore etcd.
const maxContactGap = 5 * time.Second

// contact is when the API server last answered any request.
type contact struct {
	mutex sync.Mutex
	last  time.Time
}

// WatchContact wraps a transport to the API server. A process that was paused, or that reaches the server through a load
// balancer, sees no failure to connect while the store is restored. All that it can notice is that time has passed.
func (s *Source) WatchContact(next http.RoundTripper) http.RoundTripper {
	return contactWatcher{source: s, next: next}
}

type contactWatcher struct {
	source *Source
	next   http.RoundTripper
}

// RoundTrip holds back every answer after a gap until no feed counts as live.
func (w contactWatcher) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := w.next.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusInternalServerError {
		return response, err
	}
	c := &w.source.contact
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := time.Now()
	// The monotonic clock stands still while a machine is suspended, and the wall clock can be set back.
	if !c.last.IsZero() && max(now.Sub(c.last), now.Round(0).Sub(c.last)) > maxContactGap {
		w.source.Relist()
	}
	c.last = now
	return response, nil
}

// WrappedRoundTripper lets client-go find the transport, to close its idle connections.
func (w contactWatcher) WrappedRoundTripper() http.RoundTripper {
	return w.next
}
