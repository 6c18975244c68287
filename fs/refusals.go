//go:build linux

package fs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"ohmem/sync/hint"
)

const (
	withoutFUSE = "; without FUSE, `ohmem init` or `ohmem sync --watch` keeps the plain files in sync"
	inContainer = "a container needs `--cap-add SYS_ADMIN`, and under AppArmor also `--security-opt apparmor=unconfined`"
)

// Available returns nil if this process has what a mount needs, and otherwise the cause, with a hint.
// The system may still refuse the mount itself, which [TryMount] finds out.
func Available() error {
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if errors.Is(err, unix.EACCES) {
		return hint.With(fmt.Errorf("this user may not use FUSE: %w", err), "have root run `chmod 666 /dev/fuse`"+withoutFUSE)
	}
	if err != nil {
		return hint.With(fmt.Errorf("FUSE is not available: %w", err),
			"run `sudo modprobe fuse`, or start the container with `--device /dev/fuse --cap-add SYS_ADMIN`"+withoutFUSE)
	}
	device.Close()
	if _, err := exec.LookPath(helper); err != nil && os.Geteuid() != 0 {
		return hint.With(fmt.Errorf("FUSE is not installed: %w", err), "install the fuse3 package"+withoutFUSE)
	}
	return nil
}

func errKernelRefused(err error) error {
	return hint.With(fmt.Errorf("the kernel refused: %w", err), inContainer+withoutFUSE)
}

func errNotYours(err error) error {
	return hint.With(err, "make the memory directory yours and writable, with `chown` and `chmod u+w`")
}

// errHelperRefused adds the next step to the helper's own words. It exits 1 whatever the cause.
func errHelperRefused(reason, program, point string) error {
	says := func(phrase string) bool { return strings.Contains(reason, phrase) }
	var next string
	switch {
	case says("user_allow_other"):
		return hint.With(errors.New(reason),
			"have root add the line `user_allow_other` to /etc/fuse.conf, or keep the mount to yourself with `ohmem mount --allow-other=false`")
	case says("no write access to mountpoint"), says("not owned by user"):
		return errNotYours(errors.New(reason))
	case says("mount_max"):
		next = "unmount another FUSE file system, or have root raise `mount_max` in /etc/fuse.conf"
	case says("mount failed: Permission denied"):
		next = appArmorStep(point)
	case says("Operation not permitted"):
		next = privilegeStep(program)
	case says("could not determine username"):
		next = fmt.Sprintf("have root give user %d a name, with `useradd --uid`", os.Getuid())
	case says("mounting over filesystem type"), says("mountpoint"), says("bad mount point"):
		next = "move the project to a local disk"
	default:
		next = "fix what " + helper + " reports"
	}
	return hint.With(errors.New(reason), "%s", next+withoutFUSE)
}

// appArmorStep gives the rules that let Ubuntu's profile for the helper mount beside point too, as a trial does.
func appArmorStep(point string) string {
	pattern := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune("\"\\*[]{}^@`", r) {
			return '?' // which stands for any character
		}
		return r
	}, filepath.Dir(point)) + "/*/"
	return fmt.Sprintf("AppArmor, as on Ubuntu, allows mounts only in a few folders: move the project into your home, or have root add "+
		"`mount fstype=fuse.%s -> \"%s\", umount \"%[2]s\",` to /etc/apparmor.d/local/fusermount3 and run `apparmor_parser -r /etc/apparmor.d/fusermount3`",
		subtype, pattern)
}

// privilegeStep says why the helper did not get the right to mount.
func privilegeStep(program string) string {
	if barred, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); barred == 1 {
		return "this sandbox or service does not let programs gain privileges, so mount from outside it"
	}
	var st unix.Stat_t
	if unix.Stat(program, &st) == nil && (st.Uid != 0 || st.Mode&unix.S_ISUID == 0) {
		return fmt.Sprintf("%s is not setuid root, so have root run `chown root` and then `chmod u+s` on it, or install the fuse3 package", program)
	}
	return inContainer
}
