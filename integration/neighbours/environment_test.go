//go:build linux

package neighbours

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const remountAdvice = "ohmem unmount && ohmem mount"

// wantRemountToHelp signs in to a store that only the machine's present environment reaches, under an earlier mount.
func wantRemountToHelp(t *testing.T, m *rig.Machine, store rig.Store, variable string) {
	t.Helper()
	m.Write("plan.md", "plan\n")
	difference := "differs from this one in " + variable
	wantSaid(t, m.Exits(0, store.LoginArgs()...).Stderr, difference, remountAdvice)
	failed := m.Run("sync")
	if failed.Code == 0 {
		t.Errorf("the sync passed: %v", failed)
	}
	wantSaid(t, failed.Stderr, difference, remountAdvice)
	rig.Until(t, "status says so", func() bool { return strings.Contains(m.Run("status").Stderr, difference) })
	rig.Until(t, "doctor says so", func() bool { return strings.Contains(m.Run("doctor").Stdout, difference) })

	m.Unmount("--no-push")
	m.Mount()
	if r := m.Exits(0, "sync"); r.Stderr != "" || m.Status().Pending != 0 {
		t.Errorf("after mounting again: %v", r)
	}
}

func TestACertificateBundleSetAfterMountingIsNamed(t *testing.T) {
	t.Parallel()
	store := rig.FakeS3(t)
	behind, err := url.Parse(store.Endpoint)
	rig.Check(t, err)
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(behind))
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)
	store.Endpoint = front.URL
	bundle := filepath.Join(t.TempDir(), "ca.pem")
	rig.Check(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}), 0o600))

	m := rig.NewProject(t).Machine("a")
	m.Mount()
	m.Env = []string{"AWS_CA_BUNDLE=" + bundle}
	wantRemountToHelp(t, m, store, "AWS_CA_BUNDLE")
}

func TestAnSSHAgentStartedAfterMountingIsNamed(t *testing.T) {
	t.Parallel()
	rig.Need(t, "ssh", "ssh-agent", "ssh-keygen", "/usr/sbin/sshd")
	if os.Geteuid() == 0 {
		rig.Check(t, os.MkdirAll("/run/sshd", 0o755)) // root's sshd does not start without it
	}
	m, keys := rig.NewProject(t).Machine("a"), t.TempDir()
	// ssh runs a server of its own over a pipe, which accepts a key that only the agent has.
	m.Sh(`cd "$1"
		ssh-keygen -q -t ed25519 -N '' -f host
		ssh-keygen -q -t ed25519 -N '' -f user
		printf '%s\n' "HostKey $1/host" "AuthorizedKeysFile $1/user.pub" 'StrictModes no' >server
		printf '%s\n' "ProxyCommand /usr/sbin/sshd -i -f $1/server" "UserKnownHostsFile $1/known" 'StrictHostKeyChecking no' \
			'IdentityFile none' 'BatchMode yes' 'LogLevel error' >client
		git config --global core.sshCommand "ssh -F $1/client"`, keys)
	m.Mount()
	m.Env = []string{"SSH_AUTH_SOCK=" + filepath.Join(keys, "agent")}
	agent := m.Command("ssh-agent", "-D", "-a", filepath.Join(keys, "agent"))
	rig.Check(t, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() })
	rig.Until(t, "the agent has the key", func() bool { return rig.Finish(m.Command("ssh-add", filepath.Join(keys, "user"))).Code == 0 })
	wantRemountToHelp(t, m, rig.Store{URL: "git+ssh://localhost" + rig.Git(t).Dir}, "SSH_AUTH_SOCK")
}

func TestASignInByEnvironmentThatTheMountLacksIsNamedAndNeverShown(t *testing.T) {
	t.Parallel()
	const secret = "swordfish"
	m := rig.NewProject(t).Machine("a")
	m.Mount()
	m.Env = []string{"OHMEM_REMOTE=git+https://ada:" + secret + "@127.0.0.1:1/notes.git", "OHMEM_USER=ada"}
	said := m.Exits(exitSignIn, "sync").Stderr
	wantSaid(t, said, fmt.Sprint("process ", m.Daemon()), "OHMEM_REMOTE, OHMEM_USER", remountAdvice)

	m.Login(rig.Folder(t))
	for _, command := range []string{"sync", "status"} { // they succeed, with a store that this shell did not name
		r := m.Exits(0, command)
		wantSaid(t, r.Stderr, "warning:", "OHMEM_REMOTE, OHMEM_USER", remountAdvice)
		said += r.String()
	}
	m.Unmount()
	home, err := rig.ReadTree(m.Home)
	rig.Check(t, err)
	if strings.Contains(said, secret) || home.Mention(secret) {
		t.Errorf("the password was shown or stored:\n%s", said)
	}
}

func TestLogoutSaysThatAMountIsStillSignedInByItsEnvironment(t *testing.T) {
	t.Parallel()
	store, m := rig.Folder(t), rig.NewProject(t).Machine("a")
	m.Login(store)
	m.Env = []string{"OHMEM_REMOTE=" + store.URL, "OHMEM_USER=" + rig.User}
	m.Mount()
	m.Env = nil
	wantSaid(t, m.Exits(0, "logout").Stderr, "OHMEM_REMOTE", remountAdvice)
}
