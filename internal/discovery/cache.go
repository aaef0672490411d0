package discovery

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

// Cache serves a caller that reads discovery every few seconds. While nothing changes, each Read is one
// conditional request with an empty reply; client-go makes those only through a cache on disk.
// It is not safe for concurrent use.
type Cache struct {
	client *discovery.DiscoveryClient
	maxAge time.Duration
	etags  *etagRecorder

	catalog kinds.Catalog
	etag    string
	fetched time.Time
}

// NewCache returns a cache that sends its requests through httpClient. It reads everything again
// after maxAge, since the conditional request does not cover the core group.
func NewCache(config *rest.Config, httpClient *http.Client, maxAge time.Duration) (*Cache, error) {
	etags := &etagRecorder{next: cmp.Or(httpClient.Transport, http.DefaultTransport)}
	recording := *httpClient
	recording.Transport = etags
	config = rest.CopyConfig(config)
	config.QPS = -1
	client, err := discovery.NewDiscoveryClientForConfigAndClient(config, &recording)
	if err != nil {
		return nil, err
	}
	return &Cache{client: discovery.NewDiscoveryClient(withoutRetries{client.RESTClient()}), maxAge: maxAge, etags: etags}, nil
}

// Read returns what the server serves now, and whether that may differ from the last successful Read.
// It does not retry: for a 429, apierrors.SuggestsClientDelay finds the Retry-After in the error.
func (c *Cache) Read(ctx context.Context) (catalog kinds.Catalog, changed bool, err error) {
	if c.etag != "" && time.Since(c.fetched) <= c.maxAge {
		var status int
		err := c.client.RESTClient().Get().AbsPath("/apis").SetHeader("Accept", discovery.AcceptV2).
			SetHeader("If-None-Match", c.etag).Do(ctx).StatusCode(&status).Error()
		if status == http.StatusNotModified {
			return c.catalog, false, nil
		}
		if err != nil {
			return kinds.Catalog{}, false, err
		}
	}
	if catalog, err = Read(ctx, c.client); err != nil {
		return kinds.Catalog{}, false, err
	}
	changed = c.etags.last == "" || c.etags.last != c.etag
	c.catalog, c.etag, c.fetched = catalog, c.etags.last, time.Now()
	return catalog, changed, nil
}

// etagRecorder notes the ETag of the very reply that a catalog is made from. client-go does not expose it.
type etagRecorder struct {
	next http.RoundTripper
	last string
}

func (e *etagRecorder) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := e.next.RoundTrip(request)
	if err == nil && strings.HasSuffix(request.URL.Path, "/apis") {
		e.last = response.Header.Get("ETag")
	}
	return response, err
}

// withoutRetries stops client-go from sleeping through a Retry-After, so that the caller can report it.
type withoutRetries struct{ rest.Interface }

func (w withoutRetries) Get() *rest.Request { return w.Interface.Get().MaxRetries(0) }
