// Package cluster talks to the API server. Every request has a deadline, and no list or get names a resourceVersion,
// so that none is answered from a watch cache that is late.
package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	clientdiscovery "k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/internal/discovery"
	"github.com/inflightops/inflightops/internal/discovery/kinds"
)

const (
	defaultTimeout = 10 * time.Second
	// Operations are listed in one response, which may hold tens of thousands.
	defaultBulkTimeout = time.Minute
)

// Client reads one cluster. It is safe for concurrent use.
type Client struct {
	discovery            *clientdiscovery.DiscoveryClient
	dynamic              dynamic.Interface
	metadata             metadata.Interface
	timeout, bulkTimeout time.Duration
	operatorNamespace    string
	clockOffset          atomic.Int64
}

// New returns a client that insists on an operator in operatorNamespace, unless that is empty.
func New(config *rest.Config, operatorNamespace string) (*Client, error) {
	c := &Client{
		timeout:           cmp.Or(config.Timeout, defaultTimeout),
		bulkTimeout:       cmp.Or(config.Timeout, defaultBulkTimeout),
		operatorNamespace: operatorNamespace,
	}
	config = rest.CopyConfig(config)
	config.Timeout = 0 // It would cut watches short; each request has a deadline of its own.
	config.QPS = -1
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return dateReader{next, &c.clockOffset} })

	httpClient, err := rest.HTTPClientFor(config)
	if err == nil {
		c.discovery, err = clientdiscovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	}
	if err == nil {
		c.dynamic, err = dynamic.NewForConfigAndClient(config, httpClient)
	}
	if err == nil {
		c.metadata, err = metadata.NewForConfigAndClient(config, httpClient)
	}
	if err != nil {
		return nil, fmt.Errorf("using the kubeconfig: %w", err)
	}
	return c, nil
}

// Now returns the time by the API server's clock, so that a wrong local one distorts no age.
// No verdict depends on it.
func (c *Client) Now() time.Time {
	return time.Now().Add(time.Duration(c.clockOffset.Load()))
}

// dateReader notes how far the Date of each response is from the local clock.
type dateReader struct {
	next   http.RoundTripper
	offset *atomic.Int64
}

func (d dateReader) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := d.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
		// Date has whole seconds, so small differences mean nothing.
		d.offset.Store(int64(time.Until(date).Truncate(2 * time.Second)))
	}
	return response, nil
}

// Kinds asks what the API server serves now.
func (c *Client) Kinds(ctx context.Context) (kinds.Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	catalog, err := discovery.Read(ctx, c.discovery)
	if err != nil {
		return catalog, explain(err, "discover", core("the API groups"))
	}
	return catalog, nil
}
