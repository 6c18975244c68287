//go:build linux

package accidents

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"ohmem/integration/internal/rig"
)

// followHint runs, from another directory, the commands of the clause that starts with some words. It returns
// what they print.
func followHint(t *testing.T, m *rig.Machine, said, clause string) string {
	t.Helper()
	found := regexp.MustCompile(regexp.QuoteMeta(clause) + "[^`\n]*((`[^`]*`(, then )?)+)").FindStringSubmatch(said)
	if found == nil {
		t.Fatalf("no command follows %q in:\n%s", clause, said)
	}
	script := strings.NewReplacer(" detach`", " detach --yes", "`", "", ", then ", "\n").Replace(found[1])
	return in(m, m.Root).Sh(script)
}

// printedAfter returns the rest of the line that has some words.
func printedAfter(t *testing.T, said, words string) string {
	t.Helper()
	_, rest, ok := strings.Cut(said, words)
	if !ok {
		t.Fatalf("%q is not in:\n%s", words, said)
	}
	rest, _, _ = strings.Cut(rest, "\n")
	return rest
}

func setAside(t *testing.T, m *rig.Machine, said string) *rig.Machine {
	t.Helper()
	dir, _, _ := strings.Cut(printedAfter(t, said, "set the vault aside as "), ", with sync off")
	return in(m, dir)
}

func TestTheHintsLeadOutOfAMistypedUserName(t *testing.T) {
	t.Parallel()
	store, project := rig.Folder(t), rig.NewProject(t)
	a, b := project.Machine("a"), project.Machine("ada's laptop")
	a.Login(store)
	publish(a, "plan.md", "plan\n")
	b.Login(store, "--user", "adda")
	publish(b, "mine.md", "mine\n")
	b.Login(store)

	said := followHint(t, b, b.Exits(exitDecision, "sync").Stderr, "to start afresh")
	wantMentions(t, said, "will join project "+a.Status().Project+" as "+rig.User+" at "+store.URL)
	b.Sh(printedAfter(t, said, "to bring the notes over, after that: "))
	rig.Sync(b, a)
	a.Want(notes{"plan.md": "plan\n", "mine.md": "mine\n"})

	aside := setAside(t, b, said)
	aside.Exits(exitOff, "sync")
	aside.Must("sync", "on")
	followHint(t, aside, aside.Exits(exitDecision, "sync").Stderr, "to go back")
	publish(aside, "later.md", "for adda only\n")
	rig.Sync(b)
	b.Want(notes{"plan.md": "plan\n", "mine.md": "mine\n"})
}

func TestTheHintsLeadBackAndOnForTheGlobalVault(t *testing.T) {
	t.Parallel()
	first, second := rig.FakeS3(t).Encrypted(t), rig.Folder(t)
	a := rig.NewProject(t).Machine("a")
	a.Login(first)
	a.Must("--global", "config", "account", "default")
	a.Must("--global", "sync")
	a.Login(second)
	said := a.Exits(exitDecision, "--global", "sync").Stderr
	wantMentions(t, said, "`ohmem --global copy-store --to default`")
	followHint(t, a, strings.Replace(said, "--key-file FILE", "--key-file "+rig.Quote(first.KeyFile), 1), "to go back")
	a.Must("--global", "sync")

	a.Must("--global", "config", "account", "default")
	said = a.Exits(exitDecision, "--global", "sync").Stderr
	wantMentions(t, said, "to go back, run `ohmem --global config account earlier`")
	wantMentions(t, followHint(t, a, said, "to start afresh"), "will join project global as "+rig.User+" at "+second.URL)
	a.Must("--global", "sync")
}

