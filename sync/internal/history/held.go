package history

import (
	"slices"

	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/note"
)

// HeldTips returns the tips that wait to be allowed, with the one in the note's own file first.
func HeldTips(n *Note) (held []Tip) {
	for _, t := range n.state.Tips {
		switch {
		case t.Hold.Reason == "":
		case t.ID == n.state.File.Rev:
			held = slices.Insert(held, 0, t)
		default:
			held = append(held, t)
		}
	}
	return held
}

// accepted returns the texts whose findings do not hold a tip: its bases, and what the user allowed.
func accepted(n *Note, t Tip) func() [][]byte {
	return func() [][]byte { return textsOf(n, t.Bases, n.state.Allowed) }
}

// textsOf returns those texts of some revisions, and of some more hashes, that are here.
func textsOf(n *Note, ids []note.ID, hashes ...note.Hash) (texts [][]byte) {
	for _, id := range ids {
		rev, _ := n.Revision(id)
		hashes = append(hashes, rev.Body)
	}
	for _, hash := range hashes {
		if text, ok := n.Body(hash); ok && !hash.IsZero() {
			texts = append(texts, text)
		}
	}
	return texts
}

// Unseen returns as much of a tip's verdict as is news to someone who was shown the verdicts of some revisions.
func Unseen(n *Note, t Tip, shown []note.ID) hold.Verdict {
	if slices.Contains(shown, t.ID) {
		return hold.Verdict{}
	}
	body, ok := n.Body(t.Body)
	if !ok {
		return t.Hold
	}
	detail := hold.Unseen(body, accepted(n, t), textsOf(n, shown))
	if detail == "" && t.Hold.Reason.Screened() {
		return hold.Verdict{}
	}
	return hold.Verdict{Reason: t.Hold.Reason, Detail: detail}
}

// Hold keeps a tip from being published until it is allowed or replaced. Its findings stay in the verdict.
func (e Editor) Hold(id note.ID, reason hold.Reason) {
	e.state.Tips[e.tip(id)].Hold.Reason = reason
	e.w.Changed()
}

// Allow releases the tips that are held for what they contain, and reports whether there were any. The
// findings of the first are accepted in later saves too.
func (e Editor) Allow() bool {
	held := HeldTips(e.Note)
	for _, t := range slices.Backward(held) {
		e.state.Tips[e.tip(t.ID)].Hold, e.state.Allowed = hold.Verdict{}, t.Body
		e.w.Changed()
	}
	return len(held) > 0
}

// Rescreen judges the held tips again, since another version of ohmem may have stored their verdicts.
func (e Editor) Rescreen() {
	for _, t := range HeldTips(e.Note) {
		body, ok := e.Body(t.Body)
		// NUL bytes are the reason only if there is no other finding, and they rest on a base that may be gone.
		if !ok || t.Hold.Reason == hold.NULBytes {
			continue
		}
		verdict := hold.Screen(body, accepted(e.Note, t))
		if !t.Hold.Reason.Screened() {
			verdict.Reason = t.Hold.Reason
		}
		if verdict != t.Hold {
			e.state.Tips[e.tip(t.ID)].Hold = verdict
			e.w.Changed()
		}
	}
}
