package skim_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"reflect"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	restwatch "k8s.io/client-go/rest/watch"
	"sigs.k8s.io/randfill"
	"sigs.k8s.io/yaml"

	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/internal/skim"
)

var serializer = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomPods sets every field of some pod, to words that mean something to placement.
func randomPods(count int) *corev1.PodList {
	words := []string{"", "Ready", "PodScheduled", "True", "False", "Succeeded", "CrashLoopBackOff", "ReplicaSet", "\"\\,", "é\n\xff<"}
	filler := randfill.NewWithSeed(1).NilChance(0.4).NumElements(1, 3).Funcs(
		func(value *string, c randfill.Continue) { *value = words[c.Intn(len(words))] },
		func(value *corev1.PodPhase, c randfill.Continue) { *value = corev1.PodPhase(words[c.Intn(len(words))]) },
		func(value *corev1.PodConditionType, c randfill.Continue) {
			*value = corev1.PodConditionType(words[1+c.Intn(2)])
		},
		func(value *corev1.ConditionStatus, c randfill.Continue) {
			*value = corev1.ConditionStatus(words[3+c.Intn(2)])
		},
		func(value *int32, c randfill.Continue) { *value = c.Int31n(2) },
		func(value *metav1.ObjectMeta, c randfill.Continue) {
			if c.FillNoCustom(value); c.Bool() {
				value.DeletionTimestamp = new(metav1.Unix(1, 0))
			}
		},
		func(*metav1.FieldsV1, randfill.Continue) {},
		// These are most of a pod's fields, and so of this test's time.
		func(value *corev1.Container, _ randfill.Continue) { value.Name = "main" },
		func(*corev1.EphemeralContainer, randfill.Continue) {},
	)
	list := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "7", Continue: "next"}, Items: make([]corev1.Pod, count)}
	for i := range list.Items {
		filler.Fill(&list.Items[i])
	}
	return list
}

func TestPlacementReadsTheSameFromASkimmedPodAsFromAWholeOne(t *testing.T) {
	g := NewWithT(t)
	pods := randomPods(500)
	reply := must(runtime.Encode(serializer, pods))
	var whole []*placement.Pod
	for _, pod := range pods.Items {
		whole = append(whole, placement.Decode(string(must(json.Marshal(pod)))))
	}
	agrees := func(fields []string) bool {
		list := gjson.ParseBytes(must(skim.NewReader(&corev1.Pod{}, fields...).List(nil, reply)))
		g.Expect(list.Get("metadata").Raw).To(MatchJSON(`{"resourceVersion": "7", "continue": "next"}`))
		return slices.EqualFunc(list.Get("items").Array(), whole, func(item gjson.Result, pod *placement.Pod) bool {
			return reflect.DeepEqual(placement.Decode(item.Raw), pod)
		})
	}
	fields := placement.PodFields()
	g.Expect(agrees(fields)).To(BeTrue(), "Decode reads a field that PodFields does not list")
	for i, field := range fields {
		g.Expect(agrees(slices.Delete(slices.Clone(fields), i, i+1))).To(BeFalse(), "no pod here shows that %s matters", field)
	}
}

func TestAListThatIsCutShortNeverReadsAsFewerPods(t *testing.T) {
	reader := skim.NewReader(&corev1.Pod{})
	reply := must(runtime.Encode(serializer, &corev1.PodList{Items: make([]corev1.Pod, 3)}))
	for length := range reply {
		if list, err := reader.List(nil, reply[:length]); err == nil {
			NewWithT(t).Expect(gjson.GetBytes(list, "items").Array()).To(HaveLen(3), "cut at %d", length)
		}
	}
}

func TestAWatchGivesEachWholeEventAndItsError(t *testing.T) {
	g := NewWithT(t)
	var body bytes.Buffer
	framed := streaming.NewEncoder(protobuf.LengthDelimitedFramer.NewFrameWriter(&body), protobuf.NewRawSerializer(scheme.Scheme, scheme.Scheme))
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web", ResourceVersion: "8"}, Spec: corev1.PodSpec{NodeName: "n1", Hostname: "unwanted"}}
	for _, event := range []watch.Event{
		{Type: watch.Added, Object: pod}, {Type: watch.Error, Object: &metav1.Status{Code: http.StatusGone}}, {Type: watch.Deleted, Object: pod},
	} {
		g.Expect(restwatch.NewEncoder(framed, serializer).Encode(&event)).To(Succeed())
	}
	body.Truncate(body.Len() - 1)

	reader, frames := skim.NewReader(&corev1.Pod{}, "spec.nodeName"), bufio.NewScanner(&body)
	frames.Split(skim.Frames)
	var events []string
	for frames.Scan() {
		event, object, err := reader.Event(nil, frames.Bytes())
		g.Expect(err).NotTo(HaveOccurred())
		events = append(events, string(event)+" "+gjson.GetBytes(object, "[metadata.resourceVersion,spec.nodeName,spec.hostname,code]").Raw)
	}
	g.Expect(events).To(Equal([]string{`ADDED ["8","n1"]`, `ERROR [410]`}))
}

