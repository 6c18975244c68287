//go:build !linux

package daemon

import "net"

// peerPID knows nothing where there is no mount, and so no save to trace to a process.
func peerPID(net.Conn) int { return 0 }
