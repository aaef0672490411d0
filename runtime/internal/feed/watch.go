package feed

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/internal/wake"
)

const (
	readBufferBytes = 32 << 10
	// busyBufferBytes is for the watch on pods, and for unpaged lists. With HTTP/2, each read costs a write that updates the window.
	busyBufferBytes = 256 << 10
	// maxEventBytes is far above the largest object that etcd stores.
	maxEventBytes = 64 << 20

	// The server sends a bookmark two seconds before a watch times out, and otherwise only once a minute.
	shortWatch = 3 * time.Second
	longWatch  = 5 * time.Minute
	// A watch that the server ends sooner than this, with no event, is not working.
	minWatch = time.Second
)

// watch opens one watch after another, and returns why the next cannot resume from the last.
func (f *Feed) watch(ctx context.Context) error {
	delay, bufferBytes := retryDelays(), readBufferBytes
	if f.collection.Skim != nil {
		bufferBytes = busyBufferBytes
	}
	// The watches share it, since each round of proof opens two.
	buffer := make([]byte, bufferBytes)
	for ctx.Err() == nil {
		err := f.watchOnce(ctx, buffer)
		if apierrors.IsTooManyRequests(err) {
			// Listing again would add to the load.
			f.monitor.broke(err)
			wake.Sleep(ctx, max(delay(), retryAfter(err)))
		} else if err != nil {
			f.relistIfUnreachable(ctx, err)
			return err
		}
	}
	return ctx.Err()
}

// watchOnce returns nil if the watch ended in a way from which the next can resume.
func (f *Feed) watchOnce(ctx context.Context, buffer []byte) error {
	request, interrupt := context.WithCancel(ctx)
	defer interrupt()
	version, short := f.cursor.beginWatch(interrupt)
	defer f.cursor.endWatch()
	duration, maxSilence := wait.Jitter(longWatch, 1), f.source.MaxSilence
	if short {
		duration, maxSilence = shortWatch, min(maxSilence, max(f.source.Timeout, 2*shortWatch))
	}

	body, err := f.open(request, version, duration)
	if err != nil {
		if request.Err() != nil {
			return nil
		}
		return err
	}
	defer func() { _ = body.Close() }()
	opened := time.Now()
	f.monitor.watchOpened()

	watchdog := time.AfterFunc(maxSilence, interrupt)
	defer watchdog.Stop()
	frames := bufio.NewScanner(&stream{body: body, monitor: &f.monitor, watchdog: watchdog, maxSilence: maxSilence})
	frames.Buffer(buffer, maxEventBytes)
	decoder := &eventDecoder{skim: f.collection.Skim}
	frames.Split(decoder.split)
	events := 0
	for ; frames.Scan(); events++ {
		event, object, err := decoder.decode(frames.Bytes())
		if err == nil {
			err = f.deliverEvent(ctx, event, object)
		}
		if err != nil {
			return err
		}
	}
	if errors.Is(frames.Err(), bufio.ErrTooLong) {
		return frames.Err()
	}
	if events == 0 && request.Err() == nil && time.Since(opened) < minWatch {
		return errMustList
	}
	f.monitor.watchClosed()
	return nil
}

// retryForbiddenWatch spares the API server a full list every few seconds while the watch after it is forbidden.
func (f *Feed) retryForbiddenWatch(ctx context.Context) error {
	if !f.watchForbidden {
		return nil
	}
	body, err := f.open(ctx, f.cursor.version(), shortWatch)
	if err == nil {
		_ = body.Close()
	} else if f.watchForbidden {
		return err
	}
	return nil
}

func (f *Feed) open(ctx context.Context, version string, duration time.Duration) (io.ReadCloser, error) {
	ctx, abandon := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(f.source.Timeout, func() { abandon(context.DeadlineExceeded) })
	defer watchdog.Stop()
	body, err := f.request().
		Param("watch", "true").
		Param("allowWatchBookmarks", "true").
		Param("resourceVersion", version).
		Param("timeoutSeconds", strconv.Itoa(int(duration.Seconds()))).
		MaxRetries(0).Stream(ctx)
	f.watchForbidden = apierrors.IsForbidden(err)
	return body, err
}

func (f *Feed) deliverEvent(ctx context.Context, event watch.EventType, object string) error {
	var err error
	switch event {
	case watch.Added, watch.Modified:
		err = f.deliver(ctx, func() { f.handler.Put(object) })
	case watch.Deleted:
		err = f.deliver(ctx, func() { f.handler.Delete(object) })
	case watch.Bookmark:
	default:
		if status := (metav1.Status{}); event == watch.Error && json.Unmarshal([]byte(object), &status) == nil {
			return apierrors.FromObject(&status)
		}
		return errors.New("the watch sent something that is not an event")
	}
	if err == nil {
		f.cursor.advance(event, object)
	}
	return err
}
