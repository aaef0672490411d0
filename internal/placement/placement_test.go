package placement_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/internal/placement"
)

const (
	ready    = "status: {conditions: [{type: Ready, status: 'True'}], containerStatuses: [{state: {running: {}}}]}"
	notReady = "status: {conditions: [{type: Ready, status: 'False'}], containerStatuses: [{state: {running: {}}}]}"
	deleting = "deletionTimestamp: '2026-01-01T00:00:00Z'"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode(document string) *placement.Pod {
	return placement.Decode(string(must(yaml.YAMLToJSON([]byte(document)))))
}

func webPod(name, node, metadata, status string) *placement.Pod {
	return decode(fmt.Sprintf("{metadata: {namespace: ns, name: %s, labels: {app: web}, %s}, spec: {nodeName: '%s'}, %s}", name, metadata, node, status))
}

var web = must(placement.ByLabels("ns", metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}))

func place(index *placement.Index, selectors ...placement.Selector) placement.Placement {
	return index.Place(placement.Spec{Selectors: selectors, Complete: true}, placement.Placement{})
}

func TestWhichPodsHoldTheirNode(t *testing.T) {
	waiting := func(reason string) string { return "{state: {waiting: {reason: " + reason + "}}}" }
	const running = "{state: {running: {}}}"
	for _, test := range []struct {
		name, metadata, status string
		holds                  bool
		cause                  string
	}{
		{"running", "", "containerStatuses: [" + running + "]", true, ""},
		{"bound, with no word from the kubelet yet", "", "phase: Pending", true, ""},
		{"being created", "", "containerStatuses: [" + waiting("ContainerCreating") + "]", true, "ContainerCreating"},
		{"waiting for a reason that we do not know", "", "containerStatuses: [" + waiting("Novel") + "]", true, "Novel"},
		{"terminating, and still running", deleting, "containerStatuses: [" + running + "]", true, ""},
		{"running an init container", "", "initContainerStatuses: [" + running + "], containerStatuses: [" + waiting("PodInitializing") + "]", true, ""},
		{"running a sidecar beside a stuck container", "", "initContainerStatuses: [" + running + "], containerStatuses: [" + waiting("ImagePullBackOff") + "]", true, "ImagePullBackOff"},
		{"running one container while another crashes", "", "containerStatuses: [" + waiting("CrashLoopBackOff") + ", " + running + "]", true, "CrashLoopBackOff"},
		{"on a node that is down", "", "conditions: [{type: Ready, status: 'False'}], containerStatuses: [" + running + "]", true, ""},
		{"in an unknown phase", "", "phase: Unknown", true, ""},
		{"after its first failure", "", "containerStatuses: [{restartCount: 0, state: {terminated: {exitCode: 1}}}]", true, ""},
		{"between init containers", "", "initContainerStatuses: [{restartCount: 1, state: {terminated: {exitCode: 0}}}]", true, ""},

		{"succeeded", "", "phase: Succeeded", false, ""},
		{"failed, with a stale container status", "", "phase: Failed, containerStatuses: [" + running + "]", false, ""},
		{"failing to pull", "", "containerStatuses: [" + waiting("ErrImagePull") + "]", false, "ImagePullBackOff"},
		{"with a bad reference", "", "containerStatuses: [" + waiting("CreateContainerConfigError") + "]", false, "CreateContainerConfigError"},
		{"stuck in an init container", "", "initContainerStatuses: [" + waiting("CrashLoopBackOff") + "], containerStatuses: [" + waiting("PodInitializing") + "]", false, "CrashLoopBackOff"},
		{"just crashed again", "", "containerStatuses: [{restartCount: 3, state: {terminated: {exitCode: 1}}}]", false, "CrashLoopBackOff"},
		{"stuck and terminating", deleting, "containerStatuses: [" + waiting("ImagePullBackOff") + "]", false, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			want := placement.Placement{Nodes: []string{}}
			if test.holds {
				want.Nodes = []string{"n1"}
			}
			if test.cause != "" {
				want.Cause = "pod p: " + test.cause
			}
			NewWithT(t).Expect(place(placement.IndexOf(webPod("p", "n1", test.metadata, "status: {"+test.status+"}")), web)).To(Equal(want))
		})
	}
}

