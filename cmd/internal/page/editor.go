package page

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/unsaved"
)

// An editor is a plugin's Editor as it is drawn, which may be with a draft in place of its text.
type editor struct {
	plugin.Editor
	Origin *unsaved.Origin // under which its text is kept, or nil if it is not
	Fresh  string          // the digest of the text that needs no keeping
	Since  time.Time       // when the draft that it shows was typed
	shows  string          // that draft's ID
}

// fill gives a screen its editors, and the drafts that none of them shows.
func (d *drafts) fill(sc *screen) {
	sc.editors = map[*plugin.Editor]editor{}
	var open []string
	for _, b := range sc.View.Blocks {
		if b.Editor == nil {
			continue
		}
		e := d.open(*sc, *b.Editor)
		sc.editors[b.Editor] = e
		if e.Origin != nil {
			open = append(open, e.Origin.ID(), e.shows)
		}
	}
	sc.Drafts = slices.DeleteFunc(d.folder.Drafts(), func(draft unsaved.Draft) bool { return slices.Contains(open, draft.ID()) })
}

func (d *drafts) open(sc screen, given plugin.Editor) editor {
	e := editor{Editor: given}
	switch {
	case sc.draft != nil:
		return e.showing(*sc.draft)
	case sc.origin != nil:
		// The actions of a refused save are safe only beside its explanation, so a draft does not take them.
		e.Origin = sc.origin
		return e
	case given.Subject == "":
		return e
	}
	e.Origin = &unsaved.Origin{Subject: given.Subject, View: sc.Here, Action: given.Save, Others: given.Others, Form: rand.Text()}
	if sc.ID != "" { // an outcome's text is stored nowhere else, so it is never fresh
		return e
	}
	e.Fresh = digest(given.Text)
	if draft, ok := d.newest(func(draft unsaved.Draft) bool { return draft.Editor() == e.Origin.Editor() }); ok {
		return e.showing(draft)
	}
	return e
}

// showing takes a draft's actions with its text, since they name the revision that it is based on.
func (e editor) showing(d unsaved.Draft) editor {
	e.Text, e.Save, e.Others = d.Text, d.Action, d.Others
	e.Origin, e.Since, e.shows = new(d.Continued()), d.Time, d.ID()
	return e
}

// Box names the text box after its action. A browser puts typed text back in a box of the same name,
// which without the script is all that keeps it, and must not do so once the action is a newer one.
func (e editor) Box() string {
	return "text-" + digest(plugin.Target{Page: e.Save.Name, Params: e.Save.Params}.Ref())
}

// OriginJSON is the origin as the form carries it.
func (e editor) OriginJSON() (string, error) {
	text, err := json.Marshal(e.Origin)
	return string(text), err
}
