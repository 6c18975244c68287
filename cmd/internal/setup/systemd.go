package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"ohmem/cmd/internal/paths"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

const (
	unitName = "ohmem.service"
	unitMark = "# Written by `ohmem setup systemd`. Change it with `systemctl --user edit ohmem`.\n"
)

// The daemons stay in the unit's control group after the command has returned. The dash keeps
// systemd from stopping them all because one vault failed to mount.
const unit = unitMark + `[Unit]
Description=Mount the ohmem vaults that were left mounted

[Service]
Type=oneshot
RemainAfterExit=yes
Environment=%s
ExecStart=-%s mount --all

[Install]
WantedBy=default.target
`

func unitFile() (string, error) {
	config, err := os.UserConfigDir()
	return filepath.Join(config, "systemd", "user", unitName), err
}

// LacksUnit reports whether systemd runs units for this user, and has none of ohmem's name. Its manager
// for a user keeps a folder in the runtime directory, which containers and other systems lack.
func LacksUnit() bool {
	running := os.Getenv("XDG_RUNTIME_DIR")
	file, err := unitFile()
	return runtime.GOOS == "linux" && running != "" && paths.Exists(filepath.Join(running, "systemd")) && err == nil && !paths.Exists(file)
}

func systemd(o Options) (Result, error) {
	if runtime.GOOS != "linux" {
		return Result{}, hint.With(errors.New("systemd needs Linux"), "have this system run `ohmem mount --all` at login, which starts the watchers of `ohmem init` again")
	}
	file, noConfig := unitFile()
	home, noHome := settings.FindHome()
	if err := errors.Join(noConfig, noHome); err != nil {
		return Result{}, err
	}
	if !o.Undo && strings.ContainsAny(o.Executable, "\"'\\\n") {
		return Result{}, hint.With(fmt.Errorf("systemd cannot run a program at %q", o.Executable), "install ohmem at a path without quotes or backslashes")
	}
	advice := []string{"Vaults will be mounted at your next login. To have that at boot instead, run `loginctl enable-linger`."}
	r, err := apply(o, advice, edit{file, func(old string) (string, error) {
		if old != "" && !strings.HasPrefix(old, unitMark) {
			return "", errors.New("ohmem did not write this unit")
		}
		if o.Undo {
			return "", nil
		}
		return fmt.Sprintf(unit, unitWord("OHARNESS_HOME="+home.Dir), unitWord(o.Executable)), nil
	}})
	if err != nil {
		return r, err
	}
	return enable(r, file, o.Undo)
}

// enable makes or removes the link that `systemctl enable` would, which needs no running session.
func enable(r Result, file string, undo bool) (_ Result, err error) {
	link := filepath.Join(filepath.Dir(file), "default.target.wants", unitName)
	_, missing := os.Lstat(link)
	switch {
	case undo && missing == nil:
		err = os.Remove(link)
		r.Changes = append(r.Changes, Change{Path: link, Action: Removed})
	case !undo && missing != nil:
		err = errors.Join(os.MkdirAll(filepath.Dir(link), 0o755), os.Symlink(file, link))
		r.Changes = append(r.Changes, Change{Path: link, Action: Created})
	}
	return r, err
}

func unitWord(s string) string { return strconv.Quote(strings.ReplaceAll(s, "%", "%%")) }
