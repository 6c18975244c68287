//go:build !linux

package fs

import (
	"errors"

	"ohmem/sync"
	"ohmem/sync/hint"
)

var errNoFUSE = hint.With(errors.New("mounting needs Linux"), "run `ohmem init` or `ohmem sync --watch`, which keep the plain files in sync")

// A Server is a running mount, which only Linux can have.
type Server struct{}

// Mount fails, as [Available] does.
func Mount(*sync.Vault, string, Options) (*Server, error) { return nil, errNoFUSE }

// Unmount fails, as [Available] does.
func (*Server) Unmount(bool) error { return errNoFUSE }

// MountSecond fails, as [Available] does.
func (*Server) MountSecond(string) error { return errNoFUSE }

// UnmountSecond fails, as [Available] does.
func (*Server) UnmountSecond() error { return errNoFUSE }

// ClearSecond has nothing to clear.
func ClearSecond(string) error { return nil }

// Relay fails, as [Available] does.
func Relay() error { return errNoFUSE }

// ReleaseVault fails, as [Available] does.
func (*Server) ReleaseVault(bool) error { return errNoFUSE }

// TryMount fails, as [Available] does.
func TryMount(string, Options) error { return errNoFUSE }

// Wait returns at once.
func (*Server) Wait() {}

// Dir reports that nothing is mounted.
func (*Server) Dir() (string, bool) { return "", false }

// Guard fails, as [Available] does.
func Guard() error { return errNoFUSE }

// Inspect reports [Plain].
func Inspect(string) (Condition, error) { return Plain, nil }

// Clear has nothing to clear.
func Clear(string) error { return nil }

// Available says that this system cannot mount, and what to do instead.
func Available() error { return errNoFUSE }
