package controlplane_test

import (
	"context"
	"os"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/inflightops/inflightops/test/controlplane"
)

const job = `
apiVersion: batch/v1
kind: Job
metadata: {name: backup}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: main, image: backup}]}}}`

func configMap(t *testing.T, c *controlplane.Cluster, name string) client.Object {
	t.Helper()
	return c.ApplyYAML(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: `+name+`}}`)[0]
}

func version(t *testing.T, object client.Object) int {
	t.Helper()
	number, err := strconv.Atoi(object.GetResourceVersion())
	controlplane.Must(t, err, "reading a resource version")
	return number
}

// bookmarkPasses writes a ConfigMap, and reports whether a watch on Jobs gets a bookmark at or past that write.
func bookmarkPasses(t *testing.T, c *controlplane.Cluster) func() bool {
	written := version(t, configMap(t, c, "other-resource"))
	return func() bool {
		options := &metav1.ListOptions{AllowWatchBookmarks: true, TimeoutSeconds: new(int64(3)), ResourceVersion: "0"}
		events, err := c.Client.Watch(t.Context(), &batchv1.JobList{}, &client.ListOptions{Raw: options})
		controlplane.Must(t, err, "watching Jobs")
		defer events.Stop()
		for event := range events.ResultChan() {
			if event.Type == watch.Bookmark && version(t, event.Object.(client.Object)) >= written {
				return true
			}
		}
		return false
	}
}

func TestBookmarksFollowEtcdsProgress(t *testing.T) {
	if os.Getenv("IFO_TEST_OLD_ETCD") != "" {
		t.Skip("etcd 3.4 sends no progress notifications")
	}
	t.Parallel()
	g, c := NewWithT(t), controlplane.Borrow(t)
	g.Eventually(bookmarkPasses(t, c), time.Minute).Should(BeTrue())
	g.Expect(c.Client.List(t.Context(), &batchv1.JobList{})).To(Succeed())
	g.Expect(c.Kubectl(t, "get", "--raw", "/metrics")).
		To(MatchRegexp(`apiserver_watch_cache_consistent_read_total\{fallback="false",.*resource="jobs",success="true"`))
}

func TestBookmarksStandStillOnTheOldEtcd(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.StartOnOldEtcd(t)
	passes := bookmarkPasses(t, c)
	for range 3 {
		g.Expect(passes()).To(BeFalse())
	}
}

func TestARestoreTakesObjectsAndVersionsBack(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Borrow(t)
	kept := configMap(t, c, "kept")
	snapshot := c.Snapshot(t)
	var lost client.Object
	for i := range 100 {
		lost = configMap(t, c, "lost-"+strconv.Itoa(i))
	}

	c.Restore(t, snapshot)
	g.Expect(c.Client.Get(t.Context(), client.ObjectKeyFromObject(kept), &corev1.ConfigMap{})).To(Succeed())
	g.Expect(c.Client.Get(t.Context(), client.ObjectKeyFromObject(lost), &corev1.ConfigMap{})).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
	g.Expect(version(t, configMap(t, c, "new"))).To(BeNumerically("<", version(t, lost)))
}

func TestASecondAPIServerCanHearOfOneResourceLate(t *testing.T) {
	t.Parallel()
	g, c := NewWithT(t), controlplane.Borrow(t)
	relay := controlplane.StartRelay(t, c.EtcdAddress(t))
	late := c.AddAPIServer(t, "--etcd-servers-overrides=batch/jobs#http://"+relay.Address)
	g.Expect(late.Config.Host).NotTo(Equal(c.Config.Host))
	g.Expect(late.As(t, "default", "someone").Kubectl(t, "auth", "whoami")).To(ContainSubstring("default:someone"))
	cachedJobs := func(ctx context.Context) ([]batchv1.Job, error) {
		var list batchv1.JobList
		err := late.Client.List(ctx, &list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
		return list.Items, err
	}
	g.Eventually(t.Context(), cachedJobs).WithTimeout(time.Minute).Should(BeEmpty())

	relay.SetDelay(time.Hour)
	c.ApplyYAML(t, job)
	g.Expect(late.Client.Get(t.Context(), client.ObjectKeyFromObject(configMap(t, c, "prompt")), &corev1.ConfigMap{})).To(Succeed())
	g.Consistently(t.Context(), cachedJobs).WithTimeout(time.Second).Should(BeEmpty())
	relay.SetDelay(0)
	g.Eventually(t.Context(), cachedJobs).WithTimeout(time.Minute).Should(HaveLen(1))
}

// This test is not parallel, so that nothing else takes the control plane between its two halves.
func TestABorrowedControlPlaneComesBackEmpty(t *testing.T) {
	const inventory = "crds,apiservices,namespaces,clusterroles,clusterrolebindings,roles,serviceaccounts,deployments,jobs"
	look := func(t *testing.T, c *controlplane.Cluster) string {
		return c.Config.Host + c.Kubectl(t, "get", inventory, "-A", "-o", `jsonpath={range .items[*]}{.metadata.name} {.metadata.labels}{"\n"}{end}`)
	}
	var whenNew string
	t.Run("first", func(t *testing.T) {
		c := controlplane.Borrow(t)
		whenNew = look(t, c)
		c.Apply(t, controlplane.Path("kustomize/operator"), controlplane.Path("kustomize/packs/generic"))
		c.Patch(t, c.ApplyYAML(t, job)[0], `metadata: {finalizers: [example.com/never]}`)
		c.Kubectl(t, "label", "namespace", "default", "used=yes")
		c.Kubectl(t, "delete", "clusterrole", "system:heapster")
		NewWithT(t).Expect(look(t, c)).NotTo(Equal(whenNew))
	})
	t.Run("second", func(t *testing.T) {
		g, c := NewWithT(t), controlplane.Borrow(t)
		g.Expect(look(t, c)).To(Equal(whenNew))
		c.Apply(t, controlplane.Path("kustomize/operator"))
		g.Expect(c.Kubectl(t, "get", "operationrulesets", "-o", "name")).To(BeEmpty())
	})
}

func TestTheReleasedManagerRunsUnderItsOwnManifests(t *testing.T) {
	t.Parallel()
	c := controlplane.Borrow(t).Released(t)
	c.Apply(t, controlplane.ReleasedPath(t, "kustomize/operator"), controlplane.ReleasedPath(t, "kustomize/packs/generic"))
	c.StartManager(t, controlplane.ManagerOptions{})
	c.AwaitRuleSets(t)
	g := NewWithT(t)
	g.Expect(c.Command(t, "kubectl-ifo").Path).To(Equal(controlplane.ReleasedPath(t, "bin", "kubectl-ifo")))
	g.Expect(c.Run(t, "kubectl", "ifo", "check", "-n", "default")).To(HaveField("Code", 0))
}
