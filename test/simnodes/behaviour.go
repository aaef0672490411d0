package simnodes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Images that never run. Any other image does.
const (
	ImageNeverPulls = "never-pulls"
	ImageCrashes    = "crashes"
)

// The annotations that carry a Behaviour. They are read afresh on each change to the pod.
const (
	readyAfterAnnotation = "simnodes/ready-after"
	runForAnnotation     = "simnodes/run-for"
	stopAfterAnnotation  = "simnodes/stop-after"
	// readyNowAnnotation makes the containers ready while their restart count is its value.
	readyNowAnnotation = "simnodes/ready-now"
)

// Behaviour is what a pod's containers do. By default they are ready at once, run for ever, and stop at once.
type Behaviour struct {
	Image string
	// ReadyAfter counts from each start of the containers, and so again after a reboot.
	ReadyAfter time.Duration
	// RunFor is the time after which they succeed, if it is set.
	RunFor time.Duration
	// StopAfter is how long they take to stop once the pod is deleted.
	StopAfter time.Duration
}

// duration reads an annotation, and takes one that is absent or malformed as zero.
func duration(text string) time.Duration {
	d, _ := time.ParseDuration(text)
	return d
}

// containers is the state of all of a pod's containers, which holds until a time if that is set.
type containers struct {
	phase corev1.PodPhase
	state corev1.ContainerState
	ready bool
	until time.Time
}

func containersAt(pod *corev1.Pod, r run, now time.Time) containers {
	readyAt := r.began.Add(duration(pod.Annotations[readyAfterAnnotation]))
	runFor := duration(pod.Annotations[runForAnnotation])
	stopAt := r.stopping.Add(duration(pod.Annotations[stopAfterAnnotation]))
	exited := func(phase corev1.PodPhase, code int32, reason string) containers {
		return containers{phase: phase, state: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
			ExitCode: code, Reason: reason, StartedAt: stored(r.began), FinishedAt: stored(now),
		}}}
	}
	waiting := func(phase corev1.PodPhase, reason, message string) containers {
		return containers{phase: phase, state: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}}
	}

	switch image := pod.Spec.Containers[0].Image; {
	case r.restarts > 0 && pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		return exited(corev1.PodFailed, 255, "Unknown")
	case pod.DeletionTimestamp != nil && (!containerRunning(pod) || !now.Before(stopAt) || !r.began.Before(r.stopping)):
		return exited(corev1.PodFailed, 143, "Error")
	case image == ImageNeverPulls:
		return waiting(corev1.PodPending, "ImagePullBackOff", `Back-off pulling image "`+image+`"`)
	case image == ImageCrashes:
		return waiting(corev1.PodRunning, "CrashLoopBackOff", "back-off 5m0s restarting failed container")
	case runFor > 0 && !now.Before(r.began.Add(runFor)):
		return exited(corev1.PodSucceeded, 0, "Completed")
	}
	running := containers{
		phase: corev1.PodRunning,
		state: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stored(r.began)}},
		ready: !now.Before(readyAt) || pod.Annotations[readyNowAnnotation] == fmt.Sprint(r.restarts),
	}
	for _, change := range []time.Time{readyAt, r.began.Add(runFor), stopAt} {
		if change.After(now) && (running.until.IsZero() || change.Before(running.until)) {
			running.until = change
		}
	}
	return running
}

// report writes the state into the pod's status, and leaves alone the conditions that others set.
func (c containers) report(pod *corev1.Pod, r run, now time.Time) {
	status := &pod.Status
	status.Phase, status.StartTime = c.phase, cmp.Or(status.StartTime, new(stored(r.began)))
	status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, State: c.state, Ready: c.ready, Started: new(c.state.Running != nil), RestartCount: r.restarts,
		})
	}
	ready := corev1.ConditionFalse
	if c.ready {
		ready = corev1.ConditionTrue
	}
	for _, condition := range []corev1.PodCondition{
		{Type: corev1.PodInitialized, Status: corev1.ConditionTrue}, {Type: corev1.ContainersReady, Status: ready}, {Type: corev1.PodReady, Status: ready},
	} {
		condition.LastTransitionTime = stored(now)
		switch i := slices.IndexFunc(status.Conditions, func(old corev1.PodCondition) bool { return old.Type == condition.Type }); {
		case i < 0:
			status.Conditions = append(status.Conditions, condition)
		case status.Conditions[i].Status != condition.Status:
			status.Conditions[i] = condition
		}
	}
}

// stored rounds a time as the API server does, so that an unchanged status compares as equal.
func stored(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func containerRunning(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.State.Running != nil })
}

// hasCondition reports whether a condition is True, with that reason if one is given.
func hasCondition(pod *corev1.Pod, kind corev1.PodConditionType, reason string) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue && (reason == "" || c.Reason == reason)
	})
}

func podReady(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && hasCondition(pod, corev1.PodReady, "")
}
