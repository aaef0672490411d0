package suite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/compiler/internal/load/source"
	"github.com/inflightops/inflightops/compiler/internal/report/diag"
	"github.com/inflightops/inflightops/internal/placement"
	"github.com/inflightops/inflightops/runtime/lifecycle"
	"github.com/inflightops/inflightops/runtime/program"
)

// pods returns the pods of a case or a step, or nil if it has none or its subject is faulty.
func (l *loader) pods(item *source.Document, entries []Pod, subject map[string]any) *Pods {
	if !item.Has("pods") || subject == nil {
		return nil
	}
	if entries == nil {
		l.errorf(item.KeyPosition("pods"), diag.InvalidValue, "pods is empty; write [] for no pods")
	}
	var all [][]byte
	seen := map[string]bool{}
	for i, entry := range item.Items("pods") {
		pod := entries[i]
		var made [][]byte
		if entry.Has("file") || entry.Has("object") {
			made = l.wholePods(entry, pod)
		} else {
			pod.Name = cmp.Or(pod.Name, fmt.Sprintf("pod-%d", i+1))
			made = [][]byte{l.shortPod(entry, pod, lifecycle.SubjectOf(subject).Namespace)}
		}
		for _, data := range made {
			decoded := placement.Decode(string(data))
			name := decoded.Namespace + "/" + decoded.Name
			switch {
			case decoded.Namespace == "" || decoded.Name == "":
				l.errorf(entry.Position(""), CodeInvalidFixture, "a pod needs a name and a namespace; only a short one gets its subject's namespace, if that has one")
			case seen[name]:
				l.errorf(entry.Position(""), CodeInvalidFixture, "the pod %s is listed twice", name)
			}
			seen[name] = true
		}
		all = append(all, made...)
	}
	return NewPods(all...)
}

func (l *loader) shortPod(entry *source.Document, pod Pod, subjectNamespace string) []byte {
	pod.Namespace, pod.Owner = cmp.Or(pod.Namespace, l.podDefaults.Namespace, subjectNamespace), cmp.Or(pod.Owner, l.podDefaults.Owner)
	if pod.Labels == nil {
		pod.Labels = l.podDefaults.Labels
	}
	if pod.Claims == nil {
		pod.Claims = l.podDefaults.Claims
	}
	if entry.Has("state") {
		checkEnum(l, entry, "state", PodStates())
	}
	switch kind, name, _ := strings.Cut(pod.Owner, "/"); {
	case pod.Owner != "" && (kind == "" || name == ""):
		l.errorf(entry.Position("owner"), diag.InvalidValue, "owner must be KIND/NAME, such as Job/report, not %q", pod.Owner)
	case pod.State.HasNoNode() && pod.Node != "":
		l.errorf(entry.KeyPosition("node"), diag.InvalidValue, "a pod that is %s has no node yet; one that is starting on its node is ContainerCreating", pod.State)
	case !pod.State.HasNoNode() && pod.Node == "":
		l.errorf(entry.Position(""), diag.MissingKey, "node is required, unless the pod's state is Pending or Unschedulable")
	case pod.Message != "" && pod.State != PodUnschedulable:
		l.errorf(entry.KeyPosition("message"), diag.InvalidValue, "message is the scheduler's, so it needs the state Unschedulable")
	}
	return pod.JSON()
}

// wholePods returns the pods of an entry's file or object, checked against the schema of a pod.
func (l *loader) wholePods(entry *source.Document, pod Pod) [][]byte {
	keys := []string{"name", "node", "state", "message", "namespace", "labels", "owner", "claims", "file", "object"}
	if len(slices.DeleteFunc(keys, func(key string) bool { return !entry.Has(key) })) > 1 {
		l.errorf(entry.Position(""), diag.InvalidValue, "a file or an object is the whole pod, so no other key can go with it")
		return nil
	}
	documents := []*source.Document{entry.Sub("object")}
	if entry.Has("file") {
		file, found := l.fixtureFile(entry, pod.File)
		if !found {
			return nil
		}
		var err error
		if documents, err = file.Documents(); err == nil && len(documents) == 0 {
			err = fmt.Errorf("%s holds no pod", pod.File)
		}
		if err != nil {
			l.errorf(entry.Position("file"), diag.Unreadable, "%v", err)
		}
	}
	var pods [][]byte
	for _, document := range documents {
		object, err := program.Decode(document.JSON())
		if err != nil || document.APIVersion() != "v1" || document.Kind() != "Pod" {
			l.errorf(document.Position(""), CodeInvalidFixture, "an entry of pods must have apiVersion v1 and kind Pod")
			continue
		}
		l.checkSchema(&state{layers: []*source.Document{document}}, object, kschema.GroupVersionResource{Version: "v1", Resource: "pods"})
		pods = append(pods, document.JSON())
	}
	return pods
}
