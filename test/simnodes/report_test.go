package simnodes

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func second(n int) time.Time { return time.Unix(int64(n), 0) }

// podAt is a pod of the workload "work" as the kubelet reports it at a time, having started at time 0.
func podAt(at int, name, node, kind string, template corev1.PodTemplateSpec) change {
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Name, pod.UID, pod.Spec.NodeName = name, types.UID(name), node
	pod.OwnerReferences = []metav1.OwnerReference{{Kind: kind, Controller: new(true)}}
	r := run{began: second(0)}
	containersAt(pod, r, second(at)).report(pod, r, second(at))
	return change{at: second(at), object: pod}
}

func TestWaitsAreJudgedByTheirCauses(t *testing.T) {
	job := func(at int, b Behaviour) change { return podAt(at, "job", "n1", "Job", b.template("work")) }
	replica := func(at int, name, node, hash string, b Behaviour) change {
		template := b.replicas("work", 3)
		template.Labels["pod-template-hash"] = hash
		return podAt(at, name, node, "ReplicaSet", template)
	}
	gone := func(c change) change { c.deleted = true; return c }
	runs, ended, starts := Behaviour{}, Behaviour{RunFor: time.Second}, Behaviour{ReadyAfter: time.Hour}
	whole := []change{replica(1, "a", "n1", "1", runs), replica(1, "b", "n2", "1", runs), replica(1, "c", "n3", "1", runs)}
	then := func(changes ...change) []change { return append(whole[:3:3], changes...) }

	// The wait for n1 lasts from 10 to 50, and its last check begins at 48.
	for name, c := range map[string]struct {
		history []change
		unsafe  bool
		idle    int
	}{
		"a Job that runs throughout":             {[]change{job(5, runs)}, true, 0},
		"a Job that ends in time":                {[]change{job(5, runs), job(45, ended)}, false, 5},
		"a Job that starts before the check":     {[]change{job(47, runs)}, true, 37},
		"a Job that starts during the check":     {[]change{job(49, runs)}, false, 39},
		"a Job whose image never pulls":          {[]change{job(5, Behaviour{Image: ImageNeverPulls})}, false, 40},
		"a workload with all its replicas":       {whole, false, 40},
		"a replica is missing elsewhere":         {then(replica(5, "b", "n2", "1", starts)), true, 0},
		"the missing replica is this node's own": {then(replica(5, "a", "n1", "1", starts)), false, 40},
		"a replica comes back":                   {then(replica(5, "b", "n2", "1", starts), replica(30, "b", "n2", "1", runs)), false, 20},
		"a rollout excuses the wait":             {then(replica(12, "d", "n4", "2", starts)), false, 2},
		"a rollout that has left the node":       {then(replica(5, "d", "n4", "2", runs), gone(replica(20, "a", "n1", "1", runs))), false, 30},
	} {
		t.Run(name, func(t *testing.T) {
			report := judge(c.history, []Wait{{Node: "n1", Began: second(10), LastCheck: second(48), Ended: second(50)}}, second(60))
			g := NewWithT(t)
			g.Expect(len(report.UnsafeDrains) > 0).To(Equal(c.unsafe), report.String())
			g.Expect(report.Waits[0].Idle).To(Equal(time.Duration(c.idle)*time.Second), report.String())
		})
	}
}
