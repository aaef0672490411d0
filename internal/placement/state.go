package placement

import (
	"strings"
	"unique"

	"github.com/tidwall/gjson"

	"github.com/inflightops/inflightops/internal/clip"
)

const maxReasonBytes = 256

// state is what a pod's status means for its node.
type state struct {
	// node is set if working is.
	node unique.Handle[string]
	// reason says why the pod is not running. It is set unless trouble is none.
	reason  unique.Handle[string]
	trouble trouble
	// working is true if draining the node could cost the pod something.
	working bool
	// replica is true if the pod is Ready and is not being deleted.
	replica bool
}

// trouble ranks the reasons why a pod is not running. An operation reports its pods' highest.
type trouble uint8

const (
	none trouble = iota
	starting
	unschedulable
	stuck
)

// stuckReasons has the kubelet's reasons for a container that cannot start, and how each is reported. The kubelet
// alternates between an error and its back-off, so both are reported as the back-off, which keeps the cause stable. A
// reason that is not listed counts as starting, so that its pod blocks the node.
var stuckReasons = map[string]string{
	"ErrImagePull":               "ImagePullBackOff",
	"ImagePullBackOff":           "ImagePullBackOff",
	"RegistryUnavailable":        "ImagePullBackOff",
	"SignatureValidationFailed":  "ImagePullBackOff",
	"ErrImageNeverPull":          "ErrImageNeverPull",
	"ImageInspectError":          "ImageInspectError",
	"InvalidImageName":           "InvalidImageName",
	"CreateContainerConfigError": "CreateContainerConfigError",
	"CreateContainerError":       "CreateContainerError",
	"PreCreateHookError":         "PreCreateHookError",
	"PreStartHookError":          crashLoop,
	"PostStartHookError":         crashLoop,
	"RunContainerError":          crashLoop,
	"CrashLoopBackOff":           crashLoop,
}

const crashLoop = "CrashLoopBackOff"

func stateOf(status gjson.Result, node string, terminating bool) state {
	var phase, conditions, initContainers, containers gjson.Result
	pick(status, field{"phase", &phase}, field{"conditions", &conditions},
		field{"initContainerStatuses", &initContainers}, field{"containerStatuses", &containers})
	if phase.Str == "Succeeded" || phase.Str == "Failed" {
		return state{}
	}
	var s state
	if node == "" {
		s.noteScheduling(findCondition(conditions, "PodScheduled"))
	} else {
		// Sidecars are among the init containers. On a node that is down, containers are still reported as running, and may really be.
		// Such a pod blocks that node, but is no longer Ready.
		initRunning, running := s.noteContainers(initContainers), s.noteContainers(containers)
		if s.trouble == starting && (initRunning || running) {
			s.trouble, s.reason = none, unique.Handle[string]{}
		}
		s.node = unique.Make(node)
		s.working = initRunning || running || s.trouble != stuck
		s.replica = s.working && !terminating && findCondition(conditions, "Ready").Get("status").Str == "True"
	}
	if terminating {
		s.trouble, s.reason = none, unique.Handle[string]{}
	}
	return s
}

func findCondition(conditions gjson.Result, wanted string) gjson.Result {
	for _, condition := range conditions.ForEach {
		if condition.Get("type").Str == wanted {
			return condition
		}
	}
	return gjson.Result{}
}

func (s *state) noteScheduling(scheduled gjson.Result) {
	if scheduled.Get("status").Str != "False" {
		return
	}
	reason := scheduled.Get("reason").Str
	if message := scheduled.Get("message").Str; message != "" {
		reason = strings.TrimPrefix(reason+": "+message, ": ")
	}
	s.note(unschedulable, reason)
}

// noteContainers notes why containers are waiting, and reports whether any is running.
func (s *state) noteContainers(statuses gjson.Result) (running bool) {
	for _, container := range statuses.ForEach {
		var current, restarts, isRunning, waiting, terminated gjson.Result
		pick(container, field{"state", &current}, field{"restartCount", &restarts})
		pick(current, field{"running", &isRunning}, field{"waiting", &waiting}, field{"terminated", &terminated})
		switch reason := waiting.Get("reason").Str; {
		case isRunning.IsObject():
			running = true
		case stuckReasons[reason] != "":
			s.note(stuck, stuckReasons[reason])
		case waiting.IsObject():
			s.note(starting, reason)
		case restarts.Int() > 0 && terminated.Get("exitCode").Int() != 0:
			// A container in a crash loop reads as terminated for part of each back-off.
			s.note(stuck, crashLoop)
		}
	}
	return running
}

func (s *state) note(found trouble, reason string) {
	if found > s.trouble && reason != "" {
		s.trouble, s.reason = found, unique.Make(clip.String(reason, maxReasonBytes))
	}
}
