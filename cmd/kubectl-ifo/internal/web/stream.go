package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// writeTimeout ends the stream of a page that has stopped reading. The page opens another when it wakes.
const writeTimeout = 30 * time.Second

// rows are the JSON objects of one table, by name. They are not changed once they are in a frame.
type rows map[string]json.RawMessage

// frame is all that a page shows at one moment.
type frame struct {
	status                     status
	nodes, operations, permits rows
}

// message takes a page from one frame to another.
type message struct {
	Status     status  `json:"status"`
	Nodes      changes `json:"nodes"`
	Operations changes `json:"operations"`
	Permits    changes `json:"permits"`
}

type changes struct {
	Set  []json.RawMessage `json:"set,omitempty"`
	Gone []string          `json:"gone,omitempty"`
}

func (f *frame) since(before *frame) message {
	return message{f.status, f.nodes.since(before.nodes), f.operations.since(before.operations), f.permits.since(before.permits)}
}

func (r rows) since(before rows) changes {
	var c changes
	for name, row := range r {
		if !bytes.Equal(row, before[name]) {
			c.Set = append(c.Set, row)
		}
	}
	for name := range before {
		if r[name] == nil {
			c.Gone = append(c.Gone, name)
		}
	}
	return c
}

// latest holds the newest frame. Nothing is queued, so a slow page skips frames and holds up no other.
type latest struct {
	mutex    sync.Mutex
	frame    *frame
	replaced chan struct{}
}

func (l *latest) set(f *frame) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.replaced != nil {
		close(l.replaced)
	}
	l.frame, l.replaced = f, nil
}

// next returns a channel that is closed by the next set.
func (l *latest) next() <-chan struct{} {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.replaced == nil {
		l.replaced = make(chan struct{})
	}
	return l.replaced
}

func (l *latest) get() *frame {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.frame
}

// stream sends server-sent events: a whole frame, and then what changes. It waits for a new frame even
// the first time, since the one at hand may be from before the machine slept.
func (s *Server) stream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	control := http.NewResponseController(w)
	for sent := (&frame{}); control.Flush() == nil; {
		select {
		case <-r.Context().Done():
			return
		case <-s.latest.next():
		}
		current := s.latest.get()
		if control.SetWriteDeadline(time.Now().Add(writeTimeout)) != nil {
			return
		}
		fmt.Fprintf(w, "data: %s\n\n", marshal(current.since(sent)))
		sent = current
	}
}

// marshal is for this package's own types, of which no value fails to encode.
func marshal[T any](value T) json.RawMessage {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}
