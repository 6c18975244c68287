package rig

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/moby/sys/mountinfo"
)

// Mount mounts the memory directory, or skips the test as [NeedFUSE] does.
func (m *Machine) Mount() {
	m.t.Helper()
	NeedFUSE(m.t)
	m.Must("mount")
}

// Unmount unmounts and waits for the daemon to end. It tries a busy mount again, because a child
// that a parallel test is starting holds this process's open files until it has called exec.
func (m *Machine) Unmount(flags ...string) (r Result) {
	m.t.Helper()
	daemon := m.Daemon()
	Until(m.t, m.Name+"'s mount is not in use", func() bool {
		r = m.Run(append([]string{"unmount"}, flags...)...)
		return !strings.Contains(r.Stderr, "in use")
	})
	if r.Code != 0 {
		m.t.Fatalf("%s: ohmem unmount: %v", m.Name, r)
	}
	Until(m.t, m.Name+"'s daemon has ended", func() bool { return !m.owns(daemon) })
	return r
}

// Mounted asks the kernel whether the memory directory has a mount on it, live or dead.
func (m *Machine) Mounted() bool {
	m.t.Helper()
	mounts, err := mountinfo.GetMounts(mountinfo.SingleEntryFilter(m.Path("")))
	Check(m.t, err)
	return len(mounts) > 0
}

// Daemon returns the process id of the daemon that `ohmem mount` started for this project.
func (m *Machine) Daemon() int {
	m.t.Helper()
	pids := m.Processes("daemon", m.Dir)
	if len(pids) == 0 {
		m.t.Fatalf("%s has no daemon", m.Name)
	}
	return pids[0]
}

// Kill ends the daemon with SIGKILL, and waits until its guard has uncovered the plain directory.
func (m *Machine) Kill() {
	m.t.Helper()
	daemon := m.Daemon()
	Check(m.t, syscall.Kill(daemon, syscall.SIGKILL))
	Until(m.t, m.Name+"'s mount is gone", func() bool { return !m.owns(daemon) && !m.Mounted() })
}

// Processes returns the live processes that were started on this machine, directly or not, and
// whose arguments begin with args, such as "guard".
func (m *Machine) Processes(args ...string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && m.owns(pid) {
			if line := procList(pid, "cmdline"); len(line) > len(args) && slices.Equal(line[1:1+len(args)], args) {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}

func (m *Machine) owns(pid int) bool {
	return slices.Contains(procList(pid, "environ"), m.raceOptions())
}

func procList(pid int, name string) []string {
	list, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name))
	return strings.Split(string(list), "\x00")
}

func (m *Machine) cleanUp() {
	for pids := m.Processes(); len(pids) > 0; pids = m.Processes() {
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		m.clearMounts()
		time.Sleep(5 * time.Millisecond)
	}
	m.clearMounts()
	m.report(filepath.Join(m.logs, "race.*"), m.t.Errorf)
	m.report(filepath.Join(m.Home, "memory-sync", "*", "crash*"), m.t.Errorf)
	if m.t.Failed() {
		m.report(filepath.Join(m.Home, "memory-sync", "*", "log"), m.t.Logf)
	}
}

// clearMounts covers all the test's temporary directories, since a project may have been moved or
// copied. Cleanups run once the test is over, so no other machine still needs its mount.
func (m *Machine) clearMounts() {
	mounts, _ := mountinfo.GetMounts(mountinfo.FSTypeFilter("fuse.ohmem"))
	for _, mount := range mounts {
		holds := func(dir string) bool { return strings.HasPrefix(mount.Mountpoint, dir+"/") }
		if holds(filepath.Dir(m.logs)) || holds(filepath.Dir(m.Root)) {
			_ = exec.Command("fusermount3", "-uz", mount.Mountpoint).Run()
		}
	}
}

func (m *Machine) report(pattern string, say func(string, ...any)) {
	const tail = 16 << 10
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		if text, _ := os.ReadFile(file); len(bytes.TrimSpace(text)) > 0 {
			say("%s: %s:\n%s", m.Name, filepath.Base(file), text[max(0, len(text)-tail):])
		}
	}
}
