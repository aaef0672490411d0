package apitest

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/watch"
)

// bookmarkLead is how long before its timeout a watch gets a bookmark, as on a real server.
const bookmarkLead = 2 * time.Second

// Delay makes the watches of a resource hear of each write that much later. Their bookmarks lag with them.
func (s *Server) Delay(resource string, delay time.Duration) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.delays[resource] = delay
	close(s.grew)
	s.grew = make(chan struct{})
}

// StopBookmarks makes the server send none.
func (s *Server) StopBookmarks() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.noBookmarks = true
}

func (s *Server) watch(ctx context.Context, request Request) io.ReadCloser {
	body, out := io.Pipe()
	from, _ := strconv.Atoi(request.Query.Get("resourceVersion"))
	seconds, _ := strconv.Atoi(request.Query.Get("timeoutSeconds"))
	timeout := time.Duration(seconds) * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	context.AfterFunc(ctx, func() { _ = out.Close() })
	go func() {
		defer cancel()
		send := func(kind watch.EventType, object map[string]any) {
			_ = json.NewEncoder(out).Encode(map[string]any{"type": kind, "object": object})
		}
		bookmark := time.After(timeout - bookmarkLead)
		for next := from - firstVersion; ; {
			due, grew, later, bookmarks := s.eventsFrom(next, request.Resource)
			for _, each := range due {
				if next++; request.selects(each) {
					send(each.kind, each.object.Object)
				}
			}
			select {
			case <-ctx.Done():
				return
			case <-grew:
			case <-later:
			case <-bookmark:
				if bookmarks {
					send(watch.Bookmark, map[string]any{"metadata": map[string]any{"resourceVersion": strconv.Itoa(firstVersion + next)}})
				}
			}
		}
	}()
	return body
}

// eventsFrom returns the events that a watch may send now, and two channels that say when there may be more.
func (s *Server) eventsFrom(next int, resource string) (due []event, grew <-chan struct{}, later <-chan time.Time, bookmarks bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, each := range s.history[min(next, len(s.history)):] {
		if left := s.delays[resource] - time.Since(each.time); left > 0 {
			later = time.After(left)
			break
		}
		due = append(due, each)
	}
	return due, s.grew, later, !s.noBookmarks
}
