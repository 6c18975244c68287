// Floorfs mounts a folder's files with only the work that ohmem cannot avoid. It hears of every open, which is
// how ohmem knows what a writer has seen. It hears of every write and close, passes a save on to the disk,
// and keeps the saved text with its hash. It knows nothing of processes, new files or other writers.
package main

import (
	"crypto/sha256"
	"log"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
)

type floor struct {
	fuse.RawFileSystem
	paths   sync.Map // by node, which is the inode's number
	history *os.File
}

func main() {
	history, err := os.Create(os.Args[1] + "/.history")
	if err != nil {
		log.Fatal(err)
	}
	f := &floor{RawFileSystem: fuse.NewDefaultRawFileSystem(), history: history}
	f.paths.Store(uint64(fuse.FUSE_ROOT_ID), os.Args[1])
	server, err := fuse.NewServer(f, os.Args[2], &fuse.MountOptions{DisableXAttrs: true, ExtraCapabilities: fuse.CAP_ATOMIC_O_TRUNC})
	if err != nil {
		log.Fatal(err)
	}
	server.Serve()
}

func (f *floor) path(node uint64) string {
	path, _ := f.paths.Load(node)
	return path.(string)
}

func describe(path string, out *fuse.Attr) fuse.Status {
	var st syscall.Stat_t
	err := syscall.Stat(path, &st)
	out.FromStat(&st)
	return fuse.ToStatus(err)
}

func (f *floor) Lookup(_ <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	path := filepath.Join(f.path(in.NodeId), name)
	status := describe(path, &out.Attr)
	out.NodeId = out.Ino
	out.SetEntryTimeout(time.Hour)
	out.SetAttrTimeout(time.Hour)
	f.paths.Store(out.NodeId, path)
	return status
}

func (f *floor) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	out.SetTimeout(time.Hour)
	return describe(f.path(in.NodeId), &out.Attr)
}

func (f *floor) Open(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	if in.Flags&syscall.O_ACCMODE == syscall.O_RDONLY {
		out.OpenFlags = fuse.FOPEN_KEEP_CACHE | fuse.FOPEN_NOFLUSH
		return fuse.OK
	}
	fd, err := syscall.Open(f.path(in.NodeId), syscall.O_WRONLY|int(in.Flags)&syscall.O_TRUNC, 0)
	out.Fh = uint64(fd)
	return fuse.ToStatus(err)
}

func (f *floor) Read(_ <-chan struct{}, in *fuse.ReadIn, _ []byte) (fuse.ReadResult, fuse.Status) {
	text, err := os.ReadFile(f.path(in.NodeId))
	text = text[min(len(text), int(in.Offset)):]
	return fuse.ReadResultData(text[:min(len(text), int(in.Size))]), fuse.ToStatus(err)
}

func (f *floor) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	n, err := syscall.Pwrite(int(in.Fh), data, int64(in.Offset))
	if err == nil {
		sum := sha256.Sum256(data)
		_, err = f.history.Write(append(sum[:], data...))
	}
	return uint32(max(n, 0)), fuse.ToStatus(err)
}

func (f *floor) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	return fuse.ToStatus(syscall.Fsync(int(in.Fh)))
}

func (f *floor) Flush(<-chan struct{}, *fuse.FlushIn) fuse.Status { return fuse.OK }

func (f *floor) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	if in.Fh != 0 {
		_ = syscall.Close(int(in.Fh))
	}
}
