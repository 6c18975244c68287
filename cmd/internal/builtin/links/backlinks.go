package links

import (
	"encoding/hex"
	"path"
	"slices"
	"strings"
	"sync"

	"ohmem/cmd/internal/builtin/note"
)

// Backlinks returns the other notes, sorted, that have a link for which Follow gives a note. A link to a
// folder does not count for the notes in it.
func (t Tree) Backlinks(target string) (sources []string) {
	aliases := note.Aliases(t.Text(target))
	called, inside := namesOf(target, aliases), key(target)+"/"
	layout := sync.OnceValue(func() layout { return t.layOutFor(target, aliases) })
	for _, source := range t.Notes {
		// From ops/a.md, a link to "." reaches ops.md without naming it.
		text, unnamed := t.Text(source), strings.HasPrefix(folded(source), inside)
		if source != target && (unnamed || called.mayBeLinkedIn(text)) && layout().leads(source, parse(text), target) {
			sources = append(sources, source)
		}
	}
	slices.Sort(sources)
	return sources
}

// layOutFor spares reading every note's aliases, since those of others never keep a link from the target.
func (t Tree) layOutFor(target string, aliases []string) layout {
	l := layOut(t)
	l.names.byAlias = map[string][]string{}
	for _, alias := range aliases {
		l.names.byAlias[key(alias)] = []string{target}
	}
	return l
}

func (l layout) leads(source string, written []writtenLink, target string) bool {
	return slices.ContainsFunc(written, func(w writtenLink) bool {
		notes, _ := l.resolve(source, w.from(source))
		return slices.Contains(notes, target)
	})
}

// from reads a link as the page does: one that leaves the notes goes by its file's name, if that is a note's.
func (w writtenLink) from(source string) Link {
	switch place := beside(source, w.target); {
	case w.wiki:
		return Link{Name: w.target}
	case !isOutside(place):
		return Link{Path: place}
	case strings.EqualFold(path.Ext(place), ".md"):
		return Link{Name: path.Base(place)}
	}
	return Link{}
}

// noteNames are the keys of which a link to one note must have one: its file's name and its aliases.
type noteNames []string

func namesOf(target string, aliases []string) noteNames {
	names := noteNames{path.Base(key(target))}
	for _, alias := range aliases {
		names = append(names, key(alias))
	}
	return names
}

// mayBeLinkedIn is never wrongly false. It looks only at lines with the signs of a link, and at the next
// line where an address may have been put there.
func (n noteNames) mayBeLinkedIn(text string) bool {
	if !hasLinkSigns(text) {
		return false
	}
	continued := false
	for line := range strings.Lines(text) {
		if (continued || hasLinkSigns(line)) && n.spelledIn(line) {
			return true
		}
		line = strings.TrimSpace(line)
		continued = strings.HasSuffix(line, "](") || strings.HasSuffix(line, "]:")
	}
	return false
}

// spelledIn tries a line at each stage of decoding, since a wiki link goes through none and a path may stop at either.
func (n noteNames) spelledIn(line string) bool {
	if n.in(line) {
		return true
	}
	if strings.ContainsAny(line, `\&`) {
		if line = unescaped([]byte(line)); n.in(line) {
			return true
		}
	}
	return strings.Contains(line, "%") && n.in(percentDecoded(line))
}

func (n noteNames) in(line string) bool {
	line = folded(line)
	return slices.ContainsFunc(n, func(name string) bool { return strings.Contains(line, name) })
}

// percentDecoded passes over a stray %, for which url.PathUnescape would refuse the whole line.
func percentDecoded(line string) string {
	pieces := strings.Split(line, "%")
	for i, piece := range pieces[1:] {
		if b, err := hex.DecodeString(piece[:min(2, len(piece))]); err == nil && len(b) == 1 {
			pieces[i+1] = string(b) + piece[2:]
		} else {
			pieces[i+1] = "%" + piece
		}
	}
	return strings.Join(pieces, "")
}
