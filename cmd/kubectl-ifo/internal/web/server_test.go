package web

import (
	"cmp"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

func serve(t *testing.T) *Server {
	g := NewWithT(t)
	s, err := Listen(0, Options{})
	g.Expect(err).NotTo(HaveOccurred())
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() { g.Expect(s.Serve(t.Context())).To(Succeed()) })
	return s
}

func TestOnlyTheWholeAddressIsServed(t *testing.T) {
	s, other := serve(t), serve(t)
	page := "/" + s.token + "/"
	for name, c := range map[string]struct {
		method, host, path string
		status             int
		body               string
	}{
		"the page":                    {path: page + "?view=timeline", status: http.StatusOK, body: "<title>InFlightOps"},
		"a script":                    {path: page + "js/main.js", status: http.StatusOK, body: "import"},
		"no slash after the token":    {path: "/" + s.token, status: http.StatusOK, body: "<title>InFlightOps"},
		"a port that SSH forwards":    {host: "localhost:8400", path: page, status: http.StatusOK},
		"no token":                    {path: "/", status: http.StatusForbidden, body: "Open the whole address"},
		"no token for the stream":     {path: "/events", status: http.StatusForbidden},
		"no token for a script":       {path: "/js/main.js", status: http.StatusForbidden},
		"the token of another run":    {path: "/" + other.token + "/events", status: http.StatusForbidden},
		"a token that is too long":    {path: "/" + s.token + "events", status: http.StatusForbidden},
		"another name for this host":  {host: "example.com", path: page, status: http.StatusMisdirectedRequest},
		"a name that looks like ours": {host: "localhost.example.com:80", path: page + "events", status: http.StatusMisdirectedRequest},
		"a write":                     {method: http.MethodPost, path: page, status: http.StatusMethodNotAllowed},
		"a file that is not there":    {path: page + "server.go", status: http.StatusNotFound},
	} {
		g := NewWithT(t)
		request, err := http.NewRequestWithContext(t.Context(), cmp.Or(c.method, http.MethodGet), "http://"+s.listener.Addr().String()+c.path, http.NoBody)
		g.Expect(err).NotTo(HaveOccurred())
		request.Host = cmp.Or(c.host, request.Host) // Only the header changes: the request still goes to our listener.
		response, err := http.DefaultClient.Do(request)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(response.StatusCode).To(Equal(c.status), name)
		g.Expect(io.ReadAll(response.Body)).To(And(ContainSubstring(c.body), Not(ContainSubstring(s.token))), name)
		g.Expect(response.Body.Close()).To(Succeed())
		g.Expect(response.Header.Get("Content-Security-Policy")).To(And(HavePrefix("default-src 'none';"), Not(ContainSubstring("unsafe"))), name)
		g.Expect(response.Header.Get("Referrer-Policy")).To(Equal("no-referrer"), name)
	}
}

func TestItListensOnLoopbackAndNamesAPortThatIsTaken(t *testing.T) {
	g, s := NewWithT(t), serve(t)
	g.Expect(s.URL()).To(MatchRegexp(`^http://127\.0\.0\.1:\d+/[A-Z2-7]{26,}/$`))
	taken := s.listener.Addr().(*net.TCPAddr)
	_, err := Listen(taken.AddrPort().Port(), Options{})
	g.Expect(err).To(MatchError(And(ContainSubstring(taken.String()), ContainSubstring("--port"))))
}
