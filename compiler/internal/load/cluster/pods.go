package cluster

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/internal/parallel"
	"github.com/inflightops/inflightops/internal/placement"
)

// PodResource is the address of pods.
func PodResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Version: "v1", Resource: "pods"}
}

// Pods lists the pods of some namespaces. One that cannot be listed to the end is unknown in the index, and has an error.
func (c *Client) Pods(ctx context.Context, namespaces []string) (*placement.Index, map[string]error) {
	type listed struct {
		pods []*placement.Pod
		err  error
	}
	index, failures := placement.NewIndex(), map[string]error{}
	for i, list := range parallel.Map(namespaces, func(namespace string) (list listed) {
		list.err = c.Each(ctx, PodResource(), namespace, func(pod *unstructured.Unstructured) error {
			data, err := pod.MarshalJSON()
			list.pods = append(list.pods, placement.Decode(string(data)))
			return err
		})
		return list
	}) {
		if namespace := namespaces[i]; list.err != nil {
			failures[namespace] = fmt.Errorf("could not list the pods in %s: %w", namespace, list.err)
		} else {
			index.Replace(namespace, list.pods)
			index.SetKnown(namespace, true)
		}
	}
	return index, failures
}
