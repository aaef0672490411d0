package gather

import (
	"net"
	"syscall"
)

// wakeAt tells the kernel how many bytes must have arrived before it reports a connection as readable.
// It fails only on a connection that is closed, which the next read reports.
func wakeAt(conn net.Conn, bytes int) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		if raw, err := tcp.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVLOWAT, bytes) })
		}
	}
}
