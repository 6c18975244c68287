package merge

// A favourite is the best match so far. A tie leaves none.
type favourite struct {
	at    int
	score float64
}

func (f favourite) consider(at int, score float64) favourite {
	switch {
	case score > f.score:
		return favourite{at, score}
	case score == f.score:
		return favourite{none, score}
	}
	return f
}

// matchEdited links an old and a new line when each is the other's favourite.
func (s *side) matchEdited(base, other note, changed []span) {
	work, theirs := budget(32<<20), other.counts()
	for _, c := range changed {
		ofOld, ofNew := map[int]favourite{}, map[int]favourite{}
		likenesses(base, unmatched(s.fate, c.i, c.iEnd), s.note, unmatched(s.origin, c.j, c.jEnd), &work, func(p pair, score float64) {
			was, now := &base[p.i], &s.note[p.j]
			if s.standsIn(base, p) {
				score = max(score, alike)
			}
			if score < alike || !mayBecome(was, now) {
				return
			}
			if theirs[now.key] > 0 && theirs[was.key] > 0 {
				return // the other side has both, so they are two lines
			} else if theirs[now.key] > 0 {
				score++ // the other side made the same edit
			}
			ofOld[p.i], ofNew[p.j] = ofOld[p.i].consider(p.j, score), ofNew[p.j].consider(p.i, score)
		})
		for i, f := range ofOld {
			if f.at != none && ofNew[f.at].at == i {
				s.link(i, f.at)
			}
		}
	}
}

// standsIn reports whether a new line may be an old one whatever its words: both
// are code blocks, or the same line comes first under both.
func (s *side) standsIn(base note, p pair) bool {
	return base[p.i].kind == codeBlock || base[p.i+1].parent == p.i && s.note[p.j+1].parent == p.j && s.fate[p.i+1] == p.j+1
}

func mayBecome(was, now *line) bool {
	if was.kind == now.kind {
		return was.kind != field || was.label == now.label
	}
	return (was.kind == plain || was.isItem()) && (now.kind == plain || now.isItem())
}
