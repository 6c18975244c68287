// Package fs serves a vault's memory directory as a FUSE mount laid over the directory itself.
// It writes through to the plain files by a descriptor opened before mounting and reports each
// operation to the vault, which alone decides what a save is.
//
// The serving process never waits for its own mount, or a kill could leave it stuck for good. So it
// opens no path under the mount point, and sends only those kernel notifications that take no lock
// a request might hold. Whatever has to go through the mount is done by a second process, the [Guard].
package fs

import (
	"errors"
	"log/slog"
)

// ErrBusy means that a program still has a file or its working directory in the mount.
var ErrBusy = errors.New("the mount is in use")

// Options are a mount's settings. The zero value works.
type Options struct {
	// Guard is a command line that runs [Guard] in a new process. Without one, a killed
	// daemon leaves a dead mount, editors hear nothing of incoming changes, and stat may show
	// the old version of a replaced note for as long as a program holds that version open.
	Guard []string
	// Relay is a command line that runs [Relay] in a new process. Only [Server.MountSecond] needs it.
	Relay []string
	// AllowOther lets other users in, root included, as far as the files' modes allow. Unless the
	// caller is root, it needs user_allow_other in /etc/fuse.conf.
	AllowOther bool
	// Log receives warnings. Nil discards them.
	Log *slog.Logger
}

// A Condition is what stands at a memory directory's path.
type Condition string

// The conditions that [Inspect] tells apart.
const (
	Plain   Condition = "plain"   // no mount, and perhaps no directory
	Mounted Condition = "mounted" // a mount whose daemon is there
	Dead    Condition = "dead"    // a mount whose daemon is gone; see [Clear]
)
