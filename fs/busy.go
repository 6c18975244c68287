//go:build linux

package fs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"ohmem/sync/hint"
)

func errBusy(point string) error {
	const named = 5
	who := "the programs that are using it"
	if users := usersOf(point); len(users) > named {
		who = fmt.Sprintf("%s and %d more", strings.Join(users[:named], ", "), len(users)-named)
	} else if len(users) > 0 {
		who = strings.Join(users, ", ")
	}
	return hint.With(fmt.Errorf("cannot unmount %s: %w", point, ErrBusy),
		"close %s or leave the directory, or run `ohmem unmount --lazy`", who)
}

// usersOf names the visible processes with a file or their working directory in a mount.
func usersOf(point string) (users []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range processes {
		pid, _ := strconv.Atoi(filepath.Base(dir))
		if !uses(dir, point) {
			continue
		}
		if p, err := processOf(thread(pid)); err == nil {
			users = append(users, fmt.Sprintf("%q (pid %d)", p.Name, pid))
		}
	}
	return users
}

// uses only reads links, which asks the mount nothing.
func uses(process, point string) bool {
	links := []string{"cwd", "exe"}
	fds, _ := os.ReadDir(process + "/fd")
	for _, fd := range fds {
		links = append(links, "fd/"+fd.Name())
	}
	return slices.ContainsFunc(links, func(link string) bool {
		to, _ := os.Readlink(process + "/" + link)
		return strings.HasPrefix(to+"/", point+"/")
	})
}
