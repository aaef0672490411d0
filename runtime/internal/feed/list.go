package feed

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

var (
	// errMustList makes the feed start again from a list, with no failure to report.
	errMustList = apierrors.NewResourceExpired("the collection must be listed again")
	// errListExpired is a failure, unlike a watch that has expired: the next list may well be as slow.
	errListExpired = errors.New("the list expired before its last page was read")
	// errPartialList keeps a reply that is cut short, or is no list, from reading as "there are no more".
	errPartialList = errors.New("the reply is not a whole JSON list")
)

// list delivers every object. It is no older than a consistent read, so it is also a proof for the round in which it began.
func (f *Feed) list(ctx context.Context) error {
	if err := f.retryForbiddenWatch(ctx); err != nil {
		return err
	}
	round := f.source.Round()
	if err := f.deliver(ctx, f.handler.BeginList); err != nil {
		return err
	}
	listed, err := f.putAll(ctx)
	if err != nil {
		return err
	}
	if err := f.deliver(ctx, func() { f.handler.EndList(listed.version) }); err != nil {
		return err
	}
	f.cursor.reset(listed, round)
	f.cursor.require(f.source.Round())
	return nil
}

// putAll reads the collection in pages, or with one unpaged list if the first page shows that it is large.
func (f *Feed) putAll(ctx context.Context) (listed inventory, err error) {
	first, err := f.firstPage(ctx, f.request())
	if err != nil {
		return listed, err
	}
	f.monitor.listAdvanced()
	if err := f.confirmStored(ctx, first.version); err != nil {
		return listed, err
	}
	put := func(object string) error {
		f.monitor.listAdvanced()
		listed.add(object)
		return f.deliver(ctx, func() { f.handler.Put(object) })
	}

	if f.suitsUnpaged(first) {
		listed.version, err = f.readUnpaged(ctx, first.version, put)
		if err != nil && !apierrors.IsTooManyRequests(err) {
			return listed, f.fallBackToPages(ctx, err)
		}
		if err == nil || listed.count > 0 {
			return listed, err
		}
		// A server that is busy, or whose cache is still filling, may yet serve pages.
	}
	err = f.eachPage(ctx, first, f.request, func(current page) error {
		f.monitor.listAdvanced()
		listed.setListVersion(current.version)
		return current.each(put)
	})
	if apierrors.IsResourceExpired(err) {
		err = errListExpired
	}
	return listed, err
}

// fallBackToPages holds for a list that was cancelled too. It may have stalled a server that is short of memory, and a stall restarts every feed.
func (f *Feed) fallBackToPages(ctx context.Context, cause error) error {
	if f.pagesOnly = true; ctx.Err() == nil {
		log.FromContext(ctx).Info("Listing in pages, because an unpaged list failed", "path", f.collection.Path(), "cause", Cause(cause).Error())
	}
	return errMustList
}
