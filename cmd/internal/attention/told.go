package attention

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"time"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const toldName = "notified.json"

// Told is what the notify command has been told, and has not ended since.
type Told struct {
	Concerns map[string]bool `json:"concerns,omitempty"` // by their hashes
	Halt     sync.State      `json:"halt,omitempty"`
	LastSync time.Time       `json:"last_sync,omitzero"` // before that halt
}

// ReadTold returns what was last written.
func ReadTold(state string) Told { return read[Told](state, toldName) }

// Write keeps it for ReadTold.
func (t Told) Write(state string) error { return write(state, toldName, t) }

// Equal reports whether the same things are told.
func (t Told) Equal(other Told) bool {
	return maps.Equal(t.Concerns, other.Concerns) && t.Halt == other.Halt && t.LastSync.Equal(other.LastSync)
}

// A Review sets what was told beside a status.
type Review struct {
	News     sync.Status // with only what was not told; its state is empty unless a halt is news
	Standing Told        // without what has ended, which is news again if it returns
	All      Told        // once the news is told
}

// HasNews reports whether there is anything to tell.
func (r Review) HasNews() bool { return !r.All.Equal(r.Standing) }

// Review decides what is news.
func (t Told) Review(s sync.Status) Review {
	r := Review{Standing: Told{Concerns: map[string]bool{}}}
	// Each retry and each restart leaves a halted state for a moment, so only a sync that works ends a halt.
	if !s.LastSync.After(t.LastSync) && s.State != sync.Disabled {
		r.Standing.Halt, r.Standing.LastSync = t.Halt, t.LastSync
	}
	r.All = Told{map[string]bool{}, r.Standing.Halt, r.Standing.LastSync}
	s.Held = ops.AwaitingDecision(s.Held)
	r.News = ops.WithoutConcerns(s, func(c ops.Concern) bool {
		key := keyOf(c)
		r.All.Concerns[key] = true
		if t.Concerns[key] {
			r.Standing.Concerns[key] = true
		}
		return t.Concerns[key]
	})
	if ops.Halted(s.State) && s.State != r.Standing.Halt {
		r.All.Halt, r.All.LastSync = s.State, s.LastSync
	} else {
		r.News.State = ""
	}
	return r
}

// keyOf leaves out the detail, or each edit of a held note that moves its finding would be news.
func keyOf(c ops.Concern) string {
	sum := sha256.Sum256([]byte(string(c.Kind) + "\x00" + c.Subject))
	return hex.EncodeToString(sum[:12])
}
