package maintain

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/cmd/kubectl-ifo/internal/permits"
	"github.com/inflightops/inflightops/internal/text"
)

// preflight returns the names of the nodes. It finds now what would otherwise stop the run hours later, with a node drained.
func (r *run) preflight(ctx context.Context, earlier []permits.Permit) ([]string, error) {
	if program := r.Command[0]; !strings.Contains(program, "{}") {
		if _, err := exec.LookPath(program); err != nil {
			if strings.ContainsAny(program, " |;&") {
				return nil, fmt.Errorf("%w. No shell is involved: for one, use `-- sh -c %s`", err, Quote(program))
			}
			return nil, err
		}
	}
	if err := r.checkAccess(ctx); err != nil {
		return nil, err
	}
	list, err := r.Core.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: r.NodeSelector})
	if err != nil {
		return nil, fmt.Errorf("cannot list nodes: %w", text.WithoutURL(err))
	}
	var existing []string
	for _, node := range list.Items {
		existing = append(existing, node.Name)
		if r.ExpectReboot && node.Status.NodeInfo.BootID == "" && (len(r.Nodes) == 0 || slices.Contains(r.Nodes, node.Name)) {
			return nil, fmt.Errorf("node %s reports no boot ID, so --expect-reboot could not see it reboot", node.Name)
		}
	}
	if len(r.Nodes) == 0 {
		// A command may change the labels that its node was selected by. The node must still be finished.
		for i := range earlier {
			if _, held := lastNotes(earlier, earlier[i].Spec.Node, r.Permit.Holder); held && !slices.Contains(existing, earlier[i].Spec.Node) {
				existing = append(existing, earlier[i].Spec.Node)
			}
		}
		if len(existing) == 0 {
			return nil, fmt.Errorf("no node fits the selector %q", r.NodeSelector)
		}
		return existing, nil
	}
	for _, name := range r.Nodes {
		// A node that an earlier run of this holder asked for is no typo, even if it has been deleted since.
		if !slices.Contains(existing, name) && !slices.ContainsFunc(earlier, func(p permits.Permit) bool { return p.Spec.Node == name }) {
			return nil, fmt.Errorf("there is no node %q%s", name, text.DidYouMean(name, existing))
		}
	}
	return r.Nodes, nil
}

func (r *run) checkAccess(ctx context.Context) error {
	type access = authorizationv1.ResourceAttributes
	remove := access{Verb: "create", Resource: "pods", Subresource: "eviction"}
	if r.Drain.DisableEviction {
		remove = access{Verb: "delete", Resource: "pods"}
	}
	needed := []access{
		remove,
		{Verb: "get", Resource: "nodes"}, {Verb: "patch", Resource: "nodes"},
		{Verb: "get", Resource: "pods"}, {Verb: "list", Resource: "pods"},
		{Verb: "get", Resource: "persistentvolumeclaims"},
		{Verb: "get", Group: "apps", Resource: "daemonsets"},
		{Verb: "get", Group: "storage.k8s.io", Resource: "volumeattachments"}, {Verb: "list", Group: "storage.k8s.io", Resource: "volumeattachments"},
		{Verb: "get", Group: "coordination.k8s.io", Resource: "leases", Namespace: corev1.NamespaceNodeLease},
		{Verb: "list", Group: v1alpha1.Group, Resource: v1alpha1.InFlightOperationResource},
		{Verb: "list", Group: v1alpha1.Group, Resource: v1alpha1.OperationRuleSetResource},
	}
	for _, verb := range []string{"get", "watch", "create", "patch", "delete"} {
		needed = append(needed, access{Verb: verb, Group: v1alpha1.Group, Resource: v1alpha1.MaintenancePermitResource})
	}
	var denied []string
	for _, need := range needed {
		review, err := r.Core.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx,
			&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &need}}, metav1.CreateOptions{})
		if err != nil {
			return fmt.Errorf("cannot check your permissions: %w", text.WithoutURL(err))
		}
		if !review.Status.Allowed {
			denied = append(denied, need.Verb+" "+strings.TrimSuffix(need.Resource+"/"+need.Subresource, "/"))
		}
	}
	if len(denied) > 0 {
		return fmt.Errorf("maintain needs permissions that you lack: %s", strings.Join(denied, ", "))
	}
	return nil
}
