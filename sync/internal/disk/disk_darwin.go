package disk

import "golang.org/x/sys/unix"

const (
	renameNoReplace = unix.RENAME_EXCL
	renameExchange  = unix.RENAME_SWAP
	keepAccessTime  = 0 // macOS has no such flag
)

func renameAt(fromFolder int, from string, toFolder int, to string, flags uint) error {
	return unix.RenameatxNp(fromFolder, from, toFolder, to, uint32(flags))
}

// Born returns when a file was created, in nanoseconds, or 0 if the disk does not say.
func (d *Dir) Born(file string) int64 {
	var st unix.Stat_t
	_ = d.at("stat", file, func(folder int, name string) error {
		return unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	})
	return max(0, st.Btim.Nano())
}

// BeingWritten reports whether any process is known to have a file open for writing. macOS does not
// tell.
func (d *Dir) BeingWritten(string) bool { return false }

// syncDisk does nothing, since macOS cannot wait for a whole disk.
func (d *Dir) syncDisk() bool { return false }
