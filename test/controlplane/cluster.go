package controlplane

import (
	"context"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/inflightops/inflightops/api/v1alpha1"
)

// controller-runtime prints a stack trace if it logs before it has been given a logger.
func init() {
	log.SetLogger(log.Log.WithSink(log.NullLogSink{}))
}

// patience bounds every wait in this package. It is generous because test machines are busy.
const patience = 3 * time.Minute

// Cluster is a Kubernetes API as one user sees it: its administrator, unless it came from As.
type Cluster struct {
	// Client reads without a cache, and knows the built-in types, CRDs and ours.
	Client client.WithWatch
	// Config has no client-side rate limit.
	Config *rest.Config
	// Kubeconfig is the path of a file with the same credentials.
	Kubeconfig string
	// Binaries, if set, is a folder whose ifoctl, manager and kubectl-ifo are run instead of fresh builds.
	Binaries string

	assets string
	// The rest is unset when the cluster came from Connect.
	plane  *plane
	server *envtest.APIServer
	files  scratch // of the API server
}

// Connect returns the existing cluster that a kubeconfig file names.
func Connect(t T, kubeconfig string) *Cluster {
	t.Helper()
	return (&Cluster{assets: assets(t)}).through(t, kubeconfig)
}

// through returns the same cluster, reached through another kubeconfig file.
func (c *Cluster) through(t T, kubeconfig string) *Cluster {
	t.Helper()

	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	Must(t, err, "reading "+kubeconfig)
	config.QPS = -1

	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme)
	Must(t, types.AddToScheme(scheme), "registering types")

	other := *c
	other.Config, other.Kubeconfig = config, kubeconfig
	other.Client, err = client.NewWithWatch(config, client.Options{Scheme: scheme})
	Must(t, err, "making a client")
	return &other
}

// Command returns a command whose KUBECONFIG is this cluster's. The name is kubectl, a command
// in cmd/, or a path. `kubectl ifo` finds the plugin, and a command that the plugin runs finds kubectl.
func (c *Cluster) Command(t T, name string, args ...string) *exec.Cmd {
	t.Helper()
	env := append(os.Environ(), "KUBECONFIG="+c.Kubeconfig)
	switch name {
	case "kubectl":
		name = filepath.Join(c.assets, name)
		env = append(env, "KUBECACHEDIR="+TempDir(t))
		if slices.Contains(args, "ifo") {
			folders := []string{filepath.Dir(c.binary(t, "kubectl-ifo")), c.assets, os.Getenv("PATH")}
			env = append(env, "PATH="+strings.Join(folders, string(os.PathListSeparator)))
		}
	case filepath.Base(name):
		name = c.binary(t, name)
	}
	cmd := exec.Command(name, args...)
	cmd.Env = env
	return cmd
}

func (c *Cluster) binary(t T, name string) string {
	t.Helper()
	if c.Binaries != "" {
		return filepath.Join(c.Binaries, name)
	}
	return Binary(t, name)
}

// Run runs a Command to its end. An exit code other than 0 does not fail t.
func (c *Cluster) Run(t T, name string, args ...string) Result {
	t.Helper()
	return Run(t, c.Command(t, name, args...))
}

// Kubectl runs kubectl, which must exit 0, and returns its standard output.
func (c *Cluster) Kubectl(t T, args ...string) string {
	t.Helper()
	return Output(t, c.Command(t, "kubectl", args...))
}

// Shell runs a script that calls kubectl, as the docs' examples do. It must exit 0.
func (c *Cluster) Shell(t T, script string) {
	t.Helper()
	shell := exec.Command("sh", "-c", script)
	shell.Env = append(c.Command(t, "kubectl").Environ(), "PATH="+c.assets+string(os.PathListSeparator)+os.Getenv("PATH"))
	Output(t, shell)
}

// FreeAddress returns a loopback host:port on which nothing listens, and reserves it until t ends. The port is
// below the range that the kernel hands out, so nothing takes it while its server is starting or stopped.
func FreeAddress(t T) string {
	t.Helper()
	const first, count = 20000, 10000
	for range 100 {
		port := strconv.Itoa(first + rand.IntN(count))
		reservation, err := flock(cachePath(t, filepath.Join("ports", port)), syscall.LOCK_NB)
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = reservation.Close() }) // Nothing was written to it.
		address := net.JoinHostPort("127.0.0.1", port)
		if listener, err := net.Listen("tcp", address); err == nil {
			Must(t, listener.Close(), "finding a free port")
			return address
		}
	}
	t.Fatalf("found no free port from %d to %d that could be reserved in %s", first, first+count, cachePath(t, "ports"))
	return ""
}

// Await calls check until it returns nil, and fails t with its last error if that takes minutes.
func Await(t T, what string, check func(context.Context) error) {
	t.Helper()
	var last error
	err := wait.PollUntilContextTimeout(t.Context(), 100*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		err := check(ctx)
		if ctx.Err() == nil {
			last = err
		}
		return err == nil, nil
	})
	if err != nil {
		t.Fatalf("waiting for %s: %v: %v", what, err, last)
	}
}
