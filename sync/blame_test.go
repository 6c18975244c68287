package sync_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/sync"
)

func TestBlameFollowsMovesMergesAndRestoresOnEveryMachine(t *testing.T) {
	a, b := twoDesks(t)
	a.as("s1").write("plan.md", "one two")
	a.as("s2").write("plan.md", "one two three")
	exchange(a, b)
	b.blames("plan.md", "one=s1 two=s1 three=s2")

	a.as("s3").write("plan.md", "zero one two three")
	exchange(a)
	a.as("").move("plan.md", "q3.md")
	b.as("s4").write("plan.md", "one two three four")
	exchange(a, b)
	must(b.Resolve(b.edit("plan.md"), sync.MergeBoth))
	exchange(b, a)
	const all = "zero=s3 one=s1 two=s1 three=s2 four=s4"
	a.blames("q3.md", all)
	b.blames("q3.md", all)

	a.as("s5").write("plan.md", "one")
	a.blames("plan.md", "one=s5")
	a.write("q3.md", "four zero one")
	a.blames("q3.md", "four=s4 zero=s3 one=s1")
	exchange(a)
	must(a.as("s6").Restore(t.Context(), a.edit("q3.md"), ""))
	exchange(a, b)
	a.blames("q3.md", all)
	b.blames("q3.md", all)
}

func TestBlameNamesNobodyForLinesWhoseTextHasGone(t *testing.T) {
	a, b := twoDesks(t)
	for i, words := range []string{"one", "one two", "one two three"} {
		a.as("s"+string(rune('1'+i))).write("a.md", words)
		a.write("b.md", words)
		exchange(a)
	}
	exchange(b)
	b.set(func(s *sync.Settings) { s.Blocked = sync.ErrOff })
	b.blames("a.md", "one=? two=? three=?")
	b.set(func(s *sync.Settings) { s.Blocked = nil })

	must(a.Forget(t.Context(), "b.md", "test"))
	a.as("s4").write("b.md", "one two three four")
	a.blames("b.md", "one=? two=? three=? four=s4")
	if got := a.revert("s3"); !strings.Contains(got, "b.md: the text of b.md@") || !strings.Contains(got, "erased by ohmem forget") {
		t.Errorf("the obstacles are %q", got)
	}
	a.holds("a.md: one two; b.md: one two three four")

	second := must(b.Log("a.md", 0))[1]
	must(0, filepath.WalkDir(strings.TrimPrefix(b.settings.Remote.URL, "file://"), func(path string, _ fs.DirEntry, err error) error {
		if strings.Contains(path, string(second.ID)) {
			return os.Remove(path)
		}
		return err
	}))
	b.blames("a.md", "one=s1 two=? three=?")
	if got := b.revert("s2"); !strings.Contains(got, "a.md: the text of a.md@") || !strings.Contains(got, "no longer in the store") {
		t.Errorf("the obstacles are %q", got)
	}
	if patches := must(b.Patches(t.Context(), must(b.Log("a.md", 0)))); patches[0].Gap == "" || string(patches[2].New) != "- one\n" {
		t.Errorf("the patches are %+v", patches)
	}
}

func TestBlameReadsEveryEncoding(t *testing.T) {
	a, _ := twoDesks(t)
	must(a.as("s1").Write(a.edit("a.md"), []byte("caf\xe9\r\n")))
	must(a.as("s2").Write(a.edit("a.md"), []byte("\xff\xfec\x00a\x00f\x00\xe9\x00\n\x00x\x00")))
	a.blames("a.md", "café=s1 x=s2")
}

func TestAPushSendsNoReplacedLineInOrderToTellSessionsApart(t *testing.T) {
	a, b := twoDesks(t)
	a.as("s1").write("a.md", "one")
	a.as("s2").write("a.md", "one private two")
	a.as("s3").write("a.md", "one two three")
	exchange(a, b)
	log := must(b.Log("a.md", 0))
	if len(log) != 2 || log[0].Byline != (sync.Byline{Author: "Ada", Agent: "codex", Session: "s3", Branch: "main", Shared: true, SharedWith: "s2"}) || log[1].Shared {
		t.Fatalf("the log is %+v", log)
	}
	for _, session := range []string{"s2", "s3"} {
		if got := b.revert(session); !strings.Contains(got, "made outside this session") {
			t.Errorf("the obstacles are %q", got)
		}
	}
	b.holds("a.md: one two three")
	a.blames("a.md", "one=s1 two=s2 three=s3")

	a.as("s4").write("a.md", "one two three four")
	a.as("s5").move("a.md", "b.md")
	exchange(a, b)
	if moved := b.Notes()[0]; !moved.Shared {
		t.Errorf("the move has another session's line, and is %+v", moved)
	}
}

func TestASessionsLineIsStillItsOwnAfterAnAutomaticMerge(t *testing.T) {
	a, b := twoDesks(t)
	a.set(func(s *sync.Settings) { s.AutoMerge = true })
	a.as("s1").write("a.md", "one")
	exchange(a, b)
	b.as("s2").write("a.md", "zero one")
	a.as("s3").write("a.md", "one lie")
	exchange(b, a, b)
	b.blames("a.md", "zero=s2 one=s1 lie=s3")
	b.revert("s3")
	b.holds("a.md: zero one")
}

func TestASessionsLineIsStillItsOwnAfterAMergeThatItAskedFor(t *testing.T) {
	a, b := twoDesks(t)
	a.as("s1").write("a.md", "one")
	exchange(a, b)
	b.as("s2").write("a.md", "zero one")
	exchange(b)
	a.as("s3").write("a.md", "one lie")
	must(a.Sync(t.Context(), sync.SyncOptions{PullOnly: true}))
	must(a.Resolve(a.edit("a.md"), sync.MergeBoth))
	exchange(a, b)
	b.revert("s3")
	b.holds("a.md: zero one")
}

func TestAnAnonymousVaultKeepsItsBylinesToItself(t *testing.T) {
	a, b := twoDesks(t)
	a.as("s1").write("a.md", "one")
	a.as("s2").write("a.md", "one two")
	a.set(func(s *sync.Settings) { s.Anonymous = true })
	exchange(a, b)
	if log := must(b.Log("", 0)); len(log) != 1 || log[0].Byline != (sync.Byline{}) {
		t.Errorf("the log is %+v", log)
	}
	a.blames("a.md", "one=s1 two=s2")
}

func TestAnAgentKeepsItsSessionWhenTheVaultIsOpenedAgain(t *testing.T) {
	a, _ := twoDesks(t)
	a.as("s1")
	must(0, a.Close())
	a.Vault = must(sync.Open(a.options))
	a.by = a.IntroduceAs(os.Getpid(), "codex-mcp-client", "")
	if rev := a.write("a.md", "one"); rev.Agent != "codex" || rev.Session != "s1" {
		t.Errorf("the byline is %+v", rev.Byline)
	}
}
