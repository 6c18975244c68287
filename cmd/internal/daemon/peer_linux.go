package daemon

import (
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// peerPID returns the process at the other end of a connection, or 0 if it is outside this pid namespace.
// The kernel knows a socket's listener even if that has not accepted the connection.
func peerPID(conn net.Conn) (pid int) {
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return os.Getpid()
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) { // it fails only once the connection is closed
		if peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return pid
}
