//go:build linux

package fs

import (
	"os"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// With [Options].AllowOther the kernel checks each caller against the modes, and the daemon then acts
// with its own rights. This file keeps those rights from showing in what a caller leaves behind.

const setID = unix.S_ISUID | unix.S_ISGID

// daemonOwner is who owns the files that this process makes.
var daemonOwner = fuse.Owner{Uid: uint32(os.Geteuid()), Gid: uint32(os.Getegid())}

// A creation is what a caller asked for in a new file, folder or link.
type creation struct {
	owner         fuse.Owner
	mode          uint32
	inheritsGroup bool
}

func creationIn(dir *node, by *fuse.InHeader, mode uint32) creation {
	return creation{owner: by.Owner, mode: mode & 0o7777, inheritsGroup: dir.attr.Mode&unix.S_ISGID != 0}
}

// firstMode is the mode to make the file with. Until finish it is the daemon's, and must not run as that.
func (c creation) firstMode() uint32 { return c.mode &^ setID }

// finish gives a new file to its creator, with the permissions asked for, which our own umask may have
// cut. Only root can give a file away, and some disks have neither owners nor modes, so failure is no error.
func (c creation) finish(made file) {
	attr, err := made.attr()
	if err != nil {
		return
	}
	want := c.owner
	if c.inheritsGroup {
		want.Gid = attr.Gid
	}
	if c.owner != daemonOwner && unix.Fchownat(int(made), "", int(want.Uid), int(want.Gid), unix.AT_EMPTY_PATH) == nil {
		attr.Owner = want
	}
	mode := attr.Mode&0o7000 | c.mode&0o777
	if attr.Owner == want && !attr.IsDir() {
		mode |= c.mode & setID
	}
	if mode != attr.Mode&0o7777 && !attr.IsSymlink() {
		_ = unix.Chmod(made.link(), mode)
	}
}

// A makeCall is a system call like mkdirat.
type makeCall func(dir int, name string, mode uint32) error

// make adds a name to a folder, and finishes it.
func (c creation) make(dir int, name string, call makeCall) error {
	if err := call(dir, name, c.firstMode()); err != nil {
		return err
	}
	made, err := file(dir).open(name, unix.O_PATH, 0)
	if err == nil {
		c.finish(made)
		made.close()
	}
	return err
}

// modeAfterWrite is what becomes of a mode when someone other than root changes the file's text: the
// file stops running as its owner. The kernel sees to that itself, except for O_TRUNC.
func modeAfterWrite(mode uint32) uint32 {
	if mode&unix.S_IXGRP != 0 {
		return mode &^ setID
	}
	return mode &^ unix.S_ISUID
}

// dropSetID follows an O_TRUNC. The disk does not do it for a daemon that is root.
func (f *filesystem) dropSetID(h *handle, by fuse.Owner) {
	if mode := modeAfterWrite(h.node.attr.Mode); mode != h.node.attr.Mode && by.Uid != 0 {
		_ = f.modify(h.node, h.file, func() error { return unix.Fchmod(int(h.file), mode&0o7777) })
		f.kernel.InodeNotify(h.node.id, attributesOnly, 0)
	}
}
