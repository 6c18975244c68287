// Package daemon lets one process hold a vault and any number use it.
//
// Whoever has a vault's lock, be it a mount, a watcher or a command for the moment it runs, serves
// an HTTP API on a unix socket in the state directory. A [Client] dials that socket, and if nobody
// answers becomes the holder for one request. Every request thus takes the same path, and none
// waits behind another's network. docs/maintainers/socket.md describes the protocol.
package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	gosync "sync"
	"sync/atomic"
	"time"

	"ohmem/cmd/internal/builtin"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/fs"
	"ohmem/sync"
)

// A Role says why a process holds a vault.
type Role string

// The roles.
const (
	RoleCommand  Role = "command"  // for one request of its own
	RoleMount    Role = "mount"    // serving the mount and syncing
	RoleWatch    Role = "watch"    // syncing the plain files
	RoleStopping Role = "stopping" // making its last push
	RoleDetached Role = "detached" // unmounted, and serving the programs still inside
)

// writeTimeout is how long a holder waits for a client to take what it wrote.
const writeTimeout = 2 * time.Second

var (
	errLeaving = errors.New("stopped, because the process that had the vault open is ending; run it again")
	errMounted = errors.New("the notes are mounted by a process that does not answer")
)

// A holder has a vault open and serves its socket.
type holder struct {
	ops.Memory
	home      *settings.Home
	settings  *settings.Vault
	host      *plugin.Host
	log       *slog.Logger
	role      atomic.Value // of Role
	lastDir   atomic.Value // of string
	mount     *fs.Server   // nil without one; set before serve
	unmounts  chan unmountCall
	lookout   *lookout
	messenger <-chan struct{} // closed when the one that a command started has ended; nil without one

	changingSecond gosync.Mutex

	listener net.Listener // nil if a command may not listen
	socket   os.FileInfo
	server   *http.Server
	ready    chan struct{} // closed by serve
	gate     gate
	leaving  context.Context // ends when the socket begins to close
	leave    context.CancelFunc
	release  func() error // closes the socket and the vault, once
}

// hold opens a vault and its socket, or fails with sync.ErrLocked or errMounted. Pings are answered
// at once, and requests wait until serve. The log goes to the state directory and to echo.
func hold(home *settings.Home, v *settings.Vault, role Role, echo io.Writer) (*holder, error) {
	if err := requirePlain(v.Memory); err != nil {
		return nil, err
	}
	if err := v.CheckWritable(); err != nil {
		return nil, err
	}
	h := &holder{home: home, settings: v, ready: make(chan struct{}), unmounts: make(chan unmountCall)}
	h.log = slog.New(slog.NewTextHandler(io.MultiWriter(boundedLog{filepath.Join(v.State, logName)}, echo), nil))
	options := v.Options()
	options.Log = h.log
	vault, err := sync.Open(options)
	if err != nil {
		return nil, err
	}
	// Where sockets are forbidden a command can still do its own work, and others wait for its lock.
	if err := h.openSocket(); err != nil && (role != RoleCommand || !denied(err)) {
		return nil, errors.Join(forbidden(v.State, err), vault.Close())
	}
	h.Memory = ops.Memory{Vault: vault, Site: h, State: v.State}
	h.role.Store(role)
	h.lastDir.Store(v.Memory)
	h.adoptSecondPath()
	h.leaving, h.leave = context.WithCancel(context.Background())
	h.lookout = newLookout(h)
	h.release = gosync.OnceValue(h.closeVault)
	h.host = plugin.NewHost(builtin.Plugins(&h.Memory), enabledIn(home))
	h.server = &http.Server{Handler: h.handler(), ConnContext: withConn, ErrorLog: slog.NewLogLogger(h.log.Handler(), slog.LevelError)}
	if h.listener != nil {
		go h.server.Serve(h.listener) //nolint:errcheck // it ends when the listener is closed
	}
	return h, nil
}

func (h *holder) openSocket() (err error) {
	h.listener, err = listen(h.settings.State)
	if err == nil {
		h.socket, err = os.Lstat(filepath.Join(h.settings.State, socketName))
	}
	return err
}

// requirePlain clears a dead mount, and refuses a live one: a vault is opened beneath its mount.
func requirePlain(dir string) error {
	switch condition, err := fs.Inspect(dir); {
	case err != nil:
		return err
	case condition == fs.Dead:
		return fs.Clear(dir)
	case condition == fs.Mounted:
		return errMounted
	}
	return nil
}

func (h *holder) serve() {
	if h.role.Load() != RoleCommand {
		h.lookout.start()
	}
	close(h.ready)
}

func (h *holder) served() bool {
	select {
	case <-h.ready:
		return true
	default:
		return false
	}
}

// closeVault gives up the socket before the lock, so that it never removes the next holder's.
func (h *holder) closeVault() error {
	h.closeSocket()
	if h.served() {
		h.messenger = h.lookout.finish()
	}
	return h.Vault.Close()
}

// closeSocket goes on answering, with a refusal, until no request is using the vault.
func (h *holder) closeSocket() {
	h.leave()
	h.gate.close()
	_ = os.Remove(filepath.Join(h.settings.State, socketName)) // one left behind only refuses connections
	if h.listener != nil {
		_ = h.listener.Close()
	}
}

func (h *holder) close() error {
	err := h.release()
	h.drain()
	awaitMessenger(h.messenger)
	return err
}

// drain lets the last answers go out.
func (h *holder) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	_ = h.server.Shutdown(ctx)
	_ = h.server.Close()
}

func (h *holder) identity() Identity {
	return Identity{Role: h.role.Load().(Role), PID: os.Getpid(), Dir: h.dir()}
}

func enabledIn(home *settings.Home) func(id string) (bool, error) {
	return func(id string) (bool, error) {
		plugins, err := home.Plugins()
		return plugins.Enabled(id), err
	}
}
