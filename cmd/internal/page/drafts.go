package page

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// closed is the turn of a form that has been submitted or cancelled, and so comes after every other.
const closed = math.MaxInt

var errLate = &plugin.Error{Status: http.StatusConflict, Message: "a newer draft of this text is already stored"}

// drafts decides when typed text is kept and when it is dropped.
type drafts struct {
	folder unsaved.Folder

	mu    sync.Mutex
	turns *lru.Cache[string, int] // the latest that each form has sent, by its nonce
}

func newDrafts(folder unsaved.Folder) *drafts {
	return &drafts{folder: folder, turns: recent[int](1024)}
}

// untouched reports whether an editor holds what it would if nothing had been typed.
func (f form) untouched() bool { return digest(f.text()) == f.fresh }

// keep stores text while it is being typed. Requests can overtake each other, so an old one is refused.
func (d *drafts) keep(f form) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if latest, known := d.turns.Get(f.nonce); known && f.turn <= latest {
		return errLate
	}
	return d.write(f, f.turn)
}

// submit stores a form's text before its action runs. The result is to be called if that succeeds.
func (d *drafts) submit(f form) (saved func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_ = d.write(f, closed) // failing to keep a text is no reason not to save it
	return func() {
		if f.origin != nil {
			_ = d.folder.Remove(*f.origin) // one that stays is only offered again
		}
	}
}

func (d *drafts) write(f form, turn int) (err error) {
	if f.origin == nil || f.typed != plugin.TextParam {
		return nil
	}
	d.turns.Add(f.nonce, turn)
	if f.untouched() {
		return d.folder.Remove(*f.origin)
	}
	if err := d.folder.Keep(unsaved.Draft{Origin: *f.origin, Text: f.text(), Time: time.Now()}); err != nil {
		return fmt.Errorf("until you save it, your text is only in this tab: %w", err)
	}
	return nil
}

// cancel drops a form's draft.
func (d *drafts) cancel(f form) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.turns.Add(f.nonce, closed); f.origin == nil {
		return nil
	}
	return d.folder.Remove(*f.origin)
}

// newest returns the newest draft that fits.
func (d *drafts) newest(fits func(unsaved.Draft) bool) (unsaved.Draft, bool) {
	all := d.folder.Drafts()
	if i := slices.IndexFunc(all, fits); i >= 0 {
		return all[i], true
	}
	return unsaved.Draft{}, false
}

// named returns a draft, or once another has taken its place, the newest of its editor.
func (d *drafts) named(id string) (unsaved.Draft, bool) {
	if draft, ok := d.newest(func(draft unsaved.Draft) bool { return draft.ID() == id }); ok {
		return draft, true
	}
	return d.newest(func(draft unsaved.Draft) bool { return strings.HasPrefix(id, draft.Editor()) })
}

// screenOf makes an editor from a draft alone, since the view that it stood in may have gone with its note.
func screenOf(draft unsaved.Draft) screen {
	editor := plugin.Editor{Label: "Your text", Cancel: plugin.Target{Page: draft.View.Page}}
	v := plugin.View{Title: draft.Subject, Blocks: []plugin.Block{{Editor: &editor}}}
	return screen{Here: draft.View, View: v, draft: &draft}
}
