package disk

import "golang.org/x/sys/unix"

const (
	renameNoReplace = unix.RENAME_EXCL
	renameExchange  = unix.RENAME_SWAP
)

func renameAt(fromFolder int, from string, toFolder int, to string, flags uint) error {
	return unix.RenameatxNp(fromFolder, from, toFolder, to, uint32(flags))
}

// BeingWritten reports whether any process is known to have a file open for writing. macOS does not
// tell.
func (d *Dir) BeingWritten(string) bool { return false }
