package attention

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ohmem/sync"
)

func TestEachThingIsNewsOnceUntilItHasEnded(t *testing.T) {
	before, after := time.Unix(1e9, 0), time.Unix(2e9, 0)
	held := func(reason sync.HoldReason, detail string) sync.Status {
		return sync.Status{Held: []sync.Held{{Path: "a.md", Reason: reason, Detail: detail}}}
	}
	wipe := func(notes ...string) sync.Status {
		return sync.Status{DeletedByOthers: []sync.Wipe{{ID: "1234", Notes: notes}}}
	}
	state := t.TempDir()
	for i, step := range []struct {
		status sync.Status
		want   string
	}{
		{sync.Status{State: sync.CommittedNotPushed, Cause: "offline"}, ""},
		{held(sync.HoldOpen, ""), ""},
		{held(sync.HoldCredential, "line 1"), "1 held"},
		{held(sync.HoldCredential, "line 2"), ""},
		{sync.Status{Conflicts: []string{"a.md"}}, "1 conflict"},
		{sync.Status{Conflicts: []string{"a.md", "b.md", "c.md"}}, "2 conflicts"},
		{held(sync.HoldCredential, "line 2"), "1 held"},
		{sync.Status{Dropped: []sync.Dropped{{Path: "a.md", Revision: "1"}}}, "1 with dropped lines"},
		{sync.Status{Dropped: []sync.Dropped{{Path: "a.md", Revision: "2"}}}, "1 with dropped lines"},
		{wipe("a.md", "b.md"), "2 deleted by others"},
		{wipe("a.md", "b.md", "c.md"), ""},
		{sync.Status{State: sync.AuthRequired, LastSync: before}, "sync halted"},
		{sync.Status{State: sync.Fetching, LastSync: before}, ""},
		{sync.Status{State: sync.Idle, LastSync: before}, ""}, // as after a restart
		{sync.Status{State: sync.AuthRequired, LastSync: before}, ""},
		{sync.Status{State: sync.AuthRequired, LastSync: after}, "sync halted"},
		{sync.Status{State: sync.NeedsDecision, LastSync: after}, "sync halted"},
	} {
		review := ReadTold(state).Review(step.status)
		if got := Count(review.News, Counts{}).String(); got != step.want || review.HasNews() != (got != "") {
			t.Errorf("step %d: the news is %q (%t), want %q", i, got, review.HasNews(), step.want)
		}
		if err := review.All.Write(state); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAHaltIsCountedWhileSyncTriesAgain(t *testing.T) {
	halted := Counts{Halted: true}
	if Count(sync.Status{State: sync.Fetching}, halted) != halted || Count(sync.Status{State: sync.Idle}, halted).Halted {
		t.Error("a halt must last through a round, and end with one that works")
	}
}

func TestAFileOfAnotherVersionOrADamagedOneIsEmpty(t *testing.T) {
	state := t.TempDir()
	for text, want := range map[string]int{
		`{"version":1,"content":{"held":2}}`: 2, `{"version":2,"content":{"held":2}}`: 0, `{"version":1,"content":{"held":2`: 0,
	} {
		if err := os.WriteFile(filepath.Join(state, countsName), []byte(text), 0o600); err != nil || ReadCounts(state).Held != want {
			t.Errorf("%s gives %+v (%v)", text, ReadCounts(state), err)
		}
	}
}

func TestABurstIsOverOnceNothingChangesAndNoRoundRuns(t *testing.T) {
	var b Burst
	var s sync.Status
	over := func(state sync.State) bool { return b.Over(Told{}.Review(s), state) }
	for i := range 3 {
		if s.Conflicts = append(s.Conflicts, fmt.Sprint(i)); over(sync.Idle) {
			t.Fatal("it is over while it grows")
		}
	}
	if over(sync.Fetching) || !over(sync.Idle) {
		t.Error("it must be over after the round, and not in it")
	}
	b = Burst{}
	for range mostLooks - 1 {
		over(sync.Fetching)
	}
	if !over(sync.Fetching) {
		t.Error("a store that never answers keeps the news back for good")
	}
}

func TestAMessageIsBoundedAndHasNoCredentialOrControlCharacter(t *testing.T) {
	token := "ghp_" + "Zq7Lm2Xw9Rt4Vb8Nc1Kd5Hf3Js6Py0Ga2Ue4"
	news := sync.Status{
		State: sync.AuthRequired, Cause: "refused " + token, Hint: "run `ohmem sync --resume`",
		DeletedByOthers: []sync.Wipe{{ID: "0123456789", Machine: "desk\x1b[2J\nhint:", Notes: []string{token + ".md", "a\nb.md"}}},
		Dropped:         []sync.Dropped{{Path: "a.md", Lines: []string{"private words"}}},
	}
	text := Message("/my shop", news)
	for _, part := range []string{"`ohmem -C '/my shop' sync --resume`", "`ohmem -C '/my shop' restore --deleted 01234567`", `"a\nb.md"`, "dropped: a.md\n"} {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
	for _, part := range []string{token, "\x1b", "private words", "\nhint::"} {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
	for range 100 {
		news.DeletedByOthers = append(news.DeletedByOthers, sync.Wipe{Notes: []string{strings.Repeat("é", 2000)}})
	}
	if text := Message("/shop", news); len(text) > maxMessage || !strings.HasSuffix(text, "to see the rest.\n") {
		t.Errorf("the message has %d bytes:\n%s", len(text), text)
	}
}

func TestACommandThatFailsOrHangsSaysSoBriefly(t *testing.T) {
	err := Run(t.Context(), "echo no display; head -c 3000000 /dev/zero | tr '\\0' x; exit 3", os.Stdin, time.Minute)
	if err == nil || !strings.HasPrefix(err.Error(), "exit status 3: no display") || len(err.Error()) > 400 {
		t.Errorf("a failure gave %.500v", err)
	}
	err = Run(t.Context(), "sleep 600 | cat", os.Stdin, 50*time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "did not finish within 50ms") {
		t.Errorf("a hang gave %v", err)
	}
}
