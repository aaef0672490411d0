package main

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/rogpeppe/go-internal/testscript"
)

// serveRegistry starts an OCI registry on loopback, and puts its address in $REGISTRY: `registry [USER PASSWORD]`.
// Given a password, it writes a Docker configuration that has it to logged-in/, and one with another password to expired/.
// `registry stop` takes the registry away.
func serveRegistry(ts *testscript.TestScript, negated bool, args []string) {
	server := ts.Value(registryKey{}).(*httptest.Server)
	if negated || len(args) > 2 {
		ts.Fatalf("usage: registry [stop | USER PASSWORD]")
	}
	if len(args) == 1 {
		server.Close()
		return
	}
	inner := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); len(args) == 2 && (user != args[0] || password != args[1]) {
			w.Header().Set("WWW-Authenticate", `Basic realm="packs"`)
			// As some proxies do, it quotes the request.
			http.Error(w, fmt.Sprintf("refused %q, %q", password, r.Header.Get("Authorization")), http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	})
	server.Start()
	address := server.Listener.Addr().String()
	ts.Setenv("REGISTRY", address)
	if len(args) == 2 {
		for folder, password := range map[string]string{"logged-in": args[1], "expired": "old-" + args[1]} {
			auth := base64.StdEncoding.EncodeToString([]byte(args[0] + ":" + password))
			ts.Check(os.Mkdir(ts.MkAbs(folder), 0o700))
			ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(folder), "config.json"), fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, address, auth), 0o600))
		}
	}
}

// registryKey finds a script's server, which is not yet started.
type registryKey struct{}

// expand replaces the variables in a file: `expand ifoctl.yaml`.
func expand(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: expand FILE")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
