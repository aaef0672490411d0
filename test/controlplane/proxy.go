package controlplane

import (
	"cmp"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Middleware stands between a client and the API server, to count requests or inject faults.
type Middleware func(apiServer http.Handler) http.Handler

// Through returns the cluster as the same user sees it through a proxy on loopback.
func (c *Cluster) Through(t T, middleware Middleware) *Cluster {
	t.Helper()
	target, err := url.Parse(c.Config.Host)
	Must(t, err, "reading the API server's address")
	transport, err := rest.TransportFor(c.Config)
	Must(t, err, "making a transport")

	quiet := log.New(io.Discard, "", 0) // Broken connections are what the proxy is for.
	server := httptest.NewUnstartedServer(middleware(&httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      quiet,
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.StartTLS()
	t.Cleanup(func() {
		// Closing every connection first keeps Close from waiting for watches.
		_ = server.Config.Close()
		server.Close()
	})
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	// The proxy presents the administrator's certificate, but kubectl asks for a password if its user has no credentials.
	return c.with(t, &clientcmdapi.Cluster{Server: server.URL, CertificateAuthorityData: authority}, cmp.Or(c.Config.BearerToken, "unused"))
}
