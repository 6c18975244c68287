package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"

	"ohmem/sync/hint"
)

const (
	socketName = "socket"
	lockName   = "lock"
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

// connect dials the socket, and says what a failure means.
func connect(ctx context.Context, state string) (net.Conn, error) {
	conn, err := dial(ctx, state)
	switch {
	case err == nil:
		return conn, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ECONNREFUSED):
		return nil, errNobody
	case errors.Is(err, syscall.EAGAIN):
		return nil, errFull
	}
	return nil, cmp.Or(ctx.Err(), forbidden(state, err))
}

// errForbidden marks a socket that this process may not use, whether or not anyone is behind it.
var errForbidden = errors.New("this process may not use the vault's socket")

func forbidden(state string, err error) error {
	if !denied(err) {
		return err
	}
	return hint.With(fmt.Errorf("%w, as in a sandbox: %w", errForbidden, err),
		"run this outside the sandbox, or allow the sandbox to use the unix socket %s", filepath.Join(state, socketName))
}

func denied(err error) bool { return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) }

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
