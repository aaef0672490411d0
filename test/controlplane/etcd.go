package controlplane

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// etcdRelease is an etcd binary, and the flags that only its version has.
type etcdRelease struct {
	binary string
	flags  map[string]string
}

// pinnedEtcd returns the etcd that hack/tools/etcd pins, building it into the cache folder on first use.
func pinnedEtcd(t T) etcdRelease {
	t.Helper()
	module := Path("hack", "tools", "etcd")
	pins, err := os.ReadFile(filepath.Join(module, "go.mod"))
	Must(t, err, "reading etcd's version")
	dir := cached(t, fmt.Sprintf("etcd-%.6x", sha256.Sum256(pins)), func(dir string) {
		t.Logf("Building etcd, which takes a minute or two the first time")
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "etcd"), "go.etcd.io/etcd/server/v3")
		build.Dir = module
		Output(t, build)
	})
	// kubeadm sets the same interval. It keeps the API server's caches of quiet resources up to date.
	return etcdRelease{binary: filepath.Join(dir, "etcd"), flags: map[string]string{"watch-progress-notify-interval": "5s"}}
}

// oldEtcd returns the etcd 3.4 that conda-forge installs beside the API server.
func oldEtcd(t T) etcdRelease {
	t.Helper()
	binary := filepath.Join(assets(t), "etcd")
	version, err := exec.Command(binary, "--version").Output()
	if err != nil || !strings.Contains(string(version), "Version: 3.4.") {
		Missing(t, "etcd 3.4 at "+binary+", which conda-forge supplies")
	}
	return etcdRelease{binary: binary}
}

func (r etcdRelease) configure(t T, files scratch) *envtest.Etcd {
	t.Helper()
	etcd := &envtest.Etcd{
		Path:    files.launcher(t, r.binary),
		DataDir: files.path("data"),
		URL:     &url.URL{Scheme: "http", Host: FreeAddress(t)},
	}
	args := etcd.Configure().
		Set("listen-peer-urls", "http://"+FreeAddress(t)).
		Set("heartbeat-interval", "20").Set("election-timeout", "100"). // A lone member waits this long before it elects itself.
		Set("quota-backend-bytes", "8589934592")                        // The largest benchmark outgrows the default.
	for name, value := range r.flags {
		args.Set(name, value)
	}
	return etcd
}

// EtcdAddress returns the host:port at which etcd serves plain HTTP.
func (c *Cluster) EtcdAddress(t T) string {
	t.Helper()
	return c.owned(t).etcd.URL.Host
}

// Snapshot is a copy of etcd's data folder.
type Snapshot struct{ dir string }

// Snapshot copies etcd's data. etcd is paused meanwhile, so that the copy is of one moment.
func (c *Cluster) Snapshot(t T) Snapshot {
	t.Helper()
	p := c.owned(t)
	p.disturbed.Store(true)
	snapshot := Snapshot{dir: TempDir(t)}
	pid := p.etcdFiles.pid(t, "etcd")
	Must(t, syscall.Kill(pid, syscall.SIGSTOP), "pausing etcd")
	err := os.CopyFS(snapshot.dir, os.DirFS(p.etcd.DataDir))
	Must(t, syscall.Kill(pid, syscall.SIGCONT), "resuming etcd")
	Must(t, err, "copying etcd's data")
	return snapshot
}

// Restore kills the API server and etcd, puts the snapshot in place, and starts both on their old addresses.
// Resource versions go back to the snapshot's, as they do after a restore that does not bump the revision.
// Stop any server from AddAPIServer first.
func (c *Cluster) Restore(t T, snapshot Snapshot) {
	t.Helper()
	c.StopAPIServer(t)
	c.RestoreEtcdAlone(t, snapshot)
	c.StartAPIServer(t)
}

// RestoreEtcdAlone leaves the API server running, which Kubernetes warns against: its caches keep what they held.
func (c *Cluster) RestoreEtcdAlone(t T, snapshot Snapshot) {
	t.Helper()
	p := c.owned(t)
	p.etcdFiles.kill(t, "etcd")
	Must(t, os.RemoveAll(p.etcd.DataDir), "removing etcd's data")
	Must(t, os.Mkdir(p.etcd.DataDir, 0o700), "restoring etcd's data")
	Must(t, os.CopyFS(p.etcd.DataDir, os.DirFS(snapshot.dir)), "restoring etcd's data")
	if err := p.etcd.Start(); err != nil {
		t.Fatalf("starting etcd: %v\n%s", err, lastLines(p.etcdFiles.read("etcd.log"), 10))
	}
}

// entry is one key in etcd.
type entry struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

// etcd calls the JSON gateway, which takes bytes in base64 just as encoding/json writes them.
// It returns the entries in the answer, if there are any.
func (c *Cluster) etcd(t T, method string, fields map[string][]byte) []entry {
	t.Helper()
	body, err := json.Marshal(fields)
	Must(t, err, "encoding a request to etcd")
	// No context, so that a test can clean up with it.
	response, err := (&http.Client{Timeout: patience}).Post(c.owned(t).etcd.URL.JoinPath("v3/kv", method).String(), "application/json", bytes.NewReader(body))
	Must(t, err, "calling etcd")
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("etcd answered %s to %s %s", response.Status, method, fields["key"])
	}
	var answer struct {
		Entries []entry `json:"kvs"`
	}
	Must(t, json.NewDecoder(response.Body).Decode(&answer), "reading etcd's answer")
	return answer.Entries
}
