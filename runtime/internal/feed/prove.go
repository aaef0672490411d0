package feed

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/internal/wake"
)

const (
	// selectsNothing selects an invalid name, so it matches no object. The server reads a single key to answer it.
	selectsNothing = "metadata.name=ifo_proof"
	// MetadataOnly is the Accept header for a list of nothing but metadata.
	MetadataOnly = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
	// missesBeforeList allows for one bookmark that was skipped or came too early, since a list of a large collection is costly.
	missesBeforeList = 2
	// aggregatedPatience is far below ProofPatience, so that a round does not end while a restore is suspected.
	aggregatedPatience = time.Second
)

// prove works on the feed's goals until ctx ends. A silent connection proves nothing, so each goal takes two steps:
// read the server's current version, then see the watch deliver an event or a bookmark at or above it.
func (f *Feed) prove(ctx context.Context) {
	delay := retryDelays()
	for f.cursor.work.Wait(ctx) {
		err := f.pursueGoals(ctx)
		f.cursor.mutex.Lock()
		f.cursor.err = err
		f.cursor.mutex.Unlock()
		switch {
		case err == nil:
		case apierrors.IsForbidden(err) || apierrors.IsNotFound(err):
			// An open watch keeps running after its permission or its resource is removed. A new list reports the cause.
			f.monitor.restart()
		case errors.Is(err, errCacheAhead):
			// The watch may have delivered events that the restore undid.
			f.monitor.restart()
		default:
			f.relistIfUnreachable(ctx, err)
			wake.Sleep(ctx, delay())
			f.cursor.work.Raise()
		}
	}
}

func (f *Feed) pursueGoals(ctx context.Context) error {
	c := &f.cursor
	c.mutex.Lock()
	goals, deliveredBefore := slices.Clone(c.goals), c.delivered.version
	c.mutex.Unlock()
	if len(goals) == 0 {
		return nil
	}

	// Goals that have a version keep it. Reading again still matters: it makes the server bring its watch cache up to date.
	current, err := f.confirmedVersion(ctx)
	if err != nil {
		return err
	}
	if ordered(current) && ordered(deliveredBefore) && !atLeast(current, deliveredBefore) {
		if f.aggregated(ctx) {
			f.monitor.restart()
		} else {
			f.source.Relist()
		}
		return nil
	}
	if goals = c.setVersion(goals, current); len(goals) == 0 {
		return nil
	}
	listed, err := f.snapshot(ctx)
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, each := range goals {
		each.listed = listed
	}
	c.meetGoals()
	return nil
}

// aggregated reports whether the collection is known to come from an extension API server. Its versions are its own, and
// may go back in every round, for example between replicas that keep objects in memory. That says nothing about etcd.
func (f *Feed) aggregated(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, aggregatedPatience)
	defer cancel()
	resource := f.collection.Resource
	service, err := f.source.Client.Get().AbsPath("/apis/apiregistration.k8s.io/v1/apiservices", resource.Version+"."+resource.Group).DoRaw(ctx)
	return err == nil && gjson.GetBytes(service, "spec.service").IsObject()
}

// setVersion gives goals the version that was read for them, and asks for a bookmark. It returns those that need a snapshot too.
func (c *cursor) setVersion(goals []*goal, version string) []*goal {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, each := range goals {
		if !each.read {
			each.read, each.version, c.lastRead = true, version, version
		}
	}
	if c.meetGoals(); len(c.goals) == 0 {
		return nil
	}
	c.askForBookmark()
	unordered := c.delivered.versions != nil
	return slices.DeleteFunc(goals, func(g *goal) bool {
		// If resource versions cannot be ordered, there is no telling that the watch has passed an old snapshot, so take a new one
		// each time.
		wanted := unordered || g.listed == nil && (c.bookmarksFail || g.misses >= missesBeforeList)
		return !wanted || g.round <= c.proven
	})
}

// emptyList matches no object. It names one namespace, because across all of them the server would scan every key.
func (f *Feed) emptyList() *rest.Request {
	collection := f.collection
	if collection.Namespaced && collection.Namespace == "" {
		collection.Namespace = metav1.NamespaceDefault
	}
	return f.source.Client.Get().AbsPath(collection.Path()).Param("fieldSelector", selectsNothing)
}

// currentVersion is that of a consistent list.
func (f *Feed) currentVersion(ctx context.Context) (string, error) {
	empty, err := f.readPage(ctx, f.emptyList(), &pageBuffer{})
	if apierrors.IsBadRequest(err) || apierrors.IsInvalid(err) {
		// An aggregated API need not take field selectors. A first page has the version too, but may bring no bookmark.
		empty, err = f.readPage(ctx, f.request().SetHeader("Accept", MetadataOnly).Param("limit", "1"), &pageBuffer{})
	}
	return empty.version, err
}

func (f *Feed) snapshot(ctx context.Context) (*snapshot, error) {
	request := func() *rest.Request { return f.request().SetHeader("Accept", MetadataOnly) }
	first, err := f.firstPage(ctx, request())
	if err != nil {
		return nil, err
	}
	listed := &snapshot{}
	return listed, f.eachPage(ctx, first, request, func(current page) error {
		listed.setListVersion(current.version)
		return current.each(func(object string) error {
			listed.add(object)
			if version := versionOf(object); NewerVersion(version, listed.newest) {
				listed.newest = version
			}
			return nil
		})
	})
}
