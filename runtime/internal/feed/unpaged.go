package feed

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/inflightops/inflightops/internal/wake"
)

// unpagedItems is where the time saved begins to outweigh two more requests.
const unpagedItems = 1000

// suitsUnpaged reports whether to leave a list's pages for one unpaged list. The API server answers that from its cache.
// It often reads pages from etcd instead, which takes three times the CPU, most of it to decode JSON. Protobuf is cheap either way.
func (f *Feed) suitsUnpaged(first page) bool {
	return first.remaining >= unpagedItems && ordered(first.version) && f.collection.Skim == nil && !f.pagesOnly
}

// readUnpaged visits every object as it arrives, and returns the version of the list, which is no older than the given one.
//
// A watch that sends its initial events is no substitute: the server ends it if the collection changes faster than they are read.
func (f *Feed) readUnpaged(ctx context.Context, oldest string, visit func(object string) error) (string, error) {
	request, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	watchdog := time.AfterFunc(f.source.Timeout, func() { abandon(context.DeadlineExceeded) })
	defer watchdog.Stop()
	body, err := atVersion(f.request(), metav1.ResourceVersionMatchNotOlderThan, oldest).Stream(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()
	version, err := splitList(bufio.NewReaderSize(body, busyBufferBytes), func(object string) error {
		watchdog.Stop()
		defer watchdog.Reset(f.source.Timeout)
		return visit(object)
	})
	if err != nil {
		return "", err
	}
	if !atLeast(version, oldest) {
		return "", fmt.Errorf("its resource version, %q, is not as new as %q", version, oldest)
	}
	return version, f.confirmWhenServed(ctx, version)
}

// confirmWhenServed waits for a busy server, since giving up would have it send the whole list again.
func (f *Feed) confirmWhenServed(ctx context.Context, version string) error {
	waiting, cancel := context.WithTimeout(ctx, f.source.Timeout)
	defer cancel()
	for delay := retryDelays(); ; {
		err := f.confirmStored(ctx, version)
		if !apierrors.IsTooManyRequests(err) || !wake.Sleep(waiting, max(delay(), retryAfter(err))) {
			return err
		}
	}
}

// atVersion also turns off retries, or client-go would ask ten more times for a version that the server lacks.
func atVersion(request *rest.Request, match metav1.ResourceVersionMatch, version string) *rest.Request {
	return request.Param("resourceVersion", version).Param("resourceVersionMatch", string(match)).MaxRetries(0)
}

// splitList visits the items of a JSON list, holding one at a time. It returns the list's version only if that was the whole list.
func splitList(reply io.Reader, visit func(object string) error) (string, error) {
	// The options accept what a page would, and spare the checks.
	decoder := jsontext.NewDecoder(reply, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var metadata gjson.Result
	hasItems := false
	err := eachMember(decoder, '{', '}', func() error {
		key, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		switch key.String() {
		case "items":
			hasItems = true
			return eachMember(decoder, '[', ']', func() error {
				item, err := decoder.ReadValue()
				if err != nil {
					return err
				}
				return visit(string(item))
			})
		case "metadata":
			value, err := decoder.ReadValue()
			metadata = gjson.ParseBytes(value)
			return err
		default:
			return decoder.SkipValue()
		}
	})
	if err != nil {
		return "", err
	}
	if !hasItems || !metadata.IsObject() || metadata.Get("continue").Str != "" {
		return "", errPartialList
	}
	return metadata.Get("resourceVersion").Str, nil
}

// eachMember reads an object or an array. It calls read for each member, which must consume it.
func eachMember(decoder *jsontext.Decoder, begin, end jsontext.Kind, read func() error) error {
	if token, err := decoder.ReadToken(); err != nil {
		return err
	} else if token.Kind() != begin {
		return errPartialList
	}
	for decoder.PeekKind() != end {
		if err := read(); err != nil {
			return err
		}
	}
	_, err := decoder.ReadToken()
	return err
}
