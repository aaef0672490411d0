// Package placement works out which nodes an operation concerns, from the pods that do its work.
// It does no I/O and reads no clock.
package placement

import (
	"hash/maphash"
	"slices"
	"strings"
	"unique"

	"github.com/tidwall/gjson"
)

// Pod is the little that placement needs of a pod. It shares no memory with the JSON that it was decoded from.
type Pod struct {
	Namespace, Name string
	// terms are what a selector can ask about the pod, sorted.
	terms []term
	state
}

// term is a hash of one fact about a pod, such as "has the label app=web". Hashes take a fraction of the
// memory of the text. Their seed is random, so nobody can arrange a collision.
type term uint64

var termSeed = maphash.MakeSeed()

func termOf(kind, first, second string) term {
	return term(maphash.Comparable(termSeed, [3]string{kind, first, second})) | 1
}

func labelTerm(key, value string) term { return termOf("label", key, value) }
func ownerTerm(kind, name string) term { return termOf("owner", kind, name) }
func claimTerm(name string) term       { return termOf("claim", name, "") }
func nameTerm(name string) term        { return termOf("name", name, "") }
func labelKeyTerm(key string) term     { return termOf("labelKey", key, "") &^ 1 }

// indexed is false for "has a label with this key", which is true of too many pods to be worth an index.
func (t term) indexed() bool { return t&1 == 1 }

// PodFields lists all that Decode reads of a pod, besides its name and namespace. The operator passes on nothing else.
// Where a path ends at an object, Decode reads only whether it is there.
func PodFields() []string {
	fields := []string{
		"metadata.labels", "metadata.ownerReferences.kind", "metadata.ownerReferences.name", "metadata.deletionTimestamp",
		"spec.nodeName", "spec.volumes.name", "spec.volumes.persistentVolumeClaim.claimName", "spec.volumes.ephemeral",
		"status.phase", "status.conditions.type", "status.conditions.status", "status.conditions.reason", "status.conditions.message",
	}
	for _, statuses := range []string{"status.initContainerStatuses.", "status.containerStatuses."} {
		fields = append(fields, statuses+"restartCount", statuses+"state.running", statuses+"state.waiting.reason", statuses+"state.terminated.exitCode")
	}
	return fields
}

// Decode reads a pod from valid JSON. If a field is missing, it errs towards blocking the pod's node.
func Decode(data string) *Pod {
	var metadata, spec, status gjson.Result
	pick(gjson.Parse(data), field{"metadata", &metadata}, field{"spec", &spec}, field{"status", &status})
	var namespace, name, labels, owners, deleted, node, volumes gjson.Result
	pick(metadata, field{"namespace", &namespace}, field{"name", &name}, field{"labels", &labels},
		field{"ownerReferences", &owners}, field{"deletionTimestamp", &deleted})
	pick(spec, field{"nodeName", &node}, field{"volumes", &volumes})

	terms := append(make([]term, 0, 32), nameTerm(name.Str))
	labels.ForEach(func(key, value gjson.Result) bool {
		terms = append(terms, labelTerm(key.Str, value.String()), labelKeyTerm(key.Str))
		return true
	})
	for _, owner := range owners.ForEach {
		ownerKind, ownerName := owner.Get("kind").Str, owner.Get("name").Str
		terms = append(terms, ownerTerm(ownerKind, ownerName))
		// A Deployment or an Argo Rollout names each of its ReplicaSets after itself and a label of the pods.
		if ownerKind == "ReplicaSet" {
			if deployment, found := strings.CutSuffix(ownerName, "-"+labels.Get("pod-template-hash").Str); found {
				terms = append(terms, ownerTerm("Deployment", deployment))
			} else if rollout, found := strings.CutSuffix(ownerName, "-"+labels.Get("rollouts-pod-template-hash").Str); found {
				terms = append(terms, ownerTerm("Rollout", rollout))
			}
		}
	}
	for _, volume := range volumes.ForEach {
		var volumeName, claim, ephemeral gjson.Result
		pick(volume, field{"name", &volumeName}, field{"persistentVolumeClaim", &claim}, field{"ephemeral", &ephemeral})
		if claim.IsObject() {
			terms = append(terms, claimTerm(claim.Get("claimName").Str))
		} else if ephemeral.IsObject() {
			// Kubernetes names the claim of a generic ephemeral volume after the pod and the volume.
			terms = append(terms, claimTerm(name.Str+"-"+volumeName.Str))
		}
	}
	slices.Sort(terms)
	return &Pod{
		Namespace: unique.Make(namespace.Str).Value(),
		Name:      strings.Clone(name.Str),
		terms:     slices.Clone(slices.Compact(terms)),
		state:     stateOf(status, node.Str, deleted.Str != ""),
	}
}

// field says where pick puts the value of one key.
type field struct {
	key   string
	value *gjson.Result
}

// pick finds several keys in one pass over an object.
func pick(object gjson.Result, fields ...field) {
	for key, value := range object.ForEach {
		for _, wanted := range fields {
			if key.Str == wanted.key {
				*wanted.value = value
			}
		}
	}
}

func (p *Pod) has(wanted term) bool {
	_, found := slices.BinarySearch(p.terms, wanted)
	return found
}
