package replica

import (
	"crypto/rand"
	"errors"
	"strings"
	"testing"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
)

func gitHubToken() string { return "ghp_" + (rand.Text() + rand.Text())[:36] }

// onlyHeld settles, and returns the one note that is held.
func (b bench) onlyHeld(reason hold.Reason, detail string) hold.Held {
	b.t.Helper()
	b.settle()
	held := b.Summary().Held
	if len(held) != 1 || held[0].Reason != reason || held[0].Detail != detail {
		b.t.Fatalf("holds %+v, want %s: %s", held, reason, detail)
	}
	return held[0]
}

func (b bench) wantRefused(shown hold.Held, news string) {
	b.t.Helper()
	if _, err := b.Allow(shown.Path, shown.Tips); !errors.Is(err, ErrUnseen) || !strings.Contains(err.Error(), "reported on it: "+news) {
		b.t.Fatalf("allowing gave %v, want a refusal for %s", err, news)
	}
}

func TestTheFindingsOfEveryTipAreShownBeforeTheyAreAllowed(t *testing.T) {
	a, b := newBench(t, plainDisk), newBench(t, plainDisk)
	a.save("a.md", gitHubToken())
	shown := a.onlyHeld(hold.Credential, "a GitHub token on line 1")
	_, _, err := a.Import("a.md", "import", []byte("other\n"+gitHubToken()))
	a.ok(err)
	const other = "in a.conflict.md, a GitHub token on line 2"
	both := a.onlyHeld(hold.Credential, shown.Detail+"; "+other)

	a.wantRefused(shown, other)
	a.wantRefused(shown, other) // what was on a screen stays the same, whatever has been said since
	a.wantPublished(b)
	if allowed, err := a.Allow("a.md", both.Tips); err != nil || allowed.Detail != both.Detail {
		t.Fatalf("allowed %+v, %v", allowed, err)
	}
	a.wantPublished(b, "a.md", "a.md")
}

func TestASaveThatWasCutShortIsShownWithItsFindingsAndIsNewsItself(t *testing.T) {
	a, token := newBench(t, plainDisk), gitHubToken()
	a.save("a.md", token+"\nwhole\n")
	shown := a.onlyHeld(hold.Credential, "a GitHub token on line 1")
	a.save("a.md", token+"\nwh")
	a.settle()
	rec := a.ledger.Record("a.md")
	a.ok(a.ledger.Update(rec, func(e ledger.Editor) { e.Hold(rec.File().Rev, hold.CutShort) }))
	a.rescreen()

	const cut = "its last save failed part-way, as on a full disk"
	a.onlyHeld(hold.CutShort, cut+"; a GitHub token on line 1")
	a.wantRefused(shown, cut)
	_, err := a.Allow("a.md", nil)
	a.ok(err)
	a.wantHeld(nil)
}
