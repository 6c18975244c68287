//go:build linux

package faults

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ohmem/integration/internal/rig"
)

const secret = "only-for-the-owner"

// ownerOfASecret returns a mounted machine whose home is open to all, so that only ohmem shuts anyone out.
func ownerOfASecret(t *testing.T) *rig.Machine {
	needRoot(t, "to act as another user")
	rig.Need(t, "curl")
	m := rig.NewProject(t).Machine("a")
	rig.Check(t, os.Mkdir(m.Home, 0o755))
	for dir := m.Home; dir != filepath.Clean(os.TempDir()); dir = filepath.Dir(dir) {
		rig.Check(t, os.Chmod(dir, 0o755))
	}
	m.Mount()
	m.Write(secret+".md", secret)
	wantMentions(t, rig.Finish(asStranger(m.Command("ls", "-a", m.Root))).Stdout, ".oharness")
	return m
}

func asStranger(cmd *exec.Cmd) *exec.Cmd {
	const nobody = 65534
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return cmd
}

func curl(m *rig.Machine, args ...string) *exec.Cmd {
	return m.Command("curl", append([]string{"--disable", "--verbose", "--noproxy", "*"}, args...)...)
}

func wantShutOut(t *testing.T, cmd *exec.Cmd, refusal string) {
	t.Helper()
	if said := rig.Finish(asStranger(cmd)).String(); !strings.Contains(said, refusal) || strings.Contains(said, secret) {
		t.Errorf("want %q refused with %q, got %s", cmd.Args, refusal, said)
	}
}

func TestAnotherUserCannotUseTheSocketTheMountOrTheCache(t *testing.T) {
	t.Parallel()
	m := ownerOfASecret(t)
	state := m.StateDir()
	rig.Check(t, os.Symlink(filepath.Join(state, "socket"), filepath.Join(m.Dir, "socket"))) // for a short address
	askLog := func() *exec.Cmd { return curl(m, "--unix-socket", "socket", "--data", "{}", "http://ohmem/v1/log") }
	wantMentions(t, rig.Finish(askLog()).Stdout, secret)
	wantShutOut(t, askLog(), "Permission denied")
	wantShutOut(t, m.Command("ls", m.Path("")), "Permission denied")
	wantShutOut(t, m.Command("ls", filepath.Join(state, "cache")), "Permission denied")

	m.Sh(`chmod 755 "$1" "$1/.."`, state)
	wantShutOut(t, askLog(), "Permission denied")
}

func TestAnotherUserCannotUseThePage(t *testing.T) {
	t.Parallel()
	m := ownerOfASecret(t)
	scratch := filepath.Join(m.Root, "tmp")
	rig.Check(t, os.Mkdir(scratch, 0o755))
	m.Env = []string{"TMPDIR=" + scratch}
	printed, pid := m.ServePage(t)
	address, err := url.Parse(printed)
	rig.Check(t, err)
	wantMentions(t, rig.Finish(curl(m, "--location", address.String())).Stdout, secret)

	site, token := "http://"+address.Host, strings.Trim(address.Path, "/")
	for _, path := range []string{"/", "//", "/" + token[1:] + "/", "/" + strings.Repeat("A", len(token)) + "/"} {
		wantShutOut(t, curl(m, site+path), "403 Forbidden")
		wantShutOut(t, curl(m, "--header", "Origin: "+site, "--data", "", site+path), "403 Forbidden")
	}
	seen := rig.Finish(asStranger(m.Command("sh", "-c", `cat /proc/$1/cmdline; grep -rah "" "$HOME"`, "sh", strconv.Itoa(pid))))
	if wantMentions(t, seen.Stdout, "--no-open"); strings.Contains(seen.Stdout, token) {
		t.Error("the token is on a command line, or in a file that anyone can read")
	}
}
