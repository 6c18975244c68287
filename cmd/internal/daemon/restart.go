package daemon

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// stateLost reports whether the socket or the cache was deleted under this process.
func (h *holder) stateLost() bool {
	socket, err := os.Lstat(filepath.Join(h.settings.State, socketName))
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	entries, err := os.ReadDir(h.settings.State)
	return !os.SameFile(socket, h.socket) || err == nil && !slices.ContainsFunc(entries, isCache)
}

// isCache knows the name that the cache goes by while a rewritten one is taking its place.
func isCache(entry fs.DirEntry) bool { return entry.Name() == "cache" || entry.Name() == "cache.old" }

// restart replaces this process, and returns only if it cannot. It closes nothing, because a cache
// writes by path as it closes, and the path may be a new cache's by now. To the notes it is a crash.
func (h *holder) restart(o Options) error {
	project, standard := strings.CutSuffix(h.dir(), "/.oharness/memory")
	if !standard {
		project = h.settings.Root
	}
	if h.mount == nil && !h.settings.Belongs() {
		return errors.New("the state directory was deleted, and the project is no longer at " + project)
	}
	h.log.Warn("the state directory was deleted; restarting")
	if err := os.Setenv("OHARNESS_HOME", h.home.Dir); err != nil {
		return err
	}
	command := o.RestartCommand(project)
	return syscall.Exec(command[0], command, os.Environ())
}
