package feed

import (
	"bufio"
	"io"
	"time"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/inflightops/inflightops/runtime/internal/skim"
)

// stream is the body of one watch. It tells the monitor when there is nothing left to read.
type stream struct {
	body    io.Reader
	monitor *monitor
	// watchdog ends the request, as if the server had.
	watchdog   *time.Timer
	maxSilence time.Duration
	// drained is when a read last emptied the connection's buffer.
	drained time.Time
}

// Read is called only once every whole event read so far is delivered.
func (s *stream) Read(buffer []byte) (int, error) {
	s.monitor.beginRead(s.drained)
	s.watchdog.Reset(s.maxSilence)
	n, err := s.body.Read(buffer)
	s.watchdog.Stop()
	s.monitor.endRead()
	if n < len(buffer) {
		s.drained = time.Now()
	}
	return n, err
}

// eventDecoder reads a watch in whichever format the server chose.
type eventDecoder struct {
	skim     *skim.Reader
	protobuf bool
	// skimmed is used again for each event.
	skimmed []byte
}

// split drops a last event that the connection cut short; the next watch sends it again.
func (d *eventDecoder) split(data []byte, _ bool) (int, []byte, error) {
	if d.protobuf = d.skim != nil && !skim.IsJSON(data); d.protobuf {
		return skim.Frames(data, false)
	}
	return bufio.ScanLines(data, false)
}

// decode takes what split last returned. What is not JSON gives no type of event.
func (d *eventDecoder) decode(frame []byte) (event watch.EventType, object string, err error) {
	if d.protobuf {
		event, d.skimmed, err = d.skim.Event(d.skimmed[:0], frame)
		return event, string(d.skimmed), err
	}
	if line := string(frame); gjson.Valid(line) {
		event, object = watch.EventType(gjson.Get(line, "type").Str), gjson.Get(line, "object").Raw
	}
	return event, object, nil
}
