package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/retry"
	st "ohmem/sync/internal/store/storetest"
)

func TestConformanceOverSSH(t *testing.T) {
	st.Run(t, func(t *testing.T) st.Machine {
		h := newHost(t)
		h.overSSHD()
		return h.machine
	})
}

func TestABusyProjectUsesOneConnectionWhichEndsWithTheStore(t *testing.T) {
	h := newHost(t)
	server := h.overSSHD()
	h.git("config", "--global", "--unset", "core.sshCommand")
	bin := filepath.Dir(script(t, filepath.Join(t.TempDir(), "ssh"), "exec "+server.command+` "$@"`))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	c := h.config()
	c.Scratch = filepath.Join(c.Scratch, strings.Repeat("100% too long for a socket/", 5))
	s := h.open(c)
	var tag store.ETag
	for round := range 3 {
		tag = st.Swap(t, s, tag, fmt.Sprint(round))
		st.Want(t, st.ManifestErr(t, s, tag), store.ErrNotModified)
	}
	server.wantConnections(1)
	st.Want(t, s.Close(), nil)
	server.awaitHangUp()

	_, err := c.Projects(t.Context())
	st.Want(t, err, nil)
	server.awaitHangUp()
	st.Want(t, c.ProbeWrites(t.Context()), nil)
}

func TestAConnectionThatEndedIsMadeAgain(t *testing.T) {
	h := newHost(t)
	server := h.overSSHD()
	c := h.config()
	s := h.open(c)
	tag := st.Swap(t, s, "", "one")
	run(t, "sh", "-c", `cd "$0" && `+server.command+" -S ssh-* -O exit notes", c.repository())
	server.awaitHangUp()
	st.Swap(t, s, st.Swap(t, s, tag, "two"), "three")
	server.wantConnections(2)
}

func TestTheUsersOwnSharingIsLeftAlone(t *testing.T) {
	h := newHost(t)
	server := h.overSSHD()
	t.Setenv("GIT_SSH_COMMAND", server.command+" -o ControlPath=none")
	tag := st.Swap(t, h.machine(), "", "one")
	server.wantConnections(2)

	t.Setenv("GIT_SSH_COMMAND", server.command)
	server.add("ssh_config", "ControlMaster auto", "ControlPersist 30", "ControlPath "+filepath.Join(server.dir, "s"))
	s := h.machine()
	st.Swap(t, s, tag, "two")
	st.Want(t, s.Close(), nil)
	server.wantConnections(1)
	run(t, "sh", "-c", server.command+" -O exit notes") // it is still there, on their socket
}

func TestAHostThatDropsConnectionsIsNotDialledAgainAtOnce(t *testing.T) {
	h := newHost(t)
	server := h.overSSHD()
	server.shut.Store(true)
	st.WantHint(t, st.ManifestErr(t, retry.Wrap(h.machine()), ""), store.ErrUnreachable, "network")
	server.wantConnections(1)
	server.shut.Store(false)
	st.Swap(t, h.machine(), "", "one")
}

func TestARealRefusalBySSHIsNamed(t *testing.T) {
	h := newHost(t)
	server := h.overSSHD()
	st.Want(t, os.Remove(filepath.Join(server.dir, "key.pub")), nil)
	st.WantHint(t, st.ManifestErr(t, h.machine(), ""), store.ErrAuth, "ssh agent")
	st.Want(t, os.Remove(filepath.Join(server.dir, "known_hosts")), nil)
	st.WantHint(t, st.ManifestErr(t, h.machine(), ""), store.ErrAuth, "check its key")
}

func TestSSHIsAskedAboutTheHostThatGitWouldName(t *testing.T) {
	for url, target := range map[string]string{
		"git@host:ada/notes.git": "-- git@host", "work:notes": "-- work", "git@[::1]:notes": "-- git@::1",
		"ssh://git@host:2222/notes": "-p 2222 -- git@host", "https://host/notes": "", "file:///a:b": "", "/a:b": "",
	} {
		want(t, strings.Join(sshTarget(url), " "), target)
	}
}
