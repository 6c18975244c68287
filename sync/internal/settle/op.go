package settle

import "time"

// An OpKind is one of the file operations that bear on what a save is.
type OpKind int

// The kinds of operation. Package sync documents which fields of an Op each one uses.
const (
	Read OpKind = iota + 1
	Open
	Write
	Truncate
	Flush
	Fsync
	Release
	Unlink
	Rename
	Change
	Disturb
)

// A Handle names a file opened for writing. It is never 0 and never reused.
type Handle uint64

// A Process is the caller of an operation, or the zero value if that is unknown. PID and Start
// together are never reused.
type Process struct {
	PID   int
	Start uint64
	Name  string // the program's base name; recorded, and never looked at
}

// An Op is one file operation. Paths are slash-separated and relative to the memory directory.
type Op struct {
	Kind     OpKind
	Path, To string
	Exchange bool
	Handle   Handle
	Flags    int // os.O_*
	By       Process
	Offset   int64 // of a write; for a truncation, the new size
	Data     string
}

// A Kind is what became of a file.
type Kind int

const (
	Saved   Kind = iota
	Moved        // from another path; it may be a folder, or no note at either end
	Deleted      // it has stayed away for the grace
)

// A Save says that a file, or its absence, is now a finished thing to capture.
type Save struct {
	Kind     Kind
	Path     string
	From     string    // if Moved
	Went     time.Time // if Deleted
	By       Process   // the last writer
	Replaces bool      // it did more than append
	With     []Process // its other writers; the zero Process stands for any past the first few
	Unseen   bool      // its operations were not seen, so it may not be over
	Partial  bool      // its writer had not finished
	Durable  bool      // its writer has just synced the file
	CutShort bool      // it replaced the text, and its last write failed
	Readers  []Process // those that opened the file after its last write
}
