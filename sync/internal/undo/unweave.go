package undo

import (
	"slices"
	"strings"

	"ohmem/sync/fence"
	"ohmem/sync/internal/lines"
)

// undone returns a text, which has the weave's present lines, without the changes. It fails if a line that has
// to be put back does not fit the text's encoding.
func (w *weave) undone(text []byte) ([]byte, bool) {
	var picks []lines.Pick
	kept, at := w.kept(), 0
	for _, l := range w.lines {
		switch {
		case l.owed():
			picks = append(picks, lines.Pick{Other: &l.Line})
		case kept[l]:
			picks = append(picks, lines.Pick{Own: at})
		}
		if l.present() {
			at++
		}
	}
	return lines.Compose(text, picks)
}

// kept returns the present lines that stay. A heading that was added stays too if all that is left under it is
// later work, which would otherwise fall under the heading before.
func (w *weave) kept() map[*line]bool {
	present, kept := w.those((*line).present), map[*line]bool{}
	replacing := w.replacing()
	for i, l := range present {
		kept[l] = kept[l] || l.added == 0
		if l.added == 0 || level(l) == 0 || replacing[l.added] || !onlyLater(section(present[i:])) {
			continue
		}
		kept[l] = true
		for _, beside := range present[max(0, i-1):min(len(present), i+2)] {
			kept[beside] = kept[beside] || beside.blank()
		}
	}
	return kept
}

func (w *weave) those(fit func(*line) bool) []*line {
	return slices.DeleteFunc(slices.Clone(w.lines), func(l *line) bool { return !fit(l) })
}

// replacing returns the hunks that removed a line which is still to be put back.
func (w *weave) replacing() map[int]bool {
	hunks := map[int]bool{}
	for _, l := range w.lines {
		hunks[l.removed] = hunks[l.removed] || l.owed() && !l.blank()
	}
	return hunks
}

// level is that of a heading, and 0 for any other line.
func level(l *line) int {
	if title := strings.TrimLeft(l.Text, "#"); strings.HasPrefix(title, " ") {
		return len(l.Text) - len(title)
	}
	return 0
}

// section returns the lines under the first, which is a heading.
func section(all []*line) []*line {
	for i, l := range all[1:] {
		if level(l) != 0 && level(l) <= level(all[0]) {
			return all[1 : i+1]
		}
	}
	return all[1:]
}

func onlyLater(section []*line) bool {
	left := slices.DeleteFunc(slices.Clone(section), func(l *line) bool { return l.added != 0 || l.blank() })
	return len(left) > 0 && !slices.ContainsFunc(left, func(l *line) bool { return !l.later })
}

// entangled reports whether later work touches the changes, so that lines cannot simply be taken out and put back.
func (w *weave) entangled() bool {
	replacing := w.replacing()
	var before *line // the last that is none of the changes'
	for _, l := range w.those(func(l *line) bool { return !l.blank() }) {
		edited := l.added != 0 && l.gone && !l.moved && (l.replaced || replacing[l.added])
		if edited || l.owed() && before != nil && before.gone {
			return true
		}
		if l.added == 0 && l.removed == 0 {
			before = l
		}
	}
	return w.builtOn()
}

// builtOn reports whether a later line belongs to a list item, a table or a block that was added.
func (w *weave) builtOn() bool {
	var last *line      // of those that were added, since any older line
	var open fence.Mark // of a block of code that was added
	var inBlock, inTable bool
	for _, l := range w.those(func(l *line) bool { return l.present() && !l.blank() }) {
		switch text := strings.TrimSpace(l.Text); {
		case l.added == 0 && l.later && (inBlock || inTable && text[0] == '|' || last != nil && indent(l) > indent(last)):
			return true
		case l.added == 0:
			last, inTable = nil, false
		case inBlock:
			last, inBlock = l, !open.ClosedBy(l.Text)
		default:
			last, open = l, fence.OpenedBy(l.Text)
			inBlock, inTable = open != "", text[0] == '|' && (inTable || strings.Trim(text, "|-: ") == "")
		}
	}
	return false
}

func indent(l *line) int { return len(l.Text) - len(strings.TrimLeft(l.Text, " \t")) }