func TestKeepNamesTheNodesThatCannotBeSpared(t *testing.T) {
	a, b := webPod("a", "n1", "", ready), webPod("b", "n2", "", ready)
	for _, test := range []struct {
		name  string
		keep  int
		third *placement.Pod
		want  []string
	}{
		{"three of three are ready", 2, webPod("c", "n3", "", ready), nil},
		{"the third is starting, or its node is down", 2, webPod("c", "n3", "", notReady), []string{"n1", "n2"}},
		{"the third is ready but terminating", 2, webPod("c", "n3", deleting, ready), []string{"n1", "n2"}},
		{"two share a node", 2, webPod("c", "n1", "", ready), []string{"n1"}},
		{"one is enough", 1, webPod("c", "n3", "", notReady), nil},
		{"none need stay", 0, webPod("c", "n3", "", notReady), nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			NewWithT(t).Expect(place(placement.IndexOf(a, b, test.third), must(web.Keeping(test.keep))).Nodes).To(Equal(append([]string{}, test.want...)))
		})
	}
}

func TestOwnerClaimAndNameSelect(t *testing.T) {
	index := placement.IndexOf(decode(`
metadata: {namespace: ns, name: p, ownerReferences: [{kind: Other, name: x}, {kind: VM, name: vm}]}
spec:
  nodeName: n1
  volumes: [{name: a, persistentVolumeClaim: {claimName: data}}, {name: scratch, ephemeral: {}}, {name: tmp, emptyDir: {}}]`),
		decode("metadata: {namespace: other, name: q}"))
	g := NewWithT(t)
	for _, selector := range []placement.Selector{
		placement.ByName("ns", "p"), placement.ByOwner("ns", "VM", "vm"), placement.ByClaim("ns", "data"), placement.ByClaim("ns", "p-scratch"),
	} {
		g.Expect(place(index, selector).Nodes).To(Equal([]string{"n1"}), selector.String())
	}
	for _, selector := range []placement.Selector{
		placement.ByName("other", "p"), placement.ByName("ns", "data"), placement.ByOwner("ns", "VM", "x"), placement.ByClaim("ns", "p-tmp"),
	} {
		g.Expect(place(index, selector).Nodes).To(Equal([]string{}), selector.String())
	}
	g.Expect(place(index, placement.ByName("ns", "p"), placement.ByName("unseen", "p"))).To(Equal(placement.Placement{PartialNodes: []string{"n1"}}))
	index.SetKnown("", true)
	g.Expect(place(index, placement.ByName("unseen", "p")).Nodes).To(Equal([]string{}))
	g.Expect(place(index, placement.ByName("", "p")).Nodes).To(BeNil(), "a selector with no namespace")
}

func TestTheCauseIsTheWorstTroubleOfTheFirstPod(t *testing.T) {
	stuck := "status: {containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]}"
	index := placement.IndexOf(
		webPod("a", "n1", "", "status: {containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]}"),
		webPod("b", "", "", "status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: "+strings.Repeat("x", 5000)+"}]}"),
		webPod("d", "n1", "", stuck), webPod("c", "n1", "", stuck))
	g := NewWithT(t)
	g.Expect(place(index, web).Cause).To(Equal("pod c: ImagePullBackOff"))
	g.Expect(index.Put(webPod("c", "n1", "", strings.Replace(stuck, "ImagePullBackOff", "ErrImagePull", 1)))).To(BeZero())
	index.Delete("ns", "c")
	index.Delete("ns", "d")
	g.Expect(place(index, web).Cause).To(And(HavePrefix("pod b: Unschedulable: xxx"), HaveLen(len("pod b: ")+256)))
}

