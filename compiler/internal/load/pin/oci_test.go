package pin

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"

	"github.com/inflightops/inflightops/compiler/internal/load/config"
)

// startRegistry returns a tag in an empty registry. The function may answer a request in the registry's place.
func startRegistry(t *testing.T, intercept func(http.ResponseWriter, *http.Request, http.Handler)) name.Tag {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept == nil {
			handler.ServeHTTP(w, r)
		} else {
			intercept(w, r, handler)
		}
	}))
	t.Cleanup(server.Close)
	tag, err := name.NewTag(server.Listener.Addr().String() + "/packs/example:v1")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return tag
}

// archiveOf writes only headers, so it ends where the content of a file that is not empty would begin.
func archiveOf(g Gomega, headers ...tar.Header) []byte {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	writer := tar.NewWriter(compressor)
	for _, header := range headers {
		g.Expect(writer.WriteHeader(&header)).To(Succeed())
	}
	g.Expect(compressor.Close()).To(Succeed())
	return out.Bytes()
}

func TestAnArchiveIsRefusedByTheEntryAtFault(t *testing.T) {
	tag := startRegistry(t, nil)
	var many []tar.Header
	for i := range maxEntries + 1 {
		many = append(many, tar.Header{Name: fmt.Sprintf("%d/", i)})
	}
	for want, headers := range map[string][]tar.Header{
		`the path "../up.yaml" leaves the pack`:               {{Name: "../up.yaml"}},
		`the path "rules/../../up.yaml" leaves the pack`:      {{Name: "rules/../../up.yaml"}},
		`the path "/absolute.yaml" leaves the pack`:           {{Name: "/absolute.yaml"}},
		`the path "..\\up.yaml" leaves the pack`:              {{Name: `..\up.yaml`}},
		`the path "a\nb.yaml" has a control character`:        {{Name: "a\nb.yaml"}},
		`"soft.yaml" is a link`:                               {{Name: "soft.yaml", Typeflag: tar.TypeSymlink, Linkname: "../up.yaml"}},
		`"hard.yaml" is a link`:                               {{Name: "hard.yaml", Typeflag: tar.TypeLink, Linkname: "other.yaml"}},
		`"pipe.yaml" is not a regular file`:                   {{Name: "pipe.yaml", Typeflag: tar.TypeFifo}},
		`the pack holds "a.yaml" twice`:                       {{Name: "a.yaml"}, {Name: "a.yaml"}},
		`"bomb.yaml" takes the pack past the limit of 64 MiB`: {{Name: "bomb.yaml", Size: 1 << 50}},
		`"10000" takes the pack past the limit of 10000`:      many,
		`the archive is malformed in "cut.yaml"`:              {{Name: "cut.yaml", Size: 10}},
	} {
		g := NewWithT(t)
		artifact, err := artifactOf(archiveOf(g, headers...))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(remote.Write(tag, artifact)).To(Succeed())
		_, err = Store{}.Resolve(t.Context(), config.PinnedPack{OCI: tag.String()})
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestAnImageIsNotAPack(t *testing.T) {
	g, tag := NewWithT(t), startRegistry(t, nil)
	image, err := random.Image(100, 1)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(remote.Write(tag, image)).To(Succeed())
	_, err = Store{}.Resolve(t.Context(), config.PinnedPack{OCI: tag.String()})
	g.Expect(err).To(MatchError(ContainSubstring("not a pack")))
}

func TestARegistryCannotChangeALockedPack(t *testing.T) {
	g := NewWithT(t)
	var altered atomic.Value
	tag := startRegistry(t, func(w http.ResponseWriter, r *http.Request, registry http.Handler) {
		if part, _ := altered.Load().(string); part == "" || !strings.Contains(r.URL.Path, part) {
			registry.ServeHTTP(w, r)
			return
		}
		response := httptest.NewRecorder()
		registry.ServeHTTP(response, r)
		// In a layer this is gzip's time stamp, so the archive stays valid.
		response.Body.Bytes()[4]++
		_, _ = response.Body.WriteTo(w)
	})
	_, err := Push(t.Context(), tag, NewContent(Layout{Rules: "rules"}))
	g.Expect(err).NotTo(HaveOccurred())
	pin, err := Store{}.Resolve(t.Context(), config.PinnedPack{OCI: tag.String()})
	g.Expect(err).NotTo(HaveOccurred())

	for part, want := range map[string]string{"/manifests/": "does not match requested digest", "/blobs/": "refused the layer"} {
		altered.Store(part)
		_, err = Store{}.Get(t.Context(), pin)
		g.Expect(err).To(MatchError(ContainSubstring(want)))
	}
}
