package disk

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	renameNoReplace = unix.RENAME_NOREPLACE
	renameExchange  = unix.RENAME_EXCHANGE
	keepAccessTime  = unix.O_NOATIME
)

var renameAt = unix.Renameat2

// Born returns when a file was created, in nanoseconds, or 0 if the disk does not say.
func (d *Dir) Born(file string) int64 {
	var st unix.Statx_t
	err := d.at("stat", file, func(folder int, name string) error {
		return unix.Statx(folder, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &st)
	})
	if err != nil || st.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return time.Unix(st.Btime.Sec, int64(st.Btime.Nsec)).UnixNano()
}

// BeingWritten reports whether any process is known to have a file open for writing, mount or no
// mount: the kernel refuses a read lease on such a file.
func (d *Dir) BeingWritten(file string) bool {
	f, err := d.open(file, unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	_, err = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	// A child forked just now shares the descriptor, so closing it might not end the lease.
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	if !errors.Is(err, unix.EAGAIN) {
		return false
	}
	// Network disks answer the same way when they merely have no lease to give.
	var disk unix.Statfs_t
	return unix.Fstatfs(d.fd, &disk) == nil &&
		disk.Type != unix.NFS_SUPER_MAGIC && disk.Type != unix.CIFS_SUPER_MAGIC && disk.Type != unix.SMB2_SUPER_MAGIC
}

// syncDisk reports whether it has made everything on the disk durable. It tries only the kinds of disk
// that promise this: FUSE, for one, answers without asking its server.
func (d *Dir) syncDisk() bool {
	var disk unix.Statfs_t
	if unix.Fstatfs(d.fd, &disk) != nil {
		return false
	}
	switch uint32(disk.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC:
		return unix.Syncfs(d.fd) == nil
	}
	return false
}
