// Package settings decides which vault a directory belongs to and where its notes may go. It owns
// the files of the home (sign-ins, the machine's switch, what is recorded of each vault) and a
// project's identity.local. It makes no request and reads no note. Once a Vault has been found,
// none of its methods touches the memory directory, so the daemon that serves it may call them.
//
//	home, err := settings.FindHome()
//	project, err := home.Project(".")
//	vault, err := project.Vault() // or Existing, which fails with ErrNoVault rather than start one
//	notes, err := sync.Open(vault.Options())
package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

// A Home is the directory of one user's sign-ins, caches and backups. It is safe for concurrent use.
type Home struct {
	Dir string // absolute; it is created by the first write

	accounts parsed[accountsFile]
	machine  parsed[machineFile]
	plugins  parsed[Plugins]
	vaults   sync.Map // of *vaultFiles by VaultID
}

// FindHome returns $OHARNESS_HOME, or else ~/.oharness.
func FindHome() (*Home, error) {
	dir := os.Getenv("OHARNESS_HOME")
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return nil, hint.With(fmt.Errorf("there is no home directory: %w", err), "set HOME or OHARNESS_HOME")
		}
		dir = filepath.Join(user, dotDir)
	}
	dir, err := paths.Absolute(dir)
	if err != nil {
		return nil, err
	}
	return &Home{Dir: dir}, nil
}

// AccountsFile is the path of the sign-ins.
func (h *Home) AccountsFile() string { return filepath.Join(h.Dir, "accounts.yaml") }

// PluginsFile is the path of plugins.json.
func (h *Home) PluginsFile() string { return filepath.Join(h.Dir, "plugins.json") }

// StatesDir is the folder of all the vaults' state directories.
func (h *Home) StatesDir() string { return filepath.Join(h.Dir, "memory-sync") }

func (h *Home) state(id VaultID) string { return filepath.Join(h.StatesDir(), string(id)) }

// lockTimeout allows for a change that has to ask git about a large repository.
const lockTimeout = 90 * time.Second

func (h *Home) lockFile() string { return filepath.Join(h.Dir, "settings.lock") }

// locked runs change while no other process or goroutine changes any settings of this home.
// Readers need no lock, because every file is replaced whole.
func (h *Home) locked(change func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	// Opening it for writing finds a home that is read-only before anything in the project is changed.
	lock := flock.New(h.lockFile(), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o600))
	err := os.MkdirAll(h.Dir, 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 2*time.Millisecond)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return hint.With(fmt.Errorf("another ohmem process has kept the settings locked for %v: it may be suspended", lockTimeout),
			"find it with `lsof %s`; then `kill -CONT PID` continues it, or `kill -KILL PID` ends it", shell.Quote(h.lockFile()))
	}
	if err != nil {
		return h.writeFailure(err)
	}
	defer lock.Close()
	return change()
}

// writeFailure suggests another home only where this one is not in use, since that would start second caches.
func (h *Home) writeFailure(err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		err = fmt.Errorf("%w: %w", ErrReadOnlyHome, err)
	} else {
		err = fmt.Errorf("cannot write to ohmem's home directory: %w", err)
	}
	if !paths.Exists(h.StatesDir()) {
		return hint.With(err, "set OHARNESS_HOME to a directory of your own")
	}
	return hint.With(err, "run this outside the sandbox or container, or let it write to %s", h.Dir)
}

func hostname() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "unknown")
}
