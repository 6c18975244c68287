// Package process asks the system about processes. It reads /proc, and so knows nothing
// where there is none.
package process

import (
	"bytes"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"ohmem/sync/internal/seen"
)

func entry(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// Lookup describes a process, if it is there.
func Lookup(pid int) (info seen.Info, ok bool) {
	const parent, session, start = 1, 3, 19 // counted from after the name, which may hold anything
	stat, err := os.ReadFile(entry(pid, "stat"))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if err != nil || len(fields) <= start {
		return info, false
	}
	info.Parent, _ = strconv.Atoi(fields[parent])
	info.Leader, _ = strconv.Atoi(fields[session])
	info.Start, err = strconv.ParseUint(fields[start], 10, 64)
	return info, err == nil
}

// Starter returns the process that started another in order to talk to it, as an agent starts a hook.
// That is the nearest ancestor with another standard input: a shell in between has the same pipe.
func Starter(pid int) (int, seen.Info, bool) {
	input, _ := os.Readlink(entry(pid, "fd/0"))
	piped := strings.HasPrefix(input, "pipe:") || strings.HasPrefix(input, "socket:")
	info, ok := Lookup(pid)
	for ok {
		pid = info.Parent
		info, ok = Lookup(pid)
		if theirs, _ := os.Readlink(entry(pid, "fd/0")); !piped || theirs != input {
			break
		}
	}
	return pid, info, ok
}

// WorkingDir returns the directory that a process is in, or "" if that cannot be told.
func WorkingDir(pid int) string {
	if pid == 0 {
		return ""
	}
	dir, _ := os.Readlink(entry(pid, "cwd"))
	return dir
}

// HasOpen reports whether a process has a file or folder open under a name. Only the last part of the path
// is compared, since the process may be in a container that has it elsewhere.
func HasOpen(pid int, name string) bool {
	descriptors, _ := os.ReadDir(entry(pid, "fd"))
	return slices.ContainsFunc(descriptors, func(fd os.DirEntry) bool {
		target, _ := os.Readlink(entry(pid, "fd/"+fd.Name()))
		return path.Base(target) == name
	})
}
