//go:build linux

package neighbours

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"ohmem/integration/internal/rig"
)

// A visitor's own group has the number of the user.
type visitor struct {
	name   string
	id     int
	groups []int
}

const team = 2000

var (
	fileOwner = visitor{"the owner", 65534, []int{team}}
	member    = visitor{"a member of the group", 1001, []int{team}}
	stranger  = visitor{"a stranger", 1002, nil}
	superuser = visitor{"root", 0, nil}
)

// in runs act as the visitor and in dir, on a thread that ends with it.
func (v visitor) in(t *testing.T, dir string, act func()) {
	t.Helper()
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := cmp.Or(unix.Unshare(unix.CLONE_FS), unix.Chdir(dir), unix.Setgroups(v.groups), unix.Setfsgid(v.id), unix.Setfsuid(v.id))
		if err == nil {
			unix.Umask(0o002)
			act()
		}
		done <- err
	}()
	rig.Check(t, <-done)
}

func opens(name string, flags int, mode uint32, text string) func(string) error {
	return func(d string) error {
		fd, err := unix.Open(d+name, flags|unix.O_CLOEXEC, mode)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		if text != "" {
			_, err = unix.Write(fd, []byte(text))
		}
		return err
	}
}

func mayAccess(mode uint32) func(string) error {
	return func(d string) error { return unix.Faccessat2(unix.AT_FDCWD, d+"/a", mode, unix.AT_EACCESS) }
}

// uses act on a folder that holds the files a and b, and an empty folder.
var uses = map[string]func(d string) error{
	"list":             opens("", unix.O_RDONLY, 0, ""),
	"stat":             func(d string) error { return unix.Stat(d+"/a", new(unix.Stat_t)) },
	"read":             opens("/a", unix.O_RDONLY, 0, ""),
	"ask to read":      mayAccess(unix.R_OK),
	"ask to run":       mayAccess(unix.X_OK),
	"write":            opens("/a", unix.O_RDWR, 0, "T"),
	"write at the end": opens("/a", unix.O_WRONLY|unix.O_APPEND|unix.O_CREAT, 0o666, "more\n"),
	"write nothing":    opens("/a", unix.O_WRONLY|unix.O_TRUNC, 0, ""),
	"write a length":   func(d string) error { return unix.Truncate(d+"/a", 2) },
	"touch":            func(d string) error { return unix.Utimes(d+"/a", nil) },
	"set times":        func(d string) error { return unix.Utimes(d+"/a", []unix.Timeval{{Sec: 1}, {Sec: 1}}) },
	"chmod":            func(d string) error { return unix.Chmod(d+"/a", 0o2755) },
	"chmod the folder": func(d string) error { return unix.Chmod(d, 0o3775) },
	"chown":            func(d string) error { return unix.Chown(d+"/a", member.id, -1) },
	"chown the group":  func(d string) error { return unix.Chown(d+"/a", -1, member.id) },
	"link":             func(d string) error { return unix.Link(d+"/a", d+"/c") },
	"unlink":           func(d string) error { return unix.Unlink(d + "/a") },
	"rmdir":            func(d string) error { return unix.Rmdir(d + "/empty") },
	"rename":           func(d string) error { return unix.Rename(d+"/a", d+"/c") },
	"rename over":      func(d string) error { return unix.Rename(d+"/a", d+"/b") },
	"make a note":      opens("/new.md", unix.O_WRONLY|unix.O_CREAT, 0o666, "new\n"),
	"make it closed":   opens("/new", unix.O_WRONLY|unix.O_CREAT, 0, "new\n"),
	"make it setuid":   opens("/new", unix.O_WRONLY|unix.O_CREAT, 0o6755, ""),
	"make a folder":    func(d string) error { return unix.Mkdir(d+"/new", 0o1777) },
	"make a symlink":   func(d string) error { return unix.Symlink("a", d+"/new") },
	"make a pipe":      func(d string) error { return unix.Mkfifo(d+"/new", 0o666) },
	"make and remove": func(d string) error {
		return cmp.Or(opens("/new", unix.O_CREAT, 0o644, "")(d), unix.Chmod(d+"/new", 0o600), unix.Unlink(d+"/new"))
	},
}

type modes struct{ folder, file uint32 }

var layouts = []modes{
	{0o700, 0o666}, {0o711, 0o666}, {0o750, 0o666}, {0o770, 0o666}, {0o1777, 0o666}, {0o2777, 0o666},
	{0o777, 0o444}, {0o777, 0o600}, {0o777, 0o640}, {0o777, 0o606}, {0o777, 0o6777},
}

