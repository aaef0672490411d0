package controlplane

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

const apiServer = "kube-apiserver"

// plane is what the Clusters of one control plane share, whichever user and API server they stand for.
type plane struct {
	etcd      *envtest.Etcd
	etcdFiles scratch
	// disturbed is set once a server has been stopped, after which Borrow does not hand the control plane out again.
	disturbed atomic.Bool
}

// Start runs a new etcd and kube-apiserver until t ends. Each flag, as --name=value, is passed to the API server.
// The cluster is empty, and has no controllers unless StartControllers is called. A test that needs no flags
// saves seconds with Borrow.
func Start(t T, flags ...string) *Cluster {
	t.Helper()
	if os.Getenv("IFO_TEST_OLD_ETCD") != "" {
		return start(t, oldEtcd(t), flags)
	}
	return start(t, pinnedEtcd(t), flags)
}

// StartOnOldEtcd is Start on etcd 3.4, which sends no progress notifications. The API server then reads
// consistent lists from etcd, and its bookmarks do not move past the last event of their own resource.
func StartOnOldEtcd(t T, flags ...string) *Cluster {
	t.Helper()
	return start(t, oldEtcd(t), flags)
}

func start(t T, etcd etcdRelease, flags []string) *Cluster {
	t.Helper()
	awaitTurn(t)
	c := &Cluster{assets: assets(t), files: newScratch(t)}
	c.plane = &plane{etcd: etcd.configure(t, c.files), etcdFiles: c.files}
	certificates := c.files.path("certs")
	Must(t, os.Mkdir(certificates, 0o700), "making a folder for certificates")
	c.server = c.newAPIServer(t, certificates, flags)

	env := &envtest.Environment{
		ControlPlane:             envtest.ControlPlane{APIServer: c.server, Etcd: c.plane.etcd},
		BinaryAssetsDirectory:    c.assets,
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: patience,
	}
	if _, err := env.Start(); err != nil {
		t.Fatalf("%v\netcd:\n%s\n%s:\n%s", err,
			lastLines(c.files.read("etcd.log"), 10), apiServer, lastLines(c.files.read(apiServer+".log"), 10))
	}
	c = c.through(t, c.files.write(t, "kubeconfig", env.KubeConfig, 0o600))
	c.awaitReady(t)
	return c
}

func (c *Cluster) newAPIServer(t T, certificates string, flags []string) *envtest.APIServer {
	t.Helper()
	server := &envtest.APIServer{
		Path:         c.files.launcher(t, filepath.Join(c.assets, apiServer)),
		CertDir:      certificates,
		StartTimeout: patience,
	}
	var err error
	server.Address, server.Port, err = net.SplitHostPort(FreeAddress(t))
	Must(t, err, "choosing the API server's address")
	args := server.Configure().
		Set("advertise-address", "127.0.0.1").
		Set("service-account-issuer", "https://kubernetes.default.svc"). // The same on every API server, so that they share tokens.
		Set("endpoint-reconciler-type", "none")                          // Endpoints cannot hold a loopback address.
	for _, flag := range flags {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		args.Set(name, value)
	}
	return server
}

// AddAPIServer runs another API server on the same etcd until t ends, and returns the cluster as the same user
// sees it there. It has only the flags given here. StopAPIServer and StartAPIServer on the result act on the new server.
func (c *Cluster) AddAPIServer(t T, flags ...string) *Cluster {
	t.Helper()
	c.owned(t).disturbed.Store(true)
	other := *c
	other.files = newScratch(t)
	other.server = other.newAPIServer(t, c.server.CertDir, flags)
	other.server.EtcdURL, other.server.Authn = c.server.EtcdURL, c.server.Authn
	other.launchAPIServer(t)
	added := other.at(t, other.server.HostPort())
	added.awaitReady(t)
	return added
}

// StopAPIServer kills the API server, as a crash would. etcd keeps running.
func (c *Cluster) StopAPIServer(t T) {
	t.Helper()
	c.owned(t).disturbed.Store(true)
	c.files.kill(t, apiServer)
}

// StartAPIServer brings a stopped API server back on the same address, and waits until it is ready.
// Clients and credentials stay valid.
func (c *Cluster) StartAPIServer(t T) {
	t.Helper()
	c.launchAPIServer(t)
	c.awaitReady(t)
}

func (c *Cluster) launchAPIServer(t T) {
	t.Helper()
	if err := c.server.Start(); err != nil {
		t.Fatalf("starting the API server: %v\n%s", err, lastLines(c.files.read(apiServer+".log"), 10))
	}
}

func (c *Cluster) awaitReady(t T) {
	t.Helper()
	api, err := discovery.NewDiscoveryClientForConfig(c.Config)
	Must(t, err, "making a client")
	Await(t, "the API server to be ready", func(ctx context.Context) error {
		return api.RESTClient().Get().AbsPath("/readyz").Do(ctx).Error()
	})
}

// owned fails t for a cluster that came from Connect, whose servers are not ours to touch.
func (c *Cluster) owned(t T) *plane {
	t.Helper()
	if c.plane == nil {
		t.Fatalf("this needs a control plane from Start or Borrow")
	}
	return c.plane
}

// StartControllers runs the named controllers of kube-controller-manager, such as deployment or
// garbagecollector, until t ends. It reports false if there is no such binary, as with setup-envtest.
func (c *Cluster) StartControllers(t T, controllers ...string) bool {
	t.Helper()
	return c.StartComponent(t, "kube-controller-manager", "--controllers="+strings.Join(controllers, ","))
}

// StartComponent runs kube-controller-manager or kube-scheduler, with this user's rights and no port, until t ends.
// It reports false if there is no such binary.
func (c *Cluster) StartComponent(t T, name string, flags ...string) bool {
	t.Helper()
	binary := filepath.Join(c.assets, name)
	if !exists(binary) {
		return false
	}
	Spawn(t, exec.Command(binary, append([]string{"--kubeconfig=" + c.Kubeconfig, "--secure-port=0", "--leader-elect=false"}, flags...)...))
	return true
}
