package targets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/inflightops/inflightops/internal/discovery/kinds"
	"github.com/inflightops/inflightops/runtime/internal/feed"
)

// server holds the API server's last answer to discovery.
type server struct {
	Options
	catalog kinds.Catalog
	// changed is true if the last read may have changed the catalog.
	changed bool
	// incomplete is why the catalog may be that of a server which is still starting. It is nil once that is ruled out.
	incomplete error
	// aggregated has a check for each wanted group version, which runs at most once in each refresh.
	aggregated map[schema.GroupVersion]func() error
}

var errNotChecked = errors.New("the API server is not known to be ready")

// discover brings the catalog up to date. Only a target that is missing from it makes it matter whether it is complete.
func (s *server) discover(ctx context.Context, wanted map[schema.GroupVersionResource]Resolution) error {
	s.changed = false
	if err := s.read(ctx); err != nil || s.incomplete == nil {
		return err
	}
	for target := range wanted {
		if lookUp(s.catalog, target).State != Absent {
			continue
		}
		if err := s.Client.Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
			s.incomplete = fmt.Errorf("GET /readyz: %w", feed.Cause(err))
			return nil
		}
		err := s.read(ctx)
		if err == nil {
			s.incomplete = nil
		}
		return err
	}
	return nil
}

func (s *server) read(ctx context.Context) error {
	catalog, changed, err := s.Discovery.Read(ctx)
	if err != nil {
		return err
	}
	if s.catalog = catalog; changed {
		s.changed, s.incomplete = true, errNotChecked
	}
	return nil
}

// resolve answers from the catalog, and makes requests only to confirm an absence. It may be called concurrently.
func (s *server) resolve(ctx context.Context, target schema.GroupVersionResource, before Resolution, round int64, discoveryErr error) Resolution {
	// A server that is shedding load has said nothing new, so the last answer stands. An absence still has to be confirmed in each round.
	throttled := apierrors.IsTooManyRequests(discoveryErr)
	switch {
	case throttled && before.State == Pending, discoveryErr != nil && !throttled:
		return unknown(discoveryErr)
	case throttled && before.State != Absent:
		return before
	case !throttled:
		if found := lookUp(s.catalog, target); found.State != Absent {
			return found
		}
		if s.incomplete != nil {
			return unknown(s.incomplete)
		}
	}
	if before.State == Absent && before.Round == round && !s.changed {
		return before
	}
	err := s.ensureNoDefinition(ctx, target.GroupResource())
	if err == nil && (throttled || !s.shows(target.GroupVersion())) {
		err = s.aggregated[target.GroupVersion()]()
	}
	if apierrors.IsTooManyRequests(err) && before.State == Absent {
		// It keeps its old round, and so falls behind if this lasts.
		return before
	} else if err != nil {
		return unknown(err)
	}
	return Resolution{State: Absent, Round: round}
}

// ensureNoDefinition asks for the CRD. That read is consistent, whereas each API server's discovery follows in its own time.
func (s *server) ensureNoDefinition(ctx context.Context, resource schema.GroupResource) error {
	definition, err := s.get(ctx, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", resource.String())
	if err == nil && definition.Get("spec.versions.#(served==true)").Exists() {
		return fmt.Errorf("the CRD %s exists, but discovery does not show it yet", resource)
	}
	return err
}

func (s *server) shows(version schema.GroupVersion) bool {
	return slices.ContainsFunc(s.catalog.Group(version.Group), func(kind kinds.Kind) bool { return kind.Version == version.Version })
}

// forgetAggregated has each APIService read afresh, when a target first needs it.
func (s *server) forgetAggregated(ctx context.Context, targets []schema.GroupVersionResource) {
	s.aggregated = map[schema.GroupVersion]func() error{}
	for _, target := range targets {
		s.aggregated[target.GroupVersion()] = sync.OnceValue(func() error { return s.ensureNotAggregated(ctx, target.GroupVersion()) })
	}
}

// ensureNotAggregated covers the other way in which an API is installed, for when discovery cannot be read or may be late.
func (s *server) ensureNotAggregated(ctx context.Context, version schema.GroupVersion) error {
	name := version.Version + "." + version.Group
	service, err := s.get(ctx, "/apis/apiregistration.k8s.io/v1/apiservices", name)
	if err == nil && service.Get("spec.service").IsObject() {
		return fmt.Errorf("the APIService %s exists, but discovery does not show what it serves", name)
	}
	return err
}

// get returns an empty result for an object that does not exist.
func (s *server) get(ctx context.Context, collection, name string) (gjson.Result, error) {
	result := s.Client.Get().AbsPath(collection, name).MaxRetries(0).Do(ctx)
	if err := result.Error(); apierrors.IsNotFound(err) {
		return gjson.Result{}, nil
	} else if err != nil {
		return gjson.Result{}, err
	}
	reply, _ := result.Raw()
	if !gjson.ValidBytes(reply) {
		return gjson.Result{}, fmt.Errorf("the reply for %s is not JSON", name)
	}
	return gjson.ParseBytes(reply), nil
}

func unknown(err error) Resolution {
	return Resolution{State: Unknown, Detail: feed.Cause(err).Error()}
}