// A trial is one use of a folder that is made for it.
type trial struct {
	modes
	use string
}

func (tr trial) folder(v visitor) string {
	return fmt.Sprintf("%s/%s in %o with %o", v.name, tr.use, tr.modes.folder, tr.file)
}

func (tr trial) layOut(d string) error {
	return errors.Join(os.MkdirAll(d+"/empty", 0o755),
		opens("/a", unix.O_WRONLY|unix.O_CREAT, 0o600, "text\n")(d), opens("/b", unix.O_CREAT, 0o644, "")(d),
		unix.Chown(d+"/a", -1, team), unix.Chmod(d+"/a", tr.file), unix.Chown(d, -1, team), unix.Chmod(d, tr.modes.folder))
}

// An outcome is how a trial ended, and what it left.
type outcome struct {
	err   error
	files string
}

func describeFolder(d string) string {
	var files strings.Builder
	_ = filepath.Walk(d, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			fmt.Fprintln(&files, err)
			return nil
		}
		st := info.Sys().(*syscall.Stat_t)
		if info.IsDir() {
			st.Size = 0
		}
		fmt.Fprintf(&files, "%s %o %d:%d %d bytes\n", strings.TrimPrefix(path, d), st.Mode, st.Uid, st.Gid, st.Size)
		return nil
	})
	return files.String()
}

func (v visitor) tryEverything(t *testing.T, dir string) map[trial]outcome {
	all := map[trial]outcome{}
	var err error
	fileOwner.in(t, dir, func() {
		for use := range uses {
			for _, m := range layouts {
				tr := trial{m, use}
				all[tr], err = outcome{}, errors.Join(err, tr.layOut(tr.folder(v)))
			}
		}
	})
	rig.Check(t, err)
	v.in(t, dir, func() {
		for tr := range all {
			all[tr] = outcome{err: uses[tr.use](tr.folder(v))}
		}
	})
	superuser.in(t, dir, func() {
		for tr, o := range all {
			all[tr] = outcome{o.err, describeFolder(tr.folder(v))}
		}
	})
	return all
}

// isLimit reports whether a difference is one that docs/mount.md gives for a daemon that is not root.
func isLimit(v visitor, tr trial, mount, plain outcome) bool {
	switch {
	case v.id == fileOwner.id || plain.err != nil:
		return false
	case tr.use == "make and remove":
		return errors.Is(mount.err, unix.EPERM) // the file is not the visitor's
	case strings.HasPrefix(tr.use, "make"):
		asOwner := strings.NewReplacer(
			fmt.Sprintf(" %d:%[1]d", v.id), " 65534:65534", fmt.Sprintf(" %d:", v.id), " 65534:", "new 106755", "new 100755", "new 104755", "new 100755")
		return mount == outcome{nil, asOwner.Replace(plain.files)}
	case v.id != 0:
		return false
	case strings.HasPrefix(tr.use, "chown"):
		return errors.Is(mount.err, unix.EPERM)
	case strings.HasPrefix(tr.use, "write") && tr.file == 0o6777:
		return mount == outcome{nil, strings.Replace(plain.files, "106777", "100777", 1)}
	}
	return strings.HasPrefix(tr.use, "write") && tr.file == 0o444 && errors.Is(mount.err, unix.EACCES)
}

func TestOtherUsersGetFromTheMountWhatTheyGetFromAPlainDirectory(t *testing.T) {
	t.Parallel()
	for _, mounter := range []visitor{superuser, fileOwner} {
		t.Run("mounted by "+mounter.name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			h.sh(fmt.Sprintf(`echo user_allow_other >$H/fuse.conf; owner mkdir -p $M $HOME/plain
				setpriv --reuid %d --regid %[1]d --groups %d ohmem mount --allow-other`, mounter.id, team))
			home := fmt.Sprintf("/proc/%d/root%s", h.PID(), h.sh(`printf %s "$HOME"`))
			for _, v := range []visitor{fileOwner, member, stranger, superuser} {
				plain := v.tryEverything(t, home+"/plain")
				for tr, got := range v.tryEverything(t, home+"/shop/.oharness/memory") {
					if want := plain[tr]; got != want && (mounter.id == 0 || !isLimit(v, tr, got, want)) {
						t.Errorf("%s\nin the mount: %v\n%son the disk: %v\n%s", tr.folder(v), got.err, got.files, want.err, want.files)
					}
				}
			}
		})
	}
}
