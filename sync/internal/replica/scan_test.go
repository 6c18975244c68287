package replica

import (
	"testing"
	"time"
)

func TestAScanThatFindsANewNoteLeavesNothingToWaitFor(t *testing.T) {
	b, _ := twentyNotes(t)
	b.save("new.md", "new\n")
	*b.ahead += time.Hour
	b.ok(b.Scan())
	until, err := b.Settle()
	if b.ok(err); !until.IsZero() {
		t.Errorf("a command would wait for %v", until.Sub(b.parts.Now()))
	}
	b.wantMoves([2]string{"new.md", ""})
}
