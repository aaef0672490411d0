package main

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with cmp")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"ifoctl": main})
}

// TestScripts runs testdata/script. Scripts see the repository as $REPO and, under the
// condition [reference], other projects' CRDs and objects as $IFO_REFERENCE_DATA.
func TestScripts(t *testing.T) {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	reference := os.Getenv("IFO_REFERENCE_DATA")
	if reference != "" && !filepath.IsAbs(reference) {
		reference = filepath.Join(repository, reference)
	}
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repository)
			env.Setenv("IFO_REFERENCE_DATA", reference)
			env.Setenv("IFOCTL_CACHE", filepath.Join(env.WorkDir, "cache"))
			server := httptest.NewUnstartedServer(nil)
			env.Values[registryKey{}] = server
			env.Defer(server.Close)
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "reference" {
				return false, errors.New("unknown condition")
			}
			return reference != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "valid": valid, "registry": serveRegistry, "expand": expand},
	})
}

// exits runs a program and checks its exact exit code: `exits 2 ifoctl lint missing.yaml`.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM [ARG...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// valid checks that a file is one well-formed document: `valid json stdout`.
func valid(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 || args[0] != "json" && args[0] != "xml" {
		ts.Fatalf("usage: valid json|xml FILE")
	}
	unmarshal := json.Unmarshal
	if args[0] == "xml" {
		unmarshal = xml.Unmarshal
	}
	ts.Check(unmarshal([]byte(ts.ReadFile(args[1])), &struct{}{}))
}
