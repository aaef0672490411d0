package delivery

import (
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

const imageVersion = "v9.8.7"

func TestThePushedImageRunsAsAPodWould(t *testing.T) {
	if os.Getenv("IFO_DIST") == "" && !controlplane.Long() {
		t.Skip("IFO_DIST is not set, and a static build takes minutes unless `make dist` has filled the cache")
	}
	t.Parallel()
	g := NewWithT(t)
	image := pushAndPull(t)
	config, err := image.ConfigFile()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(config.Config.Labels).To(HaveKeyWithValue("org.opencontainers.image.version", imageVersion))

	root := t.TempDir()
	unpack := exec.Command("tar", "-xpf", "-", "-C", root)
	unpack.Stdin = mutate.Extract(image)
	controlplane.Output(t, unpack)
	g.Expect(os.Chmod(root, 0o755)).To(Succeed())
	g.Expect(os.ReadDir(root)).To(ConsistOf(HaveField("Name()", "LICENSE"), HaveField("Name()", "manager")))

	c := controlplane.Borrow(t)
	c.ApplyOperator(t, releaseNamespace, "permits")
	var deployment appsv1.Deployment
	g.Expect(c.Client.Get(t.Context(), client.ObjectKey{Namespace: releaseNamespace, Name: controlplane.OperatorName}, &deployment)).To(Succeed())
	probes := controlplane.FreeAddress(t)
	cmd := container(t, root, config.Config, append(deployment.Spec.Template.Spec.Containers[0].Args, "--health-probe-bind-address="+probes))
	cmd.Env = append(mountServiceAccount(t, c, root), "POD_NAMESPACE="+releaseNamespace, "PERMITS=true")
	manager := controlplane.Spawn(t, cmd)
	g.Eventually(controlplane.Get).WithArguments(t.Context(), "http://"+probes+"/readyz").Should(Equal("ok"))
	g.Expect(os.Readlink(fmt.Sprintf("/proc/%d/root", manager.PID()))).To(Equal(root))
	g.Expect(os.ReadFile(fmt.Sprintf("/proc/%d/status", manager.PID()))).To(MatchRegexp(`(?m)^Uid:\s+[1-9]`))

	// Both the rule and the window need the zone database, which the file system lacks.
	c.ApplyYAML(t, `
apiVersion: ifo.kubevirt.io/v1alpha1
kind: OperationRuleSet
metadata: {name: self}
spec:
  target: {group: ifo.kubevirt.io, version: v1alpha1, resource: operationrulesets}
  rules: [{operation: Wintering, expression: "timestamp('2026-01-01T00:00:00Z').getHours('Europe/Oslo') == 1"}]
---
apiVersion: ifo.kubevirt.io/v1alpha1
kind: MaintenancePolicy
metadata: {name: nights}
spec: {windows: [{schedule: "0 22 * * *", duration: 6h, timeZone: Europe/Oslo}]}`)
	g.Eventually(func() string { return c.Kubectl(t, "get", "ifos") }).Should(ContainSubstring("Wintering"))
	c.Kubectl(t, "wait", "--for=condition=Ready", "maintenancepolicy/nights", "--timeout=1m")
	g.Expect(manager.Stop(t)).To(And(HaveField("Code", BeZero()), HaveField("Stderr", ContainSubstring(imageVersion))))
}

// pushAndPull builds the image twice, and returns what a registry serves for this machine.
func pushAndPull(t *testing.T) v1.Image {
	t.Helper()
	g := NewWithT(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	tag, err := name.NewTag(server.Listener.Addr().String() + "/inflightops:" + imageVersion)
	g.Expect(err).NotTo(HaveOccurred())

	run := func(target string) string {
		cmd := exec.Command("make", "--silent", target,
			"VERSION="+imageVersion, "IMG="+tag.String(), "IMAGE_DIR="+t.TempDir(), "PLATFORMS=darwin/arm64 linux/"+runtime.GOARCH)
		cmd.Dir, cmd.Env = controlplane.Path(), append(os.Environ(), "MAKEFLAGS=", "DOCKER_CONFIG="+t.TempDir())
		output := controlplane.Output(t, cmd)
		return strings.TrimSpace(output[strings.LastIndex(output, "@")+1:])
	}
	built := run("image")
	g.Expect(run("push")).To(Equal(built), "two builds have one digest")

	pulled, err := remote.Get(tag, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pulled.Digest.String()).To(Equal(built))
	image, err := pulled.Image()
	g.Expect(err).NotTo(HaveOccurred())
	return image
}

// container runs the entry point as the image's user, with root as its whole file system.
func container(t *testing.T, root string, config v1.Config, args []string) *exec.Cmd {
	t.Helper()
	var user syscall.Credential
	_, err := fmt.Sscanf(config.User, "%d:%d", &user.Uid, &user.Gid)
	controlplane.Must(t, err, "reading the image's user")

	cmd := exec.Command(config.Entrypoint[0], append(config.Entrypoint[1:], args...)...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Chroot: root, Credential: &user}
	if os.Geteuid() != 0 {
		user.NoSetGroups = true
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: int(user.Uid), HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: int(user.Gid), HostID: os.Getegid(), Size: 1}}
	}
	return cmd
}

// mountServiceAccount gives a file system what the kubelet would, and returns the variables that go with it.
func mountServiceAccount(t *testing.T, c *controlplane.Cluster, root string) []string {
	t.Helper()
	account := c.As(t, releaseNamespace, controlplane.OperatorName).Config
	for file, content := range map[string]string{"token": account.BearerToken, "ca.crt": string(account.CAData), "namespace": releaseNamespace} {
		writeFile(t, filepath.Join(root, "var/run/secrets/kubernetes.io/serviceaccount", file), content)
	}
	server, err := url.Parse(account.Host)
	controlplane.Must(t, err, "reading the server's address")
	return []string{"KUBERNETES_SERVICE_HOST=" + server.Hostname(), "KUBERNETES_SERVICE_PORT=" + server.Port()}
}
