package controlplane_test

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/test/controlplane"
)

func TestCredentialsAndObjectsSurviveARestart(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	c := controlplane.Start(t)
	c.Apply(t, controlplane.Path("kustomize/operator"))
	claim := c.ApplyYAML(t, `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
status: {phase: Lost}`)[0]
	g.Expect(claim.Object["status"]).To(HaveKeyWithValue("phase", "Lost"))
	c.Patch(t, claim, `{metadata: {labels: {app: db}}, status: {phase: Bound}}`)

	var requests atomic.Int32
	manager := c.As(t, controlplane.OperatorNamespace, controlplane.OperatorName).Through(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			requests.Add(1)
			next.ServeHTTP(w, r)
		})
	})

	c.StopAPIServer(t)
	g.Expect(c.Client.List(t.Context(), &corev1.SecretList{})).NotTo(Succeed())
	c.StartAPIServer(t)

	g.Expect(c.Kubectl(t, "get", "pvc", "-l", "app=db", "-o", "jsonpath={..status.phase}")).To(Equal("Bound"))
	g.Expect(manager.Client.List(t.Context(), &v1alpha1.InFlightOperationList{})).To(Succeed())
	g.Expect(manager.Client.List(t.Context(), &corev1.SecretList{})).To(MatchError(apierrors.IsForbidden, "IsForbidden"))
	g.Expect(requests.Load()).To(BeNumerically(">=", 2))
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	if os.Getenv("BE_THE_PARENT") != "" {
		c := controlplane.Start(t)
		fmt.Println("up", c.Config.Host, c.Kubeconfig)
		<-t.Context().Done()
	}
	g := NewWithT(t)
	// A turn can be many minutes away, so it is taken here, before the time limit starts.
	controlplane.AwaitTurn(t)
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=10m")
	cmd.Env = append(os.Environ(), "BE_THE_PARENT=1", "IFO_TEST_CLUSTERS=")
	parent := controlplane.Spawn(t, cmd)
	g.Eventually(parent.Logs, 3*time.Minute, 200*time.Millisecond).Should(MatchRegexp(`^up .*\n`))
	fields := strings.Fields(parent.Logs())
	server, err := url.Parse(fields[1])
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(net.ParseIP(server.Hostname()).IsLoopback()).To(BeTrue())
	dial := func() error {
		conn, err := net.Dial("tcp", server.Host)
		if err != nil {
			return err
		}
		return conn.Close()
	}
	g.Expect(dial()).To(Succeed())

	parent.Kill()
	g.Eventually(dial, time.Minute).ShouldNot(Succeed())
	g.Eventually(fields[2], time.Minute).ShouldNot(BeAnExistingFile())
}

func TestMainCleansUpInReverseAfterAFailure(t *testing.T) {
	var steps []string
	code := controlplane.Main(func(t controlplane.T) {
		t.Cleanup(func() { steps = append(steps, "first") })
		t.Cleanup(func() { steps = append(steps, "second") })
		controlplane.Must(t, os.ErrInvalid, "failing on purpose")
		steps = append(steps, "unreachable")
	})
	g := NewWithT(t)
	g.Expect(code).To(Equal(1))
	g.Expect(steps).To(Equal([]string{"second", "first"}))
}
