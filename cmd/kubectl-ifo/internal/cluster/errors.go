package cluster

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/inflightops/inflightops/api/v1alpha1"
	"github.com/inflightops/inflightops/internal/gate"
	"github.com/inflightops/inflightops/internal/text"
)

// ViewerRole names the role that allows every read, and where it comes from.
const ViewerRole = "the ClusterRole ifo-viewer, which the component user-roles installs"

// Error is a failed read, with what to do about it.
type Error struct {
	Reason  gate.Reason
	Message string
	Remedy  string
	// Forbidden distinguishes a user who lacks a permission from one who is not logged in.
	Forbidden bool
}

func (e *Error) Error() string {
	return e.Message + ". " + e.Remedy
}

// DoubtOf returns the doubt that a failed read leaves.
func DoubtOf(err error) gate.Doubt {
	if failed, ok := errors.AsType[*Error](err); ok {
		return gate.Doubt{Reason: failed.Reason, Message: failed.Message, Remedy: failed.Remedy}
	}
	return gate.Doubt{Reason: gate.Unreachable, Message: err.Error(), Remedy: "Check the kubeconfig with `kubectl cluster-info`."}
}

func explain(err error, verb string, source resource) error {
	switch {
	case apierrors.IsNotFound(err) && source.Group == v1alpha1.Group:
		return &Error{Reason: gate.NotInstalled, Message: "this cluster does not serve " + source.name(),
			Remedy: "Install the InFlightOps operator, or run `ifoctl scan`, which needs none."}
	case apierrors.IsForbidden(err) && source.Resource == v1alpha1.NamespacedInFlightOperationResource:
		return &Error{Reason: gate.AccessDenied, Forbidden: true, Message: fmt.Sprintf("you may not %s %s in the namespace %s", verb, source.name(), source.namespace),
			Remedy: "Check the name. The role view allows it, if the component tenants is installed. Otherwise use `ifoctl scan -n NAMESPACE`, " +
				"or ask an administrator to bind you to " + ViewerRole + "."}
	case apierrors.IsForbidden(err):
		remedy := "Ask an administrator to bind you to " + ViewerRole
		if source.Group == v1alpha1.Group {
			remedy += ", or see your own namespace with `ifoctl scan -n NAMESPACE`"
		}
		return &Error{Reason: gate.AccessDenied, Forbidden: true, Message: fmt.Sprintf("you may not %s %s", verb, source.name()), Remedy: remedy + "."}
	case apierrors.IsUnauthorized(err):
		return &Error{Reason: gate.AccessDenied, Message: "the API server does not accept your credentials", Remedy: "Log in again, or choose another --context."}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Reason: gate.Unreachable, Message: fmt.Sprintf("cannot %s %s: the API server did not answer in time", verb, source.name()),
			Remedy: "Try again, or raise --request-timeout."}
	}
	return &Error{Reason: gate.Unreachable, Message: fmt.Sprintf("cannot %s %s: %v", verb, source.name(), text.WithoutURL(err)),
		Remedy: "Check the connection with `kubectl cluster-info`."}
}
