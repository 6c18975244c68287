package doctor

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// A patient is a git project with one note, in a home that is not signed in.
type patient struct {
	*testing.T
	dir  string
	home *settings.Home
	deep bool
}

func newPatient(t *testing.T) *patient {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") != "true" {
		t.Skip("git is not installed")
	}
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	for name, value := range map[string]string{"HOME": dir, "OHMEM_REMOTE": "", "OHMEM_PROJECT_ID": "", "AWS_EC2_METADATA_DISABLED": "true", "GIT_CONFIG_GLOBAL": os.DevNull} {
		t.Setenv(name, value)
	}
	p := &patient{T: t, dir: dir, home: &settings.Home{Dir: dir + "/home"}}
	p.sh(`git init -q; git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m root
		mkdir -p .oharness/memory; echo some text >.oharness/memory/a.md`)
	return p
}

func (p *patient) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *patient) sh(script string) string {
	p.Helper()
	out, err := exec.Command("sh", "-ec", `mkdir -p "$0/p"; cd "$0/p"; `+script, p.dir).CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (p *patient) vault() *settings.Vault {
	project, err := p.home.Project(p.dir + "/p")
	p.ok(err)
	v, err := project.Vault()
	p.ok(err)
	return v
}

func (p *patient) login(r sync.Remote) {
	a, _, err := settings.NewAccount("", r)
	p.ok(err)
	_, err = sync.Prepare(a.Remote)
	p.ok(err)
	p.ok(p.home.Login(a))
}

func opened[T any](ctx context.Context, v *settings.Vault, use func(*sync.Vault) (T, error)) (none T, err error) {
	notes, err := sync.Open(v.Options())
	if err != nil {
		return none, err
	}
	defer notes.Close()
	if err := notes.Settle(ctx); err != nil {
		return none, err
	}
	return use(notes)
}

func (p *patient) sync() error {
	_, err := opened(p.Context(), p.vault(), func(v *sync.Vault) (sync.Report, error) { return v.Sync(p.Context(), sync.SyncOptions{}) })
	return err
}

func (p *patient) examine() Report {
	o := Options{Home: p.home, Dir: p.dir + "/p", Status: func(ctx context.Context, v *settings.Vault) (sync.Status, error) {
		return opened(ctx, v, func(v *sync.Vault) (sync.Status, error) { return v.Status(), nil })
	}}
	if p.deep {
		o.Verify = func(ctx context.Context, v *settings.Vault) (sync.Verified, error) {
			return opened(ctx, v, func(v *sync.Vault) (sync.Verified, error) { return v.Verify(ctx) })
		}
	}
	return Run(p.Context(), o)
}

// finds fails unless the report has that finding, and fails as a whole only if the finding does.
func (p *patient) finds(probe Probe, level Level, phrase string) Report {
	p.Helper()
	r, found := p.examine(), false
	for _, f := range r.Findings {
		found = found || f.Probe == probe && f.Level == level && strings.Contains(f.Message, phrase)
		if f.Level != OK && f.Remedy == "" {
			p.Errorf("no remedy for %+v", f)
		}
	}
	if !found || r.Failed() != (level == Fail) {
		p.Errorf("want %s %s %q, got %+v", probe, level, phrase, r.Findings)
	}
	return r
}

func TestANewProjectDoesNotFailAndIsNotTouched(t *testing.T) {
	p := newPatient(t)
	p.sh("rm -r .oharness")
	p.finds(Identity, Warn, "missing")
	if left := p.sh("ls -A . .."); left != ".:\n.git\n\n..:\np\n" {
		t.Errorf("doctor left %q", left)
	}
}

func TestEachAilment(t *testing.T) {
	const set = "printf '%s\\n' >>.oharness/identity.local "
	for _, c := range []struct {
		script string
		probe  Probe
		level  Level
		phrase string
	}{
		{"true", Store, OK, "conditional writes"},
		{"chmod 644 ../home/accounts.yaml", Permissions, Fail, "0644"},
		{"mkdir ../Dropbox; mv ../home ../Dropbox; ln -s Dropbox/home ../home", Location, Fail, "Dropbox"},
		{"mkdir ../Dropbox; mv ../store ../Dropbox; ln -s Dropbox/store ../store", Settings, Fail, "Dropbox"},
		{"mkdir ../OneDrive; cd ..; mv p OneDrive; ln -s OneDrive/p p", Project, Warn, "OneDrive"},
		{"mv .oharness/memory ..; ln -s ../../memory .oharness", Project, Fail, "linked out"},
		{`for d in ../home/memory-sync/*/cache; do cp -r $d $d.damaged; echo cause >$d/DAMAGED; done`, Disk, Warn, "cache.damaged.2"},
		{"rm .oharness/identity.local", Identity, Warn, "missing"},
		{"rm .oharness/.gitignore", Identity, Fail, "does not ignore"},
		{"git add -f .oharness/identity.local", Identity, Fail, "tracked"},
		{set + "'{'", Identity, Fail, "line"},
		{"git add -f .oharness/memory", Tracked, Warn, "a.md"},
		{set + "'sync.rol: x'", Settings, Fail, "unknown key"},
		{"echo '[' >../home/plugins.json", Settings, Fail, "plugins.json: line 1"},
		{set + "'sync.role: read-only'", Role, OK, "read-only"},
		{set + "'sync.role: read-only' 'sync.auto_push: true'", Role, Fail, "auto_push"},
		{set + "'sync.signed_pull_required: true'", TrustedKeys, Warn, "trusted_keys is missing"},
		{set + "'expected_remote_pattern: ^s3://work'", Pin, Fail, "s3://work"},
		{"sed -i.old s/ada/bob/ ../home/accounts.yaml", Pin, Fail, "ada"},
		{"rm -r ../store", Store, Fail, "store"},
		{"rm -r ../store/users", Sync, Fail, ""},
		{`printf '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n' >.oharness/memory/b.md`, Markers, Fail, "b.md"},
		{"head -c 2000000 /dev/zero | tr '\\0' x >.oharness/memory/big.md", Notes, Warn, "big.md"},
		{"rm ../store/users/*/projects/*/memory/objects/*/*", Hashes, Warn, "a.md"},
	} {
		t.Run(string(c.probe), func(t *testing.T) {
			p := newPatient(t)
			p.login(sync.Remote{URL: "file://" + p.dir + "/store", User: "ada"})
			p.ok(p.sync())
			p.sh(c.script)
			p.home = &settings.Home{Dir: p.home.Dir} // as a new command finds it
			if c.probe == Sync && p.sync() == nil {
				t.Fatal("sync did not stop")
			}
			p.deep = c.probe == Hashes
			if r := p.finds(c.probe, c.level, c.phrase); c.level == OK && (r.State != sync.Idle || len(r.Transitions) == 0) {
				t.Errorf("the state is %q after %v", r.State, r.Transitions)
			}
		})
	}
}

func TestRequestsAreMadeOnlyWhereSyncCouldMakeThem(t *testing.T) {
	var reads, writes atomic.Int32
	backend := s3mem.New()
	bucket := gofakes3.New(backend).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.Method == http.MethodHead {
			reads.Add(1)
		} else {
			writes.Add(1)
		}
		bucket.ServeHTTP(w, r)
	}))
	defer server.Close()
	if err := backend.CreateBucket("notes"); err != nil {
		t.Fatal(err)
	}
	remote := sync.Remote{URL: "s3://notes", User: "ada", Endpoint: server.URL, AccessKeyID: "id", SecretAccessKey: "secret"}
	other := remote
	other.User = "bob"
	for name, c := range map[string]struct {
		change        func(*patient)
		reads, writes bool
	}{
		"signed in":           {func(p *patient) { p.finds(Isolation, Warn, "other users") }, true, true},
		"read-only":           {func(p *patient) { p.ok(p.vault().Set(settings.Role, "read-only")) }, true, false},
		"off":                 {change: func(p *patient) { p.ok(p.vault().SetOff(true)) }},
		"off, then cleaned":   {change: func(p *patient) { p.ok(p.vault().SetOff(true)); p.sh("git clean -qfdx") }},
		"off, with no vault":  {change: func(p *patient) { p.ok(p.home.SetOff(true)); p.sh("rm -r .oharness ../home/memory-sync") }},
		"under another pin":   {change: func(p *patient) { p.login(other) }},
		"against the pattern": {change: func(p *patient) { p.ok(p.vault().Set(settings.Pattern, "^git")) }},
		"refused":             {change: func(p *patient) { p.sh("git add -f .oharness") }},
		"signed out":          {change: func(p *patient) { p.sh("rm ../home/accounts.yaml") }},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPatient(t)
			p.login(remote)
			p.ok(p.vault().Set(settings.ProjectID, strings.NewReplacer(" ", "-", ",", "").Replace(name)))
			p.ok(p.sync())
			c.change(p)
			reads.Store(0)
			writes.Store(0)
			p.deep = true
			p.examine()
			if reads.Load() > 0 != c.reads || writes.Load() > 0 != c.writes {
				t.Errorf("%d reads and %d writes", reads.Load(), writes.Load())
			}
		})
	}
}

func TestRoom(t *testing.T) {
	for free, want := range map[uint64]Level{0: Fail, noRoom: Warn, littleRoom: OK} {
		if got := judgeRoom("cache", "/x", free); got.Level != want {
			t.Errorf("with %d bytes: %+v", free, got)
		}
	}
	if free, err := room(filepath.Join(t.TempDir(), "not", "yet")); err != nil || free == 0 {
		t.Errorf("a directory yet to be made has %d bytes, %v", free, err)
	}
}
