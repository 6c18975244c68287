//go:build linux

package neighbours

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// A host is a mount namespace with its own /dev/fuse, /etc/fuse.conf and home for nobody, in which a
// test is root, and can be other users, without changing the machine. Its shell starts in nobody's project.
type host struct {
	*rig.Shell
	t       *testing.T
	machine *rig.Machine
}

// The copies of other tests' mounts would keep their daemons waiting.
const setUpHost = `umount -ailc -t fuse.ohmem,fuse.gocryptfs,fuse 2>/dev/null
set -e
mount -t tmpfs -o mode=755 tmpfs "$H"
mkdir "$H/bin" "$H/home" "$H/home/shop"
cp "$(command -v ohmem)" "$H/bin"
mknod -m 666 "$H/fuse" c 10 229
mount --bind "$H/fuse" /dev/fuse
: >"$H/fuse.conf"
mount --bind "$H/fuse.conf" /etc/fuse.conf
chown -R 65534:65534 "$H/home"
set +e
` + enterHost

const enterHost = `export PATH="$H/bin:$PATH" HOME="$H/home" OHARNESS_HOME="$H/home/.oharness" M="$H/home/shop/.oharness/memory"
cd "$H/home/shop"
as() { id=$1; shift; setpriv --reuid "$id" --regid "$id" --clear-groups "$@"; }
owner() { as 65534 "$@"; }`

func newHost(t *testing.T) host {
	t.Helper()
	rig.NeedFUSE(t)
	rig.Need(t, "unshare", "nsenter", "setpriv")
	if os.Geteuid() != 0 {
		rig.SkipOn(t, errors.New("only root can act as other users"))
	}
	rig.SkipOn(t, exec.Command("unshare", "--mount", "true").Run())
	dir, err := os.MkdirTemp("", "ohmem-host") // other users cannot list the test's own directory
	rig.Check(t, err)
	t.Cleanup(func() { os.Remove(dir) })
	m := rig.NewProject(t).Machine("host")
	m.Env = []string{"H=" + dir}
	m.ShareRaceLog()
	h := host{m.Shell(t), t, m}
	h.become("unshare --mount --propagation private sh")
	h.sh(setUpHost)
	return h
}

// become replaces the shell with a command that runs another.
func (h host) become(command string) {
	h.t.Helper()
	h.sh(`printf 'exit 0\0'; exec ` + command)
	h.sh("true")
}

// container returns a shell in a new namespace, which has a copy of the host's mounts as they are now.
func (h host) container() host {
	h.t.Helper()
	c := host{h.machine.Shell(h.t), h.t, h.machine}
	c.become(fmt.Sprintf("nsenter --mount --target %d unshare --mount --propagation private sh", h.PID()))
	c.sh(enterHost)
	return c
}

func (h host) sh(commands string) string {
	h.t.Helper()
	return h.Run(h.t, commands)
}

// says ends the test unless the commands exit with code and print each phrase.
func (h host) says(code int, commands string, phrases ...string) {
	h.t.Helper()
	got := h.sh(commands + `; echo "status $?."`)
	for _, phrase := range append(phrases, fmt.Sprintf("status %d.", code)) {
		if !strings.Contains(got, phrase) {
			h.t.Fatalf("%s: want %q in:\n%s", commands, phrase, got)
		}
	}
}
