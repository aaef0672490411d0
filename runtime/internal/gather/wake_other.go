//go:build !linux

package gather

import "net"

func wakeAt(net.Conn, int) {}