// Each pod has a node of its own, so that the nodes show which pods were selected. There are enough for the index by term.
func TestRandomLabelSelectorsAgreeWithKubernetes(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	pick := func() string { return string(rune('a' + random.IntN(3))) }
	var theirs []labels.Selector
	var ours []placement.Selector
	var followers placement.Followers[int]
	for i := range 60 {
		var source metav1.LabelSelector
		for range random.IntN(3) {
			requirement := metav1.LabelSelectorRequirement{Key: pick(), Operator: []metav1.LabelSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist"}[random.IntN(4)]}
			if strings.HasSuffix(string(requirement.Operator), "In") {
				requirement.Values = []string{pick(), pick()}
			}
			source.MatchExpressions = append(source.MatchExpressions, requirement)
		}
		theirs, ours = append(theirs, must(metav1.LabelSelectorAsSelector(&source))), append(ours, must(placement.ByLabels("ns", source)))
		followers.Set(i, []placement.Selector{web})
		followers.Set(i, ours[i:i+1])
	}

	index, pods := placement.NewIndex(), map[string]labels.Set{}
	index.SetKnown("ns", true)
	for step := range 3000 {
		name := fmt.Sprint("p", random.IntN(500))
		before := pods[name]
		var change placement.Change
		if delete(pods, name); random.IntN(4) == 0 {
			change = index.Delete("ns", name)
		} else {
			first, second := pick(), pick()
			pods[name] = labels.Set{first: pick(), second: pick()}
			change = index.Put(placement.Decode(fmt.Sprintf(`{"metadata":{"namespace":"ns","name":%q,"labels":%s},"spec":{"nodeName":%[1]q}}`,
				name, must(yaml.YAMLToJSON(must(yaml.Marshal(pods[name])))))))
		}
		var affected []int
		for i, selector := range theirs {
			if change != (placement.Change{}) && (before != nil && selector.Matches(before) || pods[name] != nil && selector.Matches(pods[name])) {
				affected = append(affected, i)
			}
		}
		g.Expect(slices.Sorted(followers.Of(change))).To(Equal(affected))

		want := []string{}
		for name, set := range pods {
			if theirs[step%len(theirs)].Matches(set) {
				want = append(want, name)
			}
		}
		slices.Sort(want)
		g.Expect(place(index, ours[step%len(ours)]).Nodes).To(Equal(want), "%v", theirs[step%len(theirs)])
	}
	g.Expect(index.Len()).To(And(Equal(len(pods)), BeNumerically(">", 300)))
	index.Replace("", []*placement.Pod{webPod("only", "n1", "", ready)})
	g.Expect(index.Len()).To(Equal(1))
}

// With so many terms for each pod, some of them share a bucket of the index. A replica that counted twice would free a node.
func TestAPodCountsOnceInALargeNamespace(t *testing.T) {
	g, index := NewWithT(t), placement.IndexOf(webPod("first", "n0", "", ready))
	for i := range 300 {
		index.Put(webPod(fmt.Sprint("filler-", i), "n0", "", ready))
	}
	var owners []string
	for i := range 2000 {
		owners = append(owners, fmt.Sprintf("{kind: K, name: o%d}", i))
	}
	for _, node := range []string{"n1", "n2"} {
		index.Put(webPod(node, node, "ownerReferences: ["+strings.Join(owners, ", ")+"]", ready))
	}
	for i := range owners {
		g.Expect(place(index, must(placement.ByOwner("ns", "K", fmt.Sprint("o", i)).Keeping(2))).Nodes).To(Equal([]string{"n1", "n2"}))
	}
}

func BenchmarkIndexOf50000Pods(b *testing.B) {
	const pods = 50_000
	const format = `{"metadata":{"name":"web-%[1]d-7c9f8d6b5-%05[2]d","namespace":"team-%[3]d","labels":{"app.kubernetes.io/name":"web",
		"app.kubernetes.io/instance":"web-%[1]d","app.kubernetes.io/part-of":"shop","version":"1.2.3","pod-template-hash":"%[1]d","own":"%[2]d"},
		"ownerReferences":[{"kind":"ReplicaSet","name":"web-%[1]d"}]},"spec":{"nodeName":"node-%[4]d","volumes":[{"persistentVolumeClaim":{"claimName":"data-%[2]d"}}]},
		"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True"}],"containerStatuses":[{"state":{"running":{}}}]}}`
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for _, namespaces := range []int{1, 500} {
		b.Run(fmt.Sprint(namespaces, " namespaces"), func(b *testing.B) {
			before := heap()
			var index *placement.Index
			for b.Loop() {
				index = placement.NewIndex()
				for i := range pods {
					index.Put(placement.Decode(fmt.Sprintf(format, i/10, i, i/10%namespaces, i%1000)))
				}
			}
			b.ReportMetric(heap()-before, "MiB")
			runtime.KeepAlive(index)
		})
	}
}
