package controlplane

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// Path returns the absolute path of a file in this repository.
func Path(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", filepath.Join(elem...))
}

// built remembers which commands this process has brought up to date: asking the go command costs a second.
var built sync.Map

var sources sync.Once

// Binary returns the path of a fresh build of cmd/<name>. IFO_TEST_RELEASED=1 gives the last release's instead,
// which shows that a new test fails without its fix.
func Binary(t T, name string) string {
	t.Helper()
	if os.Getenv("IFO_TEST_RELEASED") != "" {
		return ReleasedPath(t, "bin", name)
	}
	// `make test` builds the commands once for all packages.
	if dir := os.Getenv("IFO_TEST_BINARIES"); dir != "" {
		sources.Do(func() { dependOnSources(t) })
		return filepath.Join(dir, name)
	}
	return Build(t, "cmd/"+name)
}

// Build returns the path of a fresh build of a main package, which has the race detector if this process does.
func Build(t T, pkg string) string {
	t.Helper()
	name := filepath.Base(pkg)
	dir, flags := Path("bin", "test"), []string{"build", "-buildvcs=false", "-ldflags=-s -w"}
	if raceEnabled {
		dir, flags = dir+"-race", append(flags, "-race")
	}
	binary := filepath.Join(dir, name)

	defer lock(t, filepath.Join(dir, "."+name+".lock"))()
	if _, done := built.Load(name); !done {
		sources.Do(func() { dependOnSources(t) })
		cmd := exec.Command("go", append(flags, "-o", binary, "./"+pkg)...)
		cmd.Dir = Path()
		Output(t, cmd)
		built.Store(name, true)
	}
	return binary
}

// dependOnSources lists the folders that binaries are built from. The go command notes what
// a test reads, and would otherwise repeat a cached result after the binaries have changed.
func dependOnSources(t T) {
	t.Helper()
	for _, dir := range []string{"api", "cmd", "compiler", "internal", "kustomize", "rules", "runtime"} {
		err := filepath.WalkDir(Path(dir), func(string, fs.DirEntry, error) error { return nil })
		Must(t, err, "listing "+dir)
	}
}

// ReferenceData returns a path under the folder that IFO_REFERENCE_DATA names, and skips the test if it is unset.
func ReferenceData(t interface{ Skip(...any) }, elem ...string) string {
	dir := os.Getenv("IFO_REFERENCE_DATA")
	if dir == "" {
		t.Skip("IFO_REFERENCE_DATA is not set")
	}
	if !filepath.IsAbs(dir) {
		dir = Path(dir)
	}
	return filepath.Join(dir, filepath.Join(elem...))
}
