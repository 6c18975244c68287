package history

import (
	"bytes"
	"errors"
	"slices"

	"ohmem/sync/internal/merge"
	"ohmem/sync/internal/note"
)

// maxTangles bounds how many sets of ancestors are merged to find one base. Each crossing of merges adds one.
const maxTangles = 200

// A text is that of a revision, or the merge of several.
type text struct {
	body    []byte
	of      []note.ID
	standIn bool // an older revision stood in for a base on the way to it
}

// A search finds what two parts started from.
type search struct {
	*merger
	logOnly bool // it uses no draft, so that every machine finds the same
	tangles int
}

type baseKey struct {
	ancestors note.ID
	logOnly   bool
}

type foundBase struct {
	text
	err error
}

// searchFor keeps to the log whenever another machine may be making the same merge.
func (m *merger) searchFor(a, b part) *search {
	return &search{merger: m, logOnly: !m.Asked && m.past.followsFromLog(a.Heads()) && m.past.followsFromLog(b.Heads())}
}

// followsFromLog reports whether some heads are published, or are automatic merges of what is.
func (n *Note) followsFromLog(heads Version) bool {
	follows := true
	n.walk(heads.IDs(), func(rev Revision) bool {
		follows = follows && (!rev.Draft() || rev.automatic())
		return follows && rev.Draft()
	})
	return follows
}

// bestMerge keeps to the log, unless this machine has drafts that show the log's answer to have
// the wrong lines. Another machine's merge may then differ, which makes a conflict of its own.
func (s *search) bestMerge(strength merge.Strength, ours, theirs text) (text, error) {
	fromLog, err := s.merge(strength, ours, theirs)
	if !s.logOnly || s.dry || !fromLog.standIn {
		return fromLog, err
	}
	exact, errExact := (&search{merger: s.merger}).merge(strength, ours, theirs)
	switch {
	case exact.standIn, errors.As(errExact, new(Missing)):
		return fromLog, err
	case err == nil && errExact == nil && !lacksLines(exact.body, fromLog.body) && !lacksLines(fromLog.body, exact.body):
		return text{fromLog.body, fromLog.of, false}, nil
	}
	return exact, errExact
}

// merge merges two texts against what they started from.
func (s *search) merge(strength merge.Strength, ours, theirs text) (text, error) {
	both := text{ours.body, slices.Concat(ours.of, theirs.of), ours.standIn || theirs.standIn}
	if bytes.Equal(ours.body, theirs.body) {
		return both, nil
	}
	common, standIn := s.common(ours.of, theirs.of)
	// Rule: An edit is not merged into another note that has taken the name.
	if s.past.replaced(ours.of, common, s.Asked) || s.past.replaced(theirs.of, common, s.Asked) {
		return text{}, Decline("a different note may have taken this name since the versions diverged")
	}
	if written, ok := onlyWritten(ours.body, theirs.body); ok {
		both.body = written
		return both, s.checkEmptied(ours, theirs, common)
	}
	base, err := s.base(common)
	if err != nil || s.dry {
		return both, err
	}
	both.standIn = both.standIn || standIn || base.standIn
	both.body, err = MergeText(strength, base.body, ours.body, theirs.body)
	return both, err
}

// checkEmptied declines unasked if a side wrote something before it was emptied. Another version
// may still have those lines, and would lose them to a merge that seems to have removed them.
func (s *search) checkEmptied(ours, theirs text, common Version) (err error) {
	if s.Asked {
		return nil
	}
	if !isEmpty(ours.body) {
		ours = theirs
	}
	s.past.walk(ours.of, func(rev Revision) bool {
		body, here := s.Body(rev.Body)
		if rev.HasBody() && !common.hasBody(rev.Body) && (!here || !isEmpty(body)) {
			err = Decline("one side added to the note and then emptied it")
		}
		return err == nil && !common.Has(rev.ID)
	})
	return err
}

// common returns the nearest common ancestors that can serve as a base, and whether they stand in for nearer ones.
func (s *search) common(ours, theirs []note.ID) (common Version, standIn bool) {
	common = s.past.nearestCommon(ours, theirs)
	if !slices.ContainsFunc(common, func(rev Revision) bool { return !s.serves(rev) }) {
		return common, false
	}
	common, _ = s.past.meet(ours, theirs, s.serves)
	return common, true
}

// serves reports whether a revision can be a base. The text of a draft cannot be fetched, so it has to be here.
func (s *search) serves(rev Revision) bool {
	if !rev.Draft() || s.logOnly || rev.Skipped() {
		return !rev.Draft()
	}
	_, here := s.Body(rev.Body)
	return here || s.Forgot(rev)
}

// base returns the text of some common ancestors. Only when asked are two notes with no common past merged,
// as if both had started from nothing.
func (s *search) base(common Version) (text, error) {
	common = slices.DeleteFunc(common, Revision.Deleted)
	switch {
	case len(common) == 0 && s.Asked:
		return text{}, nil
	case len(common) == 0:
		return text{}, Decline("the versions have no history in common")
	}
	key := baseKey{MergeID(common.IDs(), note.Hash{}), s.logOnly}
	found, known := s.bases[key]
	if !known {
		found.text, found.err = s.mergeAncestors(common)
		s.bases[key] = found
	}
	return found.text, found.err
}

// mergeAncestors merges each against what it has in common with those before. The result is never shown, so
// the merge is always the loose one.
func (s *search) mergeAncestors(ancestors Version) (text, error) {
	texts, err := s.texts(ancestors)
	if err != nil {
		return text{}, err
	}
	if len(texts) > 1 {
		s.tangles++
	}
	if s.tangles > maxTangles {
		return text{}, Decline("the versions' history has too many crossing merges")
	}
	merged := texts[0]
	for _, next := range texts[1:] {
		if merged, err = s.merge(merge.Loose, merged, next); err != nil {
			return text{}, err
		}
	}
	return merged, nil
}

// texts returns the text of each ancestor, or all of them that are Missing.
func (s *search) texts(ancestors Version) (texts []text, err error) {
	var missing Missing
	for _, rev := range ancestors {
		switch body, here := s.Body(rev.Body); {
		case here:
			texts = append(texts, text{body: body, of: []note.ID{rev.ID}})
		case s.Forgot(rev):
			return nil, Decline("the text that both started from was erased by ohmem forget")
		default:
			missing = append(missing, rev)
		}
	}
	if missing != nil {
		return nil, missing
	}
	return texts, nil
}
