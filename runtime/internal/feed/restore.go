package feed

import (
	"context"
	"errors"
	"net"
	"net/http/httptrace"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// maxConfirmed allows for the connections that are open together. The API server takes 100 requests at once on each.
const maxConfirmed = 8

// errCacheAhead has no versions in it, because each new message in a status is a write.
var errCacheAhead = errors.New("the API server's cache is ahead of etcd: if etcd was restored from a backup, restart every API server")

// confirmStored fails if a list came from a cache that still holds what was there before etcd was restored.
// Even a consistent read accepts such a cache, since it is no older than etcd. But etcd itself answers a read of
// one key at an exact version, and refuses a version that it has not reached.
func (f *Feed) confirmStored(ctx context.Context, version string) error {
	// The right to read one object by name does not cover this request.
	if !ordered(version) || f.collection.Name != "" {
		return nil
	}
	_, err := f.readPage(ctx, atVersion(f.emptyList(), metav1.ResourceVersionMatchExact, version), &pageBuffer{})
	switch {
	case err == nil, apierrors.IsResourceExpired(err):
		return nil
	case apierrors.IsBadRequest(err), apierrors.IsInvalid(err), f.aggregated(ctx):
		// Other servers need not take this request, or keep their versions in etcd.
		return nil
	case isFutureVersion(err):
		// No status can say so if this is the feed of rulesets.
		if !errors.Is(f.Health().Err, errCacheAhead) {
			log.FromContext(ctx).Error(errCacheAhead, "Cannot list", "path", f.collection.Path())
		}
		return errCacheAhead
	default:
		return err
	}
}

// isFutureVersion also knows etcd's own words, which an API server before 1.34 passes on as an internal error.
func isFutureVersion(err error) bool {
	return apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) || strings.Contains(err.Error(), "is a future revision")
}

// confirmedVersion is currentVersion, confirmed if it came over a new connection. That may lead to another API server than the one
// that answered the list. Confirming every read would make a round a third dearer.
func (f *Feed) confirmedVersion(ctx context.Context) (string, error) {
	var connection net.Conn
	current, err := f.currentVersion(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) { connection = got.Conn },
	}))
	if err != nil || slices.Contains(f.confirmed, connection) {
		return current, err
	}
	if err := f.confirmStored(ctx, current); err != nil {
		return "", err
	}
	f.confirmed = append([]net.Conn{connection}, f.confirmed[:min(len(f.confirmed), maxConfirmed-1)]...)
	return current, nil
}
