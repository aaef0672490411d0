// Package web serves the page of `kubectl ifo ui`, and streams the cluster to it.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/live"
)

//go:embed static
var static embed.FS

// contentSecurityPolicy allows the page's own files and stream, and no way of turning text into markup or script.
const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Options are what the page shows beside the cluster.
type Options struct {
	// Context names the cluster to the user.
	Context string
	// GroupBy is the node label by which the grid is divided.
	GroupBy string
}

// Server serves the page to whoever has its address.
type Server struct {
	listener net.Listener
	// token is the first element of every path. A cookie would not do: browsers send those to every port of a host.
	token   string
	encoder encoder
	latest  latest
}

// Listen takes a port on loopback, or any that is free if port is 0.
func Listen(port uint16, options Options) (*Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))))
	if err != nil {
		return nil, fmt.Errorf("%w. Choose another --port, or leave it out", err)
	}
	return &Server{listener: listener, token: rand.Text(), encoder: encoder{Options: options}}, nil
}

// URL returns the page's address, with its token.
func (s *Server) URL() string {
	return fmt.Sprintf("http://%s/%s/", s.listener.Addr(), s.token)
}

// Show sends a snapshot to every open page, without waiting for any. Calls must not overlap.
// A page that gets none for a few seconds says that it has lost the connection.
func (s *Server) Show(snapshot live.Snapshot) {
	s.latest.set(s.encoder.encode(snapshot))
}

// Serve returns nil once ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	files, err := fs.Sub(static, "static")
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.HandleFunc("GET /events", s.stream)
	server := &http.Server{Handler: s.guard(http.StripPrefix("/"+s.token, routes)), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // Serve reports what matters.
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Cache-Control", "no-store")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("X-Content-Type-Options", "nosniff")

		token, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case !loopback(r.Host):
			http.Error(w, "This page is served only as 127.0.0.1 or localhost.", http.StatusMisdirectedRequest)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "Open the whole address that `kubectl ifo ui` printed. It has a token, which is new each time.", http.StatusForbidden)
		case !hasSlash:
			target := *r.URL
			target.Path += "/"
			http.Redirect(w, r, target.RequestURI(), http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// loopback defends against DNS rebinding. Any port is allowed, since SSH may forward a different one.
func loopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return host == "127.0.0.1" || host == "::1" || strings.EqualFold(host, "localhost")
}
