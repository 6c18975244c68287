package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
)

const (
	socketName = "socket"
	// maxSocketPath is macOS's limit, which is a little below Linux's 107 bytes.
	maxSocketPath = 103
)

// listen opens a vault's socket, for this user only. The caller holds the vault's lock, so a socket
// that is already there was left by a process that died.
func listen(state string) (net.Listener, error) {
	path := filepath.Join(state, socketName)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := os.Chmod(state, 0o700); err != nil {
		return nil, err
	}
	l, err := atSocket(state, func(name string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: name})
	})
	if err != nil {
		return nil, fmt.Errorf("cannot make the socket %s: %w", path, err)
	}
	l.SetUnlinkOnClose(false) // by then the name may be gone, or the next holder's
	return l, os.Chmod(path, 0o600)
}

func dial(ctx context.Context, state string) (net.Conn, error) {
	if _, err := os.Lstat(filepath.Join(state, socketName)); err != nil {
		return nil, err
	}
	return atSocket(state, func(name string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", name)
	})
}

// atSocket calls use with a name for the socket that fits in a socket address, going through a
// short-lived symbolic link when the state directory lies too deep.
func atSocket[T any](state string, use func(name string) (T, error)) (none T, err error) {
	if name := filepath.Join(state, socketName); len(name) <= maxSocketPath {
		return use(name)
	}
	private, err := os.MkdirTemp("/tmp", "ohmem") // $TMPDIR may be deep too
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(private)
	link := filepath.Join(private, "state")
	if err := os.Symlink(state, link); err != nil {
		return none, err
	}
	return use(filepath.Join(link, socketName))
}
