package gather

import (
	"bufio"
	"net"
	"time"
)

// bufferBytes lets one system call read what has gathered. TLS would ask for a record or two at a time.
const bufferBytes = 128 << 10

// conn is a connection whose reads gather.
type conn struct {
	net.Conn
	buffered *bufio.Reader
}

func newConn(dialed net.Conn, open *requests) net.Conn {
	return &conn{Conn: dialed, buffered: bufio.NewReaderSize(&socket{conn: dialed, open: open}, bufferBytes)}
}

func (c *conn) Read(buffer []byte) (int, error) {
	return c.buffered.Read(buffer)
}

// socket pauses before a read if data comes often, but not faster than it is read. An event that comes alone is read at once.
type socket struct {
	conn net.Conn
	open *requests
	// trickling is true if the last read emptied the kernel's buffer, and had not waited long.
	trickling bool
}

func (s *socket) Read(buffer []byte) (int, error) {
	if s.trickling {
		s.pause()
	}
	began := time.Now()
	n, err := s.conn.Read(buffer)
	s.trickling = n < len(buffer) && time.Since(began) < watchPause
	return n, err
}

func (s *socket) pause() {
	duration, interrupted := s.open.pause()
	if duration == 0 {
		return
	}
	// Go's poller wakes a thread for each packet, even while no goroutine is reading.
	wakeAt(s.conn, bufferBytes)
	defer wakeAt(s.conn, 1)
	select {
	case <-time.After(duration):
	case <-interrupted:
	}
}
