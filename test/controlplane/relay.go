package controlplane

import (
	"context"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Relay passes TCP connections on to a server, and can make what the server sends arrive late.
// This gives an API server that hears of Jobs late:
//
//	relay := controlplane.StartRelay(t, c.EtcdAddress(t))
//	late := c.AddAPIServer(t, "--etcd-servers-overrides=batch/jobs#http://"+relay.Address)
//	relay.SetDelay(20 * time.Second)
type Relay struct {
	// Address is the host:port for clients to connect to.
	Address string

	delay atomic.Int64
}

// StartRelay relays to a host:port, with no delay, until t ends.
func StartRelay(t T, server string) *Relay {
	t.Helper()
	return startRelay(t, func() (net.Conn, error) { return net.Dial("tcp", server) })
}

// Balanced returns the cluster as reached through a TCP load balancer that leads to this API server.
// move ends its connections, and sends the next ones to another server.
func (c *Cluster) Balanced(t T) (balanced *Cluster, move func(to *Cluster)) {
	t.Helper()
	var mutex sync.Mutex
	var open []net.Conn
	backend := c
	relay := startRelay(t, func() (net.Conn, error) {
		mutex.Lock()
		defer mutex.Unlock()
		connection, err := net.Dial("tcp", backend.server.HostPort())
		if err == nil {
			open = append(open, connection)
		}
		return connection, err
	})
	return c.at(t, relay.Address), func(to *Cluster) {
		mutex.Lock()
		defer mutex.Unlock()
		for _, connection := range open {
			_ = connection.Close() // It may have ended already.
		}
		backend, open = to, nil
	}
}

func startRelay(t T, dial func() (net.Conn, error)) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err, "starting a relay")
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(func() {
		cancel()
		Must(t, listener.Close(), "stopping a relay")
	})
	r := &Relay{Address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.serve(ctx, client, dial)
		}
	}()
	return r
}

// SetDelay holds each byte from the server until it is that old. It applies to the bytes already held, too.
func (r *Relay) SetDelay(delay time.Duration) { r.delay.Store(int64(delay)) }

type chunk struct {
	data []byte
	sent time.Time
}

func (r *Relay) serve(ctx context.Context, client net.Conn, dial func() (net.Conn, error)) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = client.Close() })
	server, err := dial()
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() {
		defer cancel()
		_, _ = io.Copy(server, client) // However it ends, the connection is over.
	}()

	held := make(chan chunk, 4096)
	go readChunks(ctx, server, held)
	for next := range held {
		for time.Since(next.sent) < time.Duration(r.delay.Load()) && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		if _, err := client.Write(next.data); err != nil {
			return
		}
	}
}

func readChunks(ctx context.Context, from io.Reader, to chan<- chunk) {
	defer close(to)
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		select {
		case to <- chunk{data: append([]byte(nil), buffer[:n]...), sent: time.Now()}:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}
