package rig

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A Project is a git repository with one commit, which machines clone.
type Project struct {
	Origin  string
	t       testing.TB
	tempDir func() string // makes the directory that holds a machine
}

// NewProject makes a project with an id of its own, so that several can share a store.
func NewProject(t testing.TB) *Project {
	t.Helper()
	p := &Project{Origin: t.TempDir(), t: t, tempDir: t.TempDir}
	git(t, p.Origin, "init", "--template=", "--initial-branch=main")
	git(t, p.Origin, "commit", "--allow-empty", "--message", p.Origin)
	return p
}

// OnDisk puts the project's machines under /var/tmp. The usual temporary directory may be in memory,
// where no inode number is used twice.
func (p *Project) OnDisk() *Project {
	p.tempDir = func() string {
		dir, err := os.MkdirTemp("/var/tmp", "ohmem-test")
		Check(p.t, err)
		p.t.Cleanup(func() { Check(p.t, os.RemoveAll(dir)) })
		return dir
	}
	return p
}

// A Machine is a home and a clone of a project. Its fields may be changed between commands, and a
// copy with another Dir is a second project on the same machine.
type Machine struct {
	Name string
	Root string   // $HOME, which holds the other two
	Home string   // $OHARNESS_HOME
	Dir  string   // the clone, where commands run
	Bin  string   // the folder of the ohmem that it runs, at first the one under test
	Env  []string // added to the environment, which inherits only PATH
	t    testing.TB
	logs string // where the race detector reports; its name marks the machine's processes
}

// Machine returns a new machine that is signed out and has an empty memory directory.
func (p *Project) Machine(name string) *Machine {
	p.t.Helper()
	Binary(p.t)
	root := filepath.Join(p.tempDir(), name)
	m := &Machine{
		Name: name, Root: root, Home: filepath.Join(root, ".oharness"), Dir: filepath.Join(root, "shop"),
		Bin: binDir, t: p.t, logs: p.t.TempDir(),
	}
	git(p.t, p.Origin, "clone", "--template=", p.Origin, m.Dir)
	Check(p.t, os.MkdirAll(m.Path(""), 0o755))
	p.t.Cleanup(m.cleanUp)
	return m
}

// Pair returns two machines of a new project, signed in to s and not mounted.
func Pair(t testing.TB, s Store) (a, b *Machine) {
	t.Helper()
	return NewProject(t).Pair(s)
}

// Pair returns two new machines, signed in to s and not mounted.
func (p *Project) Pair(s Store) (a, b *Machine) {
	p.t.Helper()
	a, b = p.Machine("a"), p.Machine("b")
	a.Login(s)
	b.Login(s)
	return a, b
}

// Login signs in to s as [User].
func (m *Machine) Login(s Store, flags ...string) {
	m.t.Helper()
	m.Must(append(s.LoginArgs(), flags...)...)
}

// Path returns the full path of a name in the memory directory, or for "" the directory's.
func (m *Machine) Path(name string) string {
	return filepath.Join(m.Dir, ".oharness", "memory", name)
}

// StateDir returns the directory with the vault's cache and log, once a command has made it.
func (m *Machine) StateDir() string {
	m.t.Helper()
	identity, err := os.ReadFile(filepath.Join(m.Dir, ".oharness", "identity.local"))
	Check(m.t, err)
	_, id, _ := strings.Cut(string(identity), "vault_id:")
	return filepath.Join(m.Home, "memory-sync", strings.Trim(strings.Fields(id)[0], `"`))
}

func (m *Machine) environment() []string {
	env := append(baseEnvironment(m.Root), searchPath(m.Bin), "OHARNESS_HOME="+m.Home, "M="+m.Path(""), m.raceOptions())
	return append(env, m.Env...)
}

func (m *Machine) raceOptions() string {
	return "GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(m.logs, "race")
}

// ShareRaceLog lets the machine's programs run as other users. One that was built with the race detector
// does not start unless it can reach its log.
func (m *Machine) ShareRaceLog() {
	m.t.Helper()
	Check(m.t, errors.Join(os.Chmod(filepath.Dir(m.logs), 0o711), os.Chmod(m.logs, 0o777)))
}

// baseEnvironment keeps programs from the real user's settings and from any cloud's metadata service.
func baseEnvironment(home string) []string {
	return []string{
		searchPath(binDir), "HOME=" + home, "LANG=C.UTF-8", "TZ=UTC",
		"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_EC2_METADATA_DISABLED=true",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

func searchPath(bin string) string { return "PATH=" + bin + ":" + os.Getenv("PATH") }