func TestEachTypeOfFieldReadsAsItDoesInJSON(t *testing.T) {
	pod := corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name: "a,", Labels: map[string]string{"": "", `"`: "\x00é"}, Finalizers: []string{"", "b"}, DeletionTimestamp: new(metav1.Unix(1, 0)),
		},
		Spec: corev1.PodSpec{
			HostNetwork: true, Priority: new(int32(-5)), SecurityContext: &corev1.PodSecurityContext{SupplementalGroups: []int64{1 << 40, 0}},
			Volumes: []corev1.Volume{{Name: "a"}, {Name: "b", VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{Medium: "Memory"}}}},
		},
	}
	reader := skim.NewReader(&pod, "metadata.labels", "metadata.finalizers", "metadata.deletionTimestamp", "spec.hostNetwork", "spec.priority",
		"spec.securityContext.supplementalGroups", "spec.volumes.emptyDir", "spec.volumes.name")
	list := must(reader.List(nil, must(runtime.Encode(serializer, &corev1.PodList{Items: []corev1.Pod{pod}}))))
	NewWithT(t).Expect(list).To(MatchJSON(`{"metadata": {}, "items": [{
		"metadata": {"name": "a,", "labels": {"": "", "\"": "\u0000é"}, "finalizers": ["", "b"], "deletionTimestamp": "1970-01-01T00:00:01Z"},
		"spec": {"hostNetwork": true, "priority": -5, "securityContext": {"supplementalGroups": [1099511627776, 0]},
			"volumes": [{"name": "a"}, {"name": "b", "emptyDir": {}}]}}]}`))
}

// Handlers take the JSON as valid without checking it.
func TestDamagedProtobufGivesAnErrorOrValidJSON(t *testing.T) {
	reader := skim.NewReader(&corev1.Pod{}, placement.PodFields()...)
	reply := must(runtime.Encode(serializer, &corev1.PodList{Items: []corev1.Pod{realisticPod(t)}}))
	for at := range reply {
		for _, flipped := range []byte{0x01, 0x02, 0x08, 0x80} {
			reply[at] ^= flipped
			if list, err := reader.List(nil, reply); err == nil && !json.Valid(list) {
				t.Fatalf("with bit %#x of byte %d flipped: %s", flipped, at, list)
			}
			reply[at] ^= flipped
		}
	}
}

// Protobuf allows a list to be split. As JSON, that would repeat a key, and a reader would miss some of the items.
func TestFieldsOutOfOrderAreAnError(t *testing.T) {
	embed := func(number protowire.Number, value []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
	}
	spec := must((&corev1.PodSpec{NodeName: "n1", Volumes: []corev1.Volume{{Name: "a"}}}).Marshal())
	reply := append([]byte("k8s\x00"), embed(2, embed(2, embed(2, slices.Concat(spec, spec))))...)
	_, err := skim.NewReader(&corev1.Pod{}, "spec.nodeName", "spec.volumes.name").List(nil, reply)
	NewWithT(t).Expect(err).To(MatchError("reading a protobuf list: field 1 is out of order"))
}

func realisticPod(t testing.TB) (pod corev1.Pod) {
	NewWithT(t).Expect(yaml.UnmarshalStrict(must(os.ReadFile("../../../test/bench/pod.yaml")), &pod)).To(Succeed())
	pod.Name, pod.Namespace, pod.Spec.NodeName = "checkout-7c9f8d6b5-x2x9z", "shop", "n1"
	return pod
}

func BenchmarkAPageOf100Pods(b *testing.B) {
	reply := must(runtime.Encode(serializer, &corev1.PodList{Items: slices.Repeat([]corev1.Pod{realisticPod(b)}, 100)}))
	b.Run("skimmed and placed", func(b *testing.B) {
		reader := skim.NewReader(&corev1.Pod{}, placement.PodFields()...)
		b.ReportAllocs()
		for b.Loop() {
			for _, item := range gjson.GetBytes(must(reader.List(nil, reply)), "items").ForEach {
				placement.Decode(item.Raw)
			}
		}
	})
	b.Run("baseline, decoded whole", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if err := runtime.DecodeInto(serializer, reply, &corev1.PodList{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestAPathThatTheKindLacksIsAProgrammingError(t *testing.T) {
	NewWithT(t).Expect(func() { skim.NewReader(&corev1.Pod{}, "spec.volumes.nope") }).To(PanicWith(MatchError("v1.Volume has no field nope")))
}
