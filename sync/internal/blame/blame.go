// Package blame finds the revision that wrote each line of a note. It is pure.
//
// The lines start as claims on the present revision. Each revision, newest first, hands on those that one
// of its sources has too, and is left with the ones that it wrote.
package blame

import (
	"cmp"
	"maps"
	"slices"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

// A Past is the history of a note under all of its names.
type Past struct {
	texts   []history.Revision // newest first
	sources map[note.ID]history.Version
}

// PastOf copies what blame needs of a note, so that the texts can be read while the note goes on changing.
func PastOf(n *history.Note) Past {
	p := Past{sources: map[note.ID]history.Version{}}
	for _, name := range n.Names() {
		for _, rev := range name.Log() {
			if rev.HasBody() {
				p.texts, p.sources[rev.ID] = append(p.texts, rev), name.Sources(rev)
			}
		}
	}
	slices.SortFunc(p.texts, history.NewestFirst)
	return p
}

// A Line is a line of a note, and the revision that wrote it.
type Line struct {
	Text     string
	Revision history.Revision
	Gap      error // if set, an earlier revision may have written it, and this is why that cannot be read
}

// A claim says that a line of some revision is a line of the present text.
type claim struct{ at, present int }

// A suspect is a revision that has lines of the present text.
type suspect struct {
	history.Revision
	lines  []lines.Line
	claims []claim
}

type search struct {
	Past
	read     history.Reader
	suspects map[note.ID]*suspect
	result   []Line
}

// Lines returns the lines of a revision, each with its writer. A line that was moved within the note, or
// removed and brought back by a restore, is still its first writer's.
func (p Past) Lines(present history.Revision, read history.Reader) ([]Line, error) {
	s := search{Past: p, read: read, suspects: map[note.ID]*suspect{}}
	first, err := s.suspect(present)
	if err != nil {
		return nil, err
	}
	for i, line := range first.lines {
		s.result, first.claims = append(s.result, Line{Text: line.Text, Revision: present}), append(first.claims, claim{i, i})
	}
	s.suspects[present.ID] = first
	// The halves of a move are paired by a guess, so a damaged log could lead round in a circle.
	for patience := 4 * len(p.texts); len(s.suspects) > 0 && patience > 0; patience-- {
		s.question(slices.MinFunc(slices.Collect(maps.Values(s.suspects)), func(a, b *suspect) int {
			return history.NewestFirst(a.Revision, b.Revision)
		}))
	}
	return s.result, nil
}

func (s *search) suspect(rev history.Revision) (*suspect, error) {
	if known := s.suspects[rev.ID]; known != nil {
		return known, nil
	}
	body, err := s.read(rev)
	return &suspect{Revision: rev, lines: lines.Each(body)}, err
}

// question hands on the lines that a revision took from others, and credits it with the rest.
func (s *search) question(rev *suspect) {
	delete(s.suspects, rev.ID)
	sources := s.sources[rev.ID]
	gap := s.handBack(rev, sources)
	// A restore brings back old lines. So does a merge with one side here, from under the note's old name.
	if rev.Kind == note.Restore || rev.Kind == note.Merge && len(rev.Parents) == 1 {
		if older := slices.IndexFunc(s.texts, func(old history.Revision) bool { return old.Order < rev.Order }); older >= 0 {
			gap = cmp.Or(gap, s.handBack(rev, s.texts[older:]))
		}
	}
	for _, c := range rev.claims {
		s.result[c.present].Revision, s.result[c.present].Gap = rev.Revision, gap
	}
}

// handBack offers a revision's claims to some others in turn. In place of one whose text cannot be read it
// asks that one's sources, and returns why it had to.
func (s *search) handBack(rev *suspect, others []history.Revision) (gap error) {
	asked := map[note.ID]bool{rev.ID: true}
	for queue := slices.Clip(others); len(queue) > 0 && len(rev.claims) > 0; queue = queue[1:] {
		if asked[queue[0].ID] {
			continue
		}
		asked[queue[0].ID] = true
		source, err := s.suspect(queue[0])
		if err != nil {
			gap, queue = cmp.Or(gap, err), append(queue, s.sources[queue[0].ID]...)
		} else if rev.handTo(source); len(source.claims) > 0 {
			s.suspects[source.ID] = source
		}
	}
	return gap
}

func (rev *suspect) handTo(source *suspect) {
	place := match(rev.lines, source.lines)
	rev.claims = slices.DeleteFunc(rev.claims, func(c claim) bool {
		if place[c.at] >= 0 {
			source.claims = append(source.claims, claim{place[c.at], c.present})
		}
		return place[c.at] >= 0
	})
}
