package git

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	st "ohmem/sync/internal/store/storetest"
)

const sshdProgram = "/usr/sbin/sshd" // it insists on an absolute path

// An sshd is a real one on loopback, with keys and configuration of its own.
type sshd struct {
	t              testing.TB
	dir            string
	command        string // an ssh that knows the server as "notes", and reads nothing of the user's
	accepted, open atomic.Int64
	shut           atomic.Bool // drops each connection, as a firewall would
}

// overSSHD serves the repository, and makes the server's command the user's.
func (h *host) overSSHD() *sshd {
	st.Need(h.t, "ssh", "ssh-keygen", sshdProgram)
	if os.Geteuid() == 0 { // root's sshd needs this empty directory, which its service would have made
		st.Want(h.t, os.MkdirAll("/run/sshd", 0o755), nil)
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	st.Want(h.t, err, nil)
	s := &sshd{t: h.t, dir: h.t.TempDir()}
	h.t.Cleanup(func() {
		listener.Close()
		s.awaitHangUp()
	})
	s.configure(listener.Addr().(*net.TCPAddr).Port)
	go s.serve(listener)
	h.configure("core.sshCommand", s.command)
	h.url = "git+ssh://notes" + strings.ReplaceAll(h.dir, " ", "%20")
	return s
}

func (s *sshd) configure(port int) {
	me, err := user.Current()
	st.Want(s.t, err, nil)
	key := filepath.Join(s.dir, "key") // both the host's and the user's
	run(s.t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
	public, err := os.ReadFile(key + ".pub")
	st.Want(s.t, err, nil)
	s.add("known_hosts", "notes "+string(public))
	s.add("sshd_config", "HostKey "+key, "AuthorizedKeysFile "+key+".pub", "StrictModes no", "PermitUserRC no",
		"AuthenticationMethods publickey", "AcceptEnv GIT_PROTOCOL", "SetEnv HOME="+s.dir)
	s.add("ssh_config", "HostName 127.0.0.1", fmt.Sprint("Port ", port), "User "+me.Username, "IdentityFile "+key,
		"IdentityAgent none", "HostKeyAlias notes", "UserKnownHostsFile "+filepath.Join(s.dir, "known_hosts"),
		"KexAlgorithms curve25519-sha256")
	s.command = run(s.t, "sh", "-c", "command -v ssh") + " -F " + filepath.Join(s.dir, "ssh_config")
}

func (s *sshd) add(file string, lines ...string) {
	file = filepath.Join(s.dir, file)
	text, _ := os.ReadFile(file) // missing at first
	st.Want(s.t, os.WriteFile(file, fmt.Appendln(text, strings.Join(lines, "\n")), 0o600), nil)
}

// serve runs sshd once for each connection, as inetd does, so that they can be counted.
func (s *sshd) serve(listener *net.TCPListener) {
	for conn, err := listener.AcceptTCP(); err == nil; conn, err = listener.AcceptTCP() {
		s.accepted.Add(1)
		s.open.Add(1)
		go func() {
			defer s.open.Add(-1)
			defer conn.Close()
			if socket, err := conn.File(); err == nil {
				defer socket.Close()
				s.session(socket)
			}
		}()
	}
}

func (s *sshd) session(socket *os.File) {
	if !s.shut.Load() {
		server := exec.Command(sshdProgram, "-i", "-f", filepath.Join(s.dir, "sshd_config"))
		server.Stdin, server.Stdout = socket, socket
		_ = server.Run() // it fails whenever the client hangs up
	}
}

// awaitHangUp gives up well before an idle connection would end by itself.
func (s *sshd) awaitHangUp() {
	s.t.Helper()
	for start := time.Now(); s.open.Load() > 0; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			s.t.Fatalf("%d connections are still open", s.open.Load())
		}
	}
}

func (s *sshd) wantConnections(want int64) {
	s.t.Helper()
	if got := s.accepted.Swap(0); got != want {
		s.t.Errorf("ssh connected %d times, want %d", got, want)
	}
}
