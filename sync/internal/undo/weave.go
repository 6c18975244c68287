package undo

import (
	"slices"
	"strings"

	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/merge"
)

// A weave is every line that a note has had since the first change to undo, in order, with what became of each.
// It tells a line from another with the same text, which a merge of three texts cannot.
type weave struct {
	lines []*line
	hunks int // how many the changes to undo have had
}

type line struct {
	lines.Line
	added, removed int  // the hunk of a change to undo that did so, or 0
	later          bool // other work wrote it
	gone           bool // other work removed it
	replaced       bool // and wrote something in its place
	moved          bool // it lives on elsewhere in the weave
}

func (l *line) present() bool { return !l.gone && l.removed == 0 }

// owed reports whether the line has to be put back.
func (l *line) owed() bool { return l.removed != 0 && l.added == 0 }

func (l *line) blank() bool { return strings.TrimSpace(l.Text) == "" }

func newWeave(text []byte) *weave {
	w := &weave{}
	for _, l := range lines.Each(text) {
		w.lines = append(w.lines, &line{Line: l})
	}
	return w
}

// A hunk is a place at which a text differs from the present lines.
type hunk struct {
	start, end int // in the weave, between the present lines on either side
	old        []*line
	new        []lines.Line
}

func (w *weave) hunksTo(text []byte) (hunks []hunk) {
	var old, texts []string
	places, next := []int{-1}, lines.Each(text)
	for i, l := range w.lines {
		if l.present() {
			old, places = append(old, l.Text), append(places, i)
		}
	}
	places = append(places, len(w.lines))
	for _, l := range next {
		texts = append(texts, l.Text)
	}
	for _, d := range merge.Differences(old, texts) {
		h := hunk{start: places[d.From] + 1, end: places[d.FromEnd+1], new: next[d.To:d.ToEnd]}
		h.old = slices.DeleteFunc(slices.Clone(w.lines[h.start:h.end]), func(l *line) bool { return !l.present() })
		hunks = append(hunks, h)
	}
	return hunks
}

// insert puts the lines that are made for each hunk at its end, but does not part a line from those that it replaced.
func (w *weave) insert(hunks []hunk, lineFor func(h int, text lines.Line) *line) {
	var woven []*line
	done := 0
	for i, h := range hunks {
		at := h.end
		for at > h.start && h.end < len(w.lines) && w.lines[h.end].added != 0 && w.lines[at-1].removed == w.lines[h.end].added {
			at--
		}
		woven, done = append(woven, w.lines[done:at]...), at
		for _, text := range h.new {
			woven = append(woven, lineFor(i, text))
		}
	}
	w.lines = append(woven, w.lines[done:]...)
}

// change takes in a text that is to be undone.
func (w *weave) change(text []byte) {
	hunks, first := w.hunksTo(text), w.hunks+1
	for i, h := range hunks {
		for _, l := range h.old {
			l.removed = first + i
		}
	}
	w.insert(hunks, func(h int, text lines.Line) *line { return &line{Line: text, added: first + h} })
	w.hunks += len(hunks)
}

// follow takes in a text that is to be kept. One of its lines is an old one if it was moved, or put back where
// it was. If the text was restored, any line that the note has had may be back.
func (w *weave) follow(text []byte, restored bool) {
	hunks, known := w.hunksTo(text), pool{}
	for _, h := range hunks {
		for _, l := range h.old {
			l.gone = true
		}
		known.add(h.old, func(*line) bool { return true })
	}
	known.add(w.lines, func(l *line) bool { return restored && !l.present() })
	near := make([]pool, len(hunks))
	for i, h := range hunks {
		near[i] = pool{}
		near[i].add(w.lines[h.start:h.end], (*line).owed)
	}
	w.insert(hunks, func(h int, text lines.Line) *line {
		for _, p := range []pool{near[h], known} {
			if l := p.take(text); l != nil {
				return l
			}
		}
		l := &line{Line: text, later: true}
		for _, old := range hunks[h].old {
			old.replaced = old.replaced || !l.blank()
		}
		return l
	})
}

// revert takes in the very text that undoing gives, without a diff, which could mistake a line for its twin.
func (w *weave) revert() {
	kept := w.kept()
	for _, l := range w.lines {
		if l.owed() {
			l.removed = 0
		} else if l.present() {
			l.gone = !kept[l]
		}
	}
}

// A pool has lines that a new one may turn out to be, by their text.
type pool map[string][]*line

func (p pool) add(some []*line, fits func(*line) bool) {
	for _, l := range some {
		if fits(l) {
			p[l.Text] = append(p[l.Text], l)
		}
	}
}

// take returns an old line for its new place, or nil.
func (p pool) take(text lines.Line) *line {
	for len(p[text.Text]) > 0 {
		old := p[text.Text][0]
		if p[text.Text] = p[text.Text][1:]; !old.moved {
			old.moved, old.gone, old.removed = true, true, 0
			return &line{Line: text, added: old.added, later: old.later}
		}
	}
	return nil
}
