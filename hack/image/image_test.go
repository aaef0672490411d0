package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"
)

// enterStandIn moves to a new module whose manager imports nothing, and so cross-compiles in seconds.
func enterStandIn(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	NewWithT(t).Expect(os.CopyFS(dir, fstest.MapFS{
		"go.mod":              {Data: []byte("module example.com/standin\n")},
		"LICENSE":             {Data: []byte("terms")},
		"cmd/manager/main.go": {Data: []byte("package main\n\nfunc main() {}\n")},
	})).To(Succeed())
	t.Chdir(dir)
}

// startRegistry returns the address of a registry that asks for a password, and logs Docker in with this one.
func startRegistry(t *testing.T, password string) string {
	t.Helper()
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)

	address, dir := server.Listener.Addr().String(), t.TempDir()
	t.Setenv("DOCKER_CONFIG", dir)
	config := fmt.Appendf(nil, `{"auths": {%q: {"username": "builder", "password": %q}}}`, address, password)
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, "config.json"), config, 0o600)).To(Succeed())
	return address
}

// digestOf runs the command and returns the digest that it printed last.
func digestOf(g Gomega, o options) string {
	var out strings.Builder
	g.Expect(o.run(&out)).To(Succeed())
	return strings.TrimSpace(out.String()[strings.LastIndex(out.String(), "@")+1:])
}

func TestAPushedIndexHasAnImageForEachPlatform(t *testing.T) {
	g := NewWithT(t)
	enterStandIn(t)
	o := options{version: "v1.2.3", output: "out", platforms: []string{"linux/arm64", "linux/amd64"}, push: startRegistry(t, "right") + "/ifo:v1"}
	digest := digestOf(g, o)

	reference, err := name.ParseReference(o.push)
	g.Expect(err).NotTo(HaveOccurred())
	index, err := remote.Index(reference, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(validate.Index(index)).To(Succeed())
	g.Expect(index.Digest()).To(HaveField("String()", digest))
	manifest, err := index.IndexManifest()
	g.Expect(err).NotTo(HaveOccurred())

	machines := map[string]elf.Machine{}
	for _, descriptor := range manifest.Manifests {
		image, err := index.Image(descriptor.Digest)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(image.ConfigFile()).To(And(
			HaveField("Architecture", descriptor.Platform.Architecture),
			HaveField("Config.User", "65532:65532"),
			HaveField("Config.Entrypoint", ConsistOf("/manager")),
			HaveField("Config.Labels", HaveKeyWithValue("org.opencontainers.image.version", "v1.2.3")),
		))
		files := untar(g, mutate.Extract(image))
		g.Expect(files).To(And(HaveLen(2), HaveKeyWithValue("LICENSE", []byte("terms"))))
		binary, err := elf.NewFile(bytes.NewReader(files["manager"]))
		g.Expect(err).NotTo(HaveOccurred())
		machines[descriptor.Platform.String()] = binary.Machine
	}
	g.Expect(machines).To(Equal(map[string]elf.Machine{"linux/amd64": elf.EM_X86_64, "linux/arm64": elf.EM_AARCH64}))
}

func untar(g Gomega, archive io.Reader) map[string][]byte {
	files, reader := map[string][]byte{}, tar.NewReader(archive)
	for {
		header, err := reader.Next()
		if err != nil {
			g.Expect(err).To(MatchError(io.EOF))
			return files
		}
		files[header.Name], err = io.ReadAll(reader)
		g.Expect(err).NotTo(HaveOccurred())
	}
}

func TestTheDigestDependsOnTheSourceAndNotOnTheBuilder(t *testing.T) {
	g := NewWithT(t)
	o := options{version: "v1", output: t.TempDir(), platforms: []string{"linux/amd64", "linux/arm64"}}
	enterStandIn(t)
	first := digestOf(g, o)

	enterStandIn(t)
	t.Setenv("GOAMD64", "v3")
	o.platforms = []string{"linux/arm64", "linux/amd64", "linux/arm64"}
	g.Expect(digestOf(g, o)).To(Equal(first))

	g.Expect(os.WriteFile("cmd/manager/main.go", []byte("package main\n\nfunc main() { println() }\n"), 0o600)).To(Succeed())
	changed := digestOf(g, o)
	g.Expect(changed).NotTo(Equal(first))

	stored, err := layout.ImageIndexFromPath(o.output)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(validate.Index(stored)).To(Succeed())
	g.Expect(stored.IndexManifest()).To(HaveField("Manifests", ConsistOf(HaveField("Digest.String()", changed))))
}

func TestMistakesAreNamedAndCostNoFile(t *testing.T) {
	enterStandIn(t)
	linux := []string{"linux/amd64"}
	for want, o := range map[string]options{
		"PLATFORMS must have a Linux platform":     {output: "out"},
		"linux: a platform is written OS/ARCH":     {output: "out", platforms: []string{"linux"}},
		"darwin/arm64: the image is for Linux":     {output: "out", platforms: []string{"darwin/arm64"}},
		"linux/amd64/v3: only arm has variants":    {output: "out", platforms: []string{"linux/amd64/v3"}},
		"cmd holds manager, which is no part":      {output: "cmd", platforms: linux},
		`cannot push to "inflightops:v1": set IMG`: {output: "out", push: "inflightops:v1"},
	} {
		g := NewWithT(t)
		g.Expect(o.run(io.Discard)).To(MatchError(ContainSubstring(want)))
		g.Expect("out").NotTo(BeADirectory())
		g.Expect("cmd/manager/main.go").To(BeARegularFile())
	}

	o := options{output: "out", platforms: linux, push: startRegistry(t, "wrong") + "/ifo:v1"}
	NewWithT(t).Expect(o.run(io.Discard)).To(MatchError(And(ContainSubstring("pushing "+o.push), ContainSubstring("401"))))
}
