package tracked

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// A project is a repository whose commit "old" has a.md as "one", and whose HEAD has it as "two", with b.md.
type project struct {
	*testing.T
	*Notes
	top   string
	since int64 // when ohmem last saw the files
}

func newProject(t *testing.T, setUp string) project {
	p := project{T: t, top: t.TempDir()}
	p.Notes = New(func() string { return filepath.Join(p.top, "the app", "memory") }, func(err error) { t.Error(err) })
	p.sh(setUp + `; mkdir -p "$M"; echo one >"$M/a.md"; touch "$M/kept.md"; git add .; git commit -qm old; git tag old
		echo two >"$M/a.md"; echo b >"$M/b.md"; git add .; git commit -qm new`)
	p.since = p.tick()
	return p
}

func (p project) sh(script string) {
	p.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.top, []string{
		"PATH=" + os.Getenv("PATH"), "M=the app/memory", "GIT_CONFIG_NOSYSTEM=1", "EMAIL=test@example.com",
		"GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test",
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// tick returns a time by the disk's clock that is after all that went before, and before all that follows.
func (p project) tick() int64 {
	var times []int64
	for file := filepath.Join(p.TempDir(), "clock"); len(times) < 3; time.Sleep(time.Millisecond) {
		_ = os.WriteFile(file, []byte("tick"), 0o600)
		info, err := os.Stat(file)
		if err != nil {
			p.Fatal(err)
		}
		if now := info.ModTime().UnixNano(); len(times) == 0 || now > times[len(times)-1] {
			times = append(times, now)
		}
	}
	return times[1]
}

// wrote asks about a.md as it is now, unless that is the text that it had.
func (p project) wrote(was string, since int64) bool {
	file := filepath.Join(p.where(), "a.md")
	text, _ := os.ReadFile(file)
	info, err := os.Stat(file)
	return err == nil && string(text) != was && p.Wrote("a.md", State{[]byte(was), since}, State{text, info.ModTime().UnixNano()})
}

func TestGitsChangesAreToldFromTheUsers(t *testing.T) {
	for script, want := range map[string]struct{ wrote, removed bool }{
		`git checkout -q old`: {true, true},
		`git checkout -q old; git add -A; echo x >>"$M/a.md"`:                                               {true, true},
		`git checkout -q old; git commit -q --allow-empty -mx`:                                              {true, true},
		`git reset -q --hard old; git gc -q`:                                                                {true, true},
		`git checkout -q old; echo x >>"$M/a.md"; git commit -qam x`:                                        {true, true},
		`git restore --source=old "$M/a.md"`:                                                                {true, false},
		`git sparse-checkout set elsewhere`:                                                                 {false, true},
		`git checkout -q old; git checkout -q -; echo three >"$M/a.md"; git commit -qam mine`:               {},
		`git revert --no-edit HEAD`:                                                                         {true, true},
		`git rm -q "$M/b.md"`:                                                                               {false, true},
		`git checkout -q old; git checkout -q -`:                                                            {},
		`echo three >"$M/a.md"; rm "$M/b.md"`:                                                               {},
		`echo three >"$M/a.md"; rm "$M/b.md"; git commit -qam mine`:                                         {},
		`git checkout -q old; git checkout -q -; rm "$M/b.md"; git commit -qam mine; git checkout -qb next`: {},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, `git init -q`)
			p.sh(script)
			if wrote, removed := p.wrote("two\n", p.since), p.Removed("b.md", p.since); wrote != want.wrote || removed != want.removed {
				t.Errorf("wrote is %v and removed is %v, want %+v", wrote, removed, want)
			}
			if later := p.tick(); p.Wrote("a.md", State{[]byte("mine\n"), later}, State{[]byte("mine again\n"), later}) {
				t.Error("git is said to have written a file that was saved afterwards")
			}
		})
	}
}

func TestEveryKindOfRepositoryIsUnderstood(t *testing.T) {
	for _, setUp := range []string{
		`git init -q --object-format=sha256`,
		`git init -q --separate-git-dir=../elsewhere`,
		`git init -q; git config core.splitIndex true; git config index.version 4`,
		`git init -q; git sparse-checkout set --sparse-index "the app"`,
	} {
		t.Run(setUp, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, setUp)
			p.sh(`git checkout -q old`)
			if !p.wrote("two\n", p.since) || p.Wrote("a.md", State{[]byte("one\n"), p.since}, State{[]byte("mine\n"), p.since}) || !p.Removed("b.md", p.since) {
				t.Errorf("the change of branch was misread; the index has %v", p.view().index())
			}
		})
	}
}

func TestARepositoryWithoutCommitsHasDoneNothing(t *testing.T) {
	p := newProject(t, `git init -q`)
	for _, script := range []string{`rm -rf .git; git init -q`, `rm -rf .git`} {
		if p.sh(script); p.Busy() || p.TracksAny() || p.Knows("a.md") || p.Removed("b.md", 0) || p.Wrote("a.md", State{}, State{}) {
			t.Errorf("after %s, git is said to have done something", script)
		}
	}
}
