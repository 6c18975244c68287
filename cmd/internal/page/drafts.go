package page

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// closed is the turn of a form that has been submitted or cancelled, and so comes after every other.
const closed = math.MaxInt

var errLate = &plugin.Error{Status: http.StatusConflict, Message: "this form has sent newer text"}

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
			d.removeIfEqual(*f.origin, f.text())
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

// cancel drops a form's draft. If nothing was ever in the form, any draft is another tab's, and stays.
func (d *drafts) cancel(f form) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	typedIn := d.turns.Contains(f.nonce)
	d.turns.Add(f.nonce, closed)
	if f.origin == nil || f.untouched() && !typedIn {
		return nil
	}
	return d.folder.Remove(*f.origin)
}

// removeIfEqual drops a draft whose text is saved, and leaves one that another tab has written since.
func (d *drafts) removeIfEqual(o unsaved.Origin, saved string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if draft, ok := d.folder.Find(o); ok && draft.Text == saved {
		_ = d.folder.Remove(o) // one that stays is only offered again
	}
}

// resume returns the draft with which an editor opens, unless that has nothing that the editor lacks.
func (d *drafts) resume(o unsaved.Origin, fresh string) (unsaved.Draft, bool) {
	d.removeIfEqual(o, fresh)
	return d.folder.Find(o)
}

// screen makes an editor from a draft alone, since the view that it stood in may have gone with its note.
func (d *drafts) screen(id string) (screen, bool) {
	if id == "" {
		return screen{}, false
	}
	all := d.folder.Drafts()
	i := slices.IndexFunc(all, func(draft unsaved.Draft) bool { return draft.ID() == id })
	if i < 0 {
		return screen{}, false
	}
	draft := all[i]
	editor := plugin.Editor{Label: "Your text", Cancel: plugin.Target{Page: draft.View.Page}}
	v := plugin.View{Title: draft.Subject, Blocks: []plugin.Block{{Editor: &editor}}}
	return screen{Here: draft.View, View: v, draft: &draft}, true
}
