package feed

import (
	"bytes"
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/runtime/internal/skim"
)

// A page is sized by the one before it, so that large objects do not make large pages.
const (
	firstPageItems = 20
	maxPageItems   = 500
	pageBytes      = 2 << 20
)

// smallReplyBytes holds the empty list that each round of proof reads for every feed.
const smallReplyBytes = 1 << 10

// page is one reply to a list request.
type page struct {
	items   gjson.Result
	version string
	token   string
	// remaining counts the objects after this page. It is zero if the server does not say.
	remaining int64
	bytes     int
}

func (p page) each(visit func(object string) error) (err error) {
	if p.items.IsArray() {
		p.items.ForEach(func(_, item gjson.Result) bool {
			err = visit(item.Raw)
			return err == nil
		})
	}
	return err
}

// pageBuffer is what one page of a list leaves for the next.
type pageBuffer struct {
	// expected is the likely size of the next page.
	expected int
	// raw and skimmed hold a reply before and after skimming. They can be used again, because handlers get a copy.
	raw     bytes.Buffer
	skimmed []byte
}

// room allows for a page that is a little larger than expected, so that it is not copied to a larger buffer.
func (b *pageBuffer) room() int {
	return b.expected + b.expected/8
}

// firstPage begins a consistent list.
func (f *Feed) firstPage(ctx context.Context, request *rest.Request) (page, error) {
	return f.readPage(ctx, request.Param("limit", strconv.Itoa(firstPageItems)), &pageBuffer{})
}

// eachPage visits the first page and those after it, in order. The server prepares the next page meanwhile.
func (f *Feed) eachPage(ctx context.Context, first page, newRequest func() *rest.Request, visit func(page) error) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan page)
	group.Go(func() error {
		defer close(pages)
		return f.readPages(ctx, first, newRequest, pages)
	})
	group.Go(func() error {
		for current := range pages {
			if err := visit(current); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// readPages returns nil only once it has handed over the last page.
func (f *Feed) readPages(ctx context.Context, current page, newRequest func() *rest.Request, pages chan<- page) error {
	limit, buffer := firstPageItems, &pageBuffer{}
	for {
		select {
		case pages <- current:
		case <-ctx.Done():
			return ctx.Err()
		}
		if current.token == "" {
			return nil
		}
		// With no selector, a page that is not the last is full.
		itemBytes := current.bytes/limit + 1
		limit = min(max(pageBytes/itemBytes, 1), maxPageItems)
		buffer.expected = limit * itemBytes
		var err error
		if current, err = f.readPage(ctx, newRequest().Param("limit", strconv.Itoa(limit)).Param("continue", current.token), buffer); err != nil {
			return err
		}
	}
}

func (f *Feed) readPage(ctx context.Context, request *rest.Request, buffer *pageBuffer) (page, error) {
	ctx, cancel := context.WithTimeout(ctx, f.source.Timeout)
	defer cancel()
	body, err := request.Stream(ctx)
	if err != nil {
		return page{}, err
	}
	defer func() { _ = body.Close() }()
	if f.collection.Skim != nil {
		return f.skimPage(body, buffer)
	}
	var reply strings.Builder
	reply.Grow(buffer.room())
	if _, err := io.CopyBuffer(&reply, body, make([]byte, min(max(buffer.expected, smallReplyBytes), readBufferBytes))); err != nil {
		return page{}, err
	}
	return parsePage(reply.String())
}

func (f *Feed) skimPage(body io.Reader, buffer *pageBuffer) (page, error) {
	reply := &buffer.raw
	if reply.Reset(); reply.Cap() < buffer.expected {
		reply.Grow(buffer.room())
	}
	if _, err := reply.ReadFrom(body); err != nil {
		return page{}, err
	}
	if skim.IsJSON(reply.Bytes()) {
		return parsePage(reply.String())
	}
	var err error
	if buffer.skimmed, err = f.collection.Skim.List(buffer.skimmed[:0], reply.Bytes()); err != nil {
		return page{}, err
	}
	parsed, err := parsePage(string(buffer.skimmed))
	parsed.bytes = reply.Len()
	return parsed, err
}

func parsePage(reply string) (page, error) {
	var metadata, items gjson.Result
	if gjson.Valid(reply) {
		gjson.Parse(reply).ForEach(func(key, value gjson.Result) bool {
			switch key.Str {
			case "metadata":
				metadata = value
			case "items":
				items = value
			}
			return true
		})
	}
	if !items.Exists() || !metadata.IsObject() {
		return page{}, errPartialList
	}
	return page{
		items:     items,
		version:   strings.Clone(metadata.Get("resourceVersion").Str),
		token:     strings.Clone(metadata.Get("continue").Str),
		remaining: metadata.Get("remainingItemCount").Int(),
		bytes:     len(reply),
	}, nil
}
