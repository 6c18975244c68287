//go:build linux

package fs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"ohmem/sync/hint"
)

// A user is a process that keeps a mount busy.
type user struct {
	name string
	pid  int
}

func errBusy(point string, users []user) error {
	return hint.With(fmt.Errorf("cannot unmount %s: %w", point, ErrBusy),
		"close %s or leave the directory, or run `ohmem unmount --lazy`", listUsers(users))
}

func errStillInside(users []user) error {
	return hint.With(ErrBusy, "close %s or leave the directory", listUsers(users))
}

func listUsers(users []user) string {
	const named = 5
	var names []string
	for _, u := range users {
		names = append(names, fmt.Sprintf("%q (pid %d)", u.name, u.pid))
	}
	switch {
	case len(users) == 0:
		return "the programs that are using it"
	case len(users) > named:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:named], ", "), len(users)-named)
	}
	return strings.Join(names, ", ")
}

// usersOf names the visible processes of this mount namespace with a file or their working directory on a device.
func usersOf(device uint64) (users []user) {
	ours, _ := os.Readlink("/proc/self/ns/mnt")
	processes, _ := filepath.Glob("/proc/[0-9]*")
	onDevice := func(st unix.Statx_t) bool { return deviceOf(st) == device }
	for _, dir := range processes {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if theirs, _ := os.Readlink(dir + "/ns/mnt"); theirs != ours || !uses(pid, onDevice) {
			continue
		}
		if p, err := processOf(thread(pid)); err == nil {
			users = append(users, user{p.Name, pid})
		}
	}
	return users
}

func deviceOf(st unix.Statx_t) uint64 { return unix.Mkdev(st.Dev_major, st.Dev_minor) }

// uses reports whether any of a process's files fits. It takes only what the kernel already knows, and so
// asks no mount anything.
func uses(pid int, fits func(unix.Statx_t) bool) bool {
	process, links := fmt.Sprint("/proc/", pid), []string{"cwd", "exe"}
	fds, _ := os.ReadDir(process + "/fd")
	for _, fd := range fds {
		links = append(links, "fd/"+fd.Name())
	}
	return slices.ContainsFunc(links, func(link string) bool {
		var st unix.Statx_t
		return unix.Statx(unix.AT_FDCWD, process+"/"+link, unix.AT_STATX_DONT_SYNC, 0, &st) == nil && fits(st)
	})
}
