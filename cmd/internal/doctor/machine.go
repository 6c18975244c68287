package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/dustin/go-humanize"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/fs"
)

// sandbox reports whether this process is confined, in which case FUSE says nothing about the machine.
func (e *exam) sandbox() bool {
	err := e.Home.CheckWritable()
	if err != nil {
		e.add(Permissions, Warn, err.Error()+"; in a sandbox, what fails below may work outside",
			"run `ohmem doctor` outside the sandbox or container; "+settings.InsteadInSandbox)
	}
	return err != nil
}

// fuse only warns, because `sync --watch` needs none.
func (e *exam) fuse() {
	switch err := e.tryMount(); {
	case err == nil:
		e.ok(FUSE, "FUSE is available")
	case runtime.GOOS != "linux":
		e.ok(FUSE, "this system syncs plain files, with the watcher of `ohmem init` or `ohmem sync --watch`")
	default:
		e.add(FUSE, Warn, err.Error(), remedy(err))
	}
}

// tryMount asks the system for a mount like the project's. Nothing is written in a project that has no
// memory, so for that the temporary directory stands in.
func (e *exam) tryMount() error {
	p, err := e.Home.Project(e.Dir)
	if err != nil {
		return fs.Available()
	}
	if condition, err := fs.Inspect(p.Memory); err != nil || condition != fs.Plain {
		return fs.Available()
	}
	if !paths.Exists(filepath.Dir(p.Memory)) {
		return fs.TryMount(filepath.Join(os.TempDir(), "ohmem-memory"), fs.Options{})
	}
	return fs.TryMount(p.Memory, fs.Options{AllowOther: e.allowsOthers(p)})
}

// allowsOthers does not find the vault as commands do, which would fix files that are yet to be examined.
func (e *exam) allowsOthers(p *settings.Project) bool {
	vaults, _ := e.Home.Vaults()
	return slices.ContainsFunc(vaults, func(v settings.Known) bool {
		allow, _ := e.Home.AllowOther(v.ID)
		return allow && v.Root == p.Root && !v.Gone
	})
}

func (e *exam) mount(p *settings.Project) {
	switch condition, err := fs.Inspect(p.Memory); {
	case err != nil:
		e.failure(Mount, err)
	case condition == fs.Dead:
		e.add(Mount, Fail, p.Memory+" is still mounted, but the mount's process has ended", "run `ohmem unmount` or `ohmem mount`; the notes are safe in their plain files")
	case condition == fs.Mounted && e.allowsOthers(p):
		e.ok(Mount, "mounted, and open to other users as far as file modes allow")
	case condition == fs.Mounted:
		e.ok(Mount, "mounted")
	default:
		e.ok(Mount, "not mounted; the notes are plain files")
	}
}

func (e *exam) git() {
	if path, err := exec.LookPath("git"); err != nil {
		e.add(Git, Warn, "git is not installed, so ohmem cannot find a repository's project id or use a git store", "install git")
	} else {
		e.ok(Git, "git is %s", path)
	}
}

func (e *exam) permissions() {
	path := e.Home.AccountsFile()
	if info, err := os.Stat(e.Home.Dir); err == nil && info.Mode()&0o022 != 0 {
		e.add(Permissions, Warn, "other users can replace the files in "+e.Home.Dir, "run `chmod 700` on it")
	}
	if info, err := os.Stat(path); err == nil {
		e.private(path, info, "the sign-ins")
	}
	accounts, _ := e.Home.Accounts()
	for _, a := range accounts {
		if info, err := os.Stat(a.Remote.KeyFile); err == nil {
			e.private(a.Remote.KeyFile, info, "the encryption key")
		}
	}
}

func (e *exam) private(path string, info os.FileInfo, what string) {
	if mode := info.Mode().Perm(); mode&0o077 != 0 {
		e.add(Permissions, Fail, fmt.Sprintf("other users may read or change %s: %s has mode %04o", what, path, mode), "run `chmod 600` on it")
	} else {
		e.ok(Permissions, "only you can read %s", what)
	}
}

// Below noRoom the cache cannot count on growing by one of its files.
const (
	noRoom     = 64 << 20
	littleRoom = 256 << 20
)

func (e *exam) disk(p *settings.Project) {
	for _, place := range []struct{ what, dir string }{{"notes", filepath.Dir(p.Memory)}, {"cache", e.Home.StatesDir()}} {
		if free, err := room(place.dir); err != nil {
			e.add(Disk, Warn, fmt.Sprintf("cannot measure the free space for the %s: %v", place.what, err), tryAgain)
		} else {
			e.report.Findings = append(e.report.Findings, judgeRoom(place.what, place.dir, free))
		}
	}
}

func judgeRoom(what, dir string, free uint64) Finding {
	f := Finding{Probe: Disk, Level: OK, Message: fmt.Sprintf("%s is free for the %s", humanize.IBytes(free), what)}
	if free < littleRoom {
		f.Level, f.Message, f.Remedy = Warn, "only "+f.Message, "free some space on the disk that holds "+dir
	}
	if free < noRoom {
		f.Level = Fail
	}
	return f
}

// room measures the disk that dir is on, or would be made on.
func room(dir string) (uint64, error) {
	var st syscall.Statfs_t
	err := syscall.Statfs(dir, &st)
	if os.IsNotExist(err) && dir != "/" {
		return room(filepath.Dir(dir))
	}
	return st.Bavail * uint64(st.Bsize), err
}
