package sync

import (
	"errors"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// An OpKind is one of the file operations that bear on what a save is.
type OpKind int

// The kinds of operation, with the fields of an [Op] that each uses besides By.
const (
	OpRead     = OpKind(settle.Read)     // Path was opened only to be read
	OpOpen     = OpKind(settle.Open)     // Path was opened for writing, with Flags, as Handle
	OpWrite    = OpKind(settle.Write)    // Handle, Offset, Data
	OpTruncate = OpKind(settle.Truncate) // Handle, or else Path; Offset is the new size
	OpFlush    = OpKind(settle.Flush)    // Handle
	OpFsync    = OpKind(settle.Fsync)    // Handle; all that the file holds is durable
	OpRelease  = OpKind(settle.Release)  // Handle
	OpUnlink   = OpKind(settle.Unlink)   // Path
	OpRename   = OpKind(settle.Rename)   // Path, To, Exchange
	OpChange   = OpKind(settle.Change)   // anything else may have happened at or below Path; "" is the whole directory
	OpDisturb  = OpKind(settle.Disturb)  // By still has Path open to read, and its text has been replaced under it
)

// A Handle names a file that is open for writing. It is never 0, and never reused.
type Handle uint64

// A Process is the caller of an operation, or zero if that is not known.
type Process struct {
	PID   int
	Start uint64 // tells it from another process that has had the same PID
	Name  string // the program's base name
}

// An Op is one file operation of a mount.
type Op struct {
	Kind     OpKind
	Path, To string
	Exchange bool
	Handle   Handle
	Flags    int // os.O_*
	By       Process
	Offset   int64
	Data     string
}

// Attach says that a mount reports every change to the directory through [Vault.Do] from now on, until
// detach is called. changed is told of the files that the vault has itself written or removed.
func (v *Vault) Attach(changed func(paths []string)) (detach func(), err error) {
	detach = func() {
		if err := v.replica.Attach(nil); err != nil {
			v.options.Log.Warn("cannot record the end of the mount", "error", err)
		}
	}
	if err := errors.Join(v.replica.Attach(changed), v.replica.Scan()); err != nil {
		detach()
		return nil, err
	}
	return detach, nil
}

// Do records whatever op would destroy, calls act to carry it out, and takes note of the result. The
// error is act's, which may be nil if op has already happened. It never waits for the network.
//
// A write with Data, or a truncation, that would mix two programs' saves in one file is recorded instead
// of carried out. Then act is not called, and the error is that of recording it.
func (v *Vault) Do(op Op, act func() error) error {
	if act == nil {
		act = func() error { return nil }
	}
	v.Touch()
	return v.replica.Do(settle.Op{
		Kind: settle.OpKind(op.Kind), Path: op.Path, To: op.To, Exchange: op.Exchange,
		Handle: settle.Handle(op.Handle), Flags: op.Flags, By: settle.Process(op.By), Offset: op.Offset, Data: op.Data,
	}, act)
}

// Settled returns a note's text from the cache, if the open file fd certainly holds that text.
func (v *Vault) Settled(path string, fd int) ([]byte, bool) {
	stat, err := disk.StatOpen(fd)
	if err != nil {
		return nil, false
	}
	return v.replica.Settled(path, stat)
}

// IsStaged reports whether a path is one of the hidden files through which a vault replaces notes. A
// mount should not show them.
func IsStaged(path string) bool { return note.IsStaged(path) }