func TestDetachUnmountsSendsNothingAndKeepsWhatIsUnpublished(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	a, b := inSync(t, proxy.Store, notes{"plan.md": "one\n"})
	publish(b, "plan.md", "theirs\n")
	a.Write("plan.md", "ours\n")
	a.Exits(exitConflicts, "sync")
	a.Must("setup", "claude-code")
	a.Mount()
	proxy.SetHook(rig.Fail(503, "SlowDown").Only(rig.Request.IsUpload))
	a.WriteAll(notes{"draft.md": "draft\n", "marked.md": "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n", "picture.png": "png"})
	wantMentions(t, a.Exits(exitDecision, "detach").Stderr, "detach --yes")
	a.Answering("n", exitDecision, "detach")

	said := a.Must("detach", "--yes")
	wantMentions(t, said, "unpublished: draft.md", "held: marked.md", "conflict: plan.md")
	aside, wantNoRequest := setAside(t, a, said), watchRequests(t, proxy)
	if files := aside.Files(); files["picture.png"] != "png" || len(files) != 5 || len(aside.Log("plan.md")) != 3 {
		t.Errorf("what was set aside has %v, and this history:\n%s", files, aside.Must("log"))
	}
	wantMentions(t, a.Must("detach", "--yes"), "nothing to set aside")
	aside.Must("detach", "--yes") // without a mount, not even a poll
	wantNoRequest()

	a.Sh(`echo new >"$(sed -n 's/.*"autoMemoryDirectory": "\(.*\)".*/\1/p' .claude/settings.local.json)/new.md"`)
	a.Want(notes{"new.md": "new\n", "MEMORY.md": ""})
}

func TestDetachRefusesWhileAProgramIsStillInside(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), notes{"plan.md": "one\n"})
	a.Mount()
	inside := a.Shell(t)
	inside.Run(t, `cd "$M"`)
	a.Exits(exitFailed, "detach", "--yes")
	a.Must("unmount", "--lazy")
	wantMentions(t, a.Exits(exitFailed, "detach", "--yes").Stderr, "still held", "still inside")
	inside.End()
	a.Want(notes{"plan.md": "one\n"})
}

func TestCommandsThatRaceADetachLoseNoNoteAndRestoreNone(t *testing.T) {
	t.Parallel()
	a := alone(t, rig.Folder(t), notes{"old.md": "old\n"})
	a.Sh(`git add -f "$M/old.md"`)
	var racing sync.WaitGroup
	results := make([]rig.Result, 6)
	for n := range results {
		dir := notes{fmt.Sprint(n, ".md"): "new\n"}.Dir(t)
		racing.Go(func() { results[n] = a.Run("import", dir) })
	}
	detached := a.Exits(0, "detach", "--yes")
	racing.Wait()
	wantMentions(t, detached.Stderr, "git tracks 1 file")
	a.Must("status")
	here, there := a.Files(), setAside(t, a, detached.Stdout).Files()
	for n, r := range results {
		name := fmt.Sprint(n, ".md")
		if r.Code != 0 {
			wantMentions(t, r.Stderr, "detached while this command ran")
		} else if here[name]+there[name] != "new\n" {
			t.Errorf("%s is not in just one of %v and %v", name, here, there)
		}
	}
	if here["old.md"] != "" || there["old.md"] != "old\n" {
		t.Errorf("the project has %v, and %v was set aside", here, there)
	}
}

func TestDetachOutsideGitSaysHowToKeepAChosenID(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Login(rig.Folder(t))
	a.Sh(`mkdir ../handbook`)
	book := in(a, filepath.Join(a.Root, "handbook"))
	wantMentions(t, book.Exits(exitFailed, "detach", "--yes").Stderr, "has no vault")
	book.Must("config", "project_id", "handbook")
	publish(book, "rules.md", "rules\n")
	wantMentions(t, book.Exits(exitDecision, "config", "project_id", "other").Stderr, "detach`, then", "project_id other`")

	said := book.Answering("y", 0, "detach")
	for _, words := range []string{"to keep the project id: ", "to sync again: "} {
		a.Sh(strings.TrimSpace(printedAfter(t, said, words)))
	}
	rig.Sync(book)
	book.Want(notes{"rules.md": "rules\n"})
}

func TestADetachAsksForASignInAndForgetNamesWhatItLeft(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Login(rig.Folder(t))
	publish(a, "plan.md", "plan\n")
	a.Sh("git clone -q . ../second")
	second := in(a, filepath.Join(a.Root, "second"))
	rig.Sync(second)
	a.Login(rig.Folder(t), "--name", "new")

	said := a.Must("detach", "--yes")
	wantMentions(t, said, "config account NAME")
	a.Sh("ohmem config account new; ohmem sync on")
	publish(a, "plan.md", "another plan\n")
	aside := setAside(t, a, said)
	wantMentions(t, a.Exits(0, "forget", "plan.md", "--yes").Stderr, aside.Dir)
	wantMentions(t, aside.Must("sync", "on"), "will sync where it first did")
}
