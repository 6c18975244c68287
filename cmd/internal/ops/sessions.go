package ops

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ohmem/sync"
)

// A Session is one run of an agent, as its revisions tell of it.
type Session struct {
	ID      string    `json:"id"`
	Agent   string    `json:"agent,omitempty"`
	Author  string    `json:"author,omitempty"`
	Machine string    `json:"machine"`
	Branch  string    `json:"branch,omitempty"` // the last that it worked on
	First   time.Time `json:"first"`
	Last    time.Time `json:"last"`
	Notes   []string  `json:"notes"` // that it changed, sorted
}

// Sessions lists the sessions of a log, the one that was active last first.
func Sessions(log []sync.Revision) (sessions []Session) {
	for _, revisions := range Group(log, func(r sync.Revision) string { return r.Session }) {
		if revisions[0].Session != "" {
			sessions = append(sessions, SessionOf(revisions))
		}
	}
	slices.SortFunc(sessions, func(a, b Session) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.ID, b.ID)) })
	return sessions
}

// SessionOf sums up some revisions, which are given newest first.
func SessionOf(revisions []sync.Revision) Session {
	newest, notes := revisions[0], map[string]bool{}
	s := Session{ID: newest.Session, Machine: newest.Machine, First: newest.Time, Last: newest.Time}
	for _, r := range revisions {
		s.Agent, s.Author, s.Branch = cmp.Or(s.Agent, r.Agent), cmp.Or(s.Author, r.Author), cmp.Or(s.Branch, r.Branch)
		if r.Time.Before(s.First) {
			s.First = r.Time
		}
		if r.Time.After(s.Last) {
			s.Last = r.Time
		}
		notes[cmp.Or(r.MovedTo, r.Path)] = true
	}
	s.Notes = slices.Sorted(maps.Keys(notes))
	return s
}

// FindSession returns the whole id of the one session in a log whose id is, or else starts with, what was given.
func FindSession(log []sync.Revision, start string) (string, error) {
	found := map[string]bool{}
	for _, r := range log {
		for _, id := range sessionsIn(r) {
			if start != "" && strings.HasPrefix(id, start) {
				found[id] = true
			}
		}
	}
	const next = "`ohmem sessions` lists them"
	switch ids := slices.Sorted(maps.Keys(found)); {
	case len(ids) == 0:
		return "", &Failure{Kind: KindNotFound, Message: fmt.Sprintf("no revision is from a session whose id starts with %q", start), Next: next}
	case len(ids) > 1 && !found[start]:
		return "", WithHint(Invalid("%d sessions start with %q", len(ids), start), next)
	default:
		return ids[0], nil
	}
}

func sessionsIn(r sync.Revision) []string { return append(strings.Fields(r.SharedWith), r.Session) }

// Unclaimed returns the notes that were saved with nobody watching, on a session's machine and at about its
// time. An agent's own file tools leave such saves while the notes are not mounted.
func Unclaimed(log []sync.Revision, session string) []string {
	const margin = time.Hour
	own := slices.DeleteFunc(slices.Clone(log), func(r sync.Revision) bool { return r.Session != session })
	if len(own) == 0 {
		return nil
	}
	s := SessionOf(own)
	near := slices.DeleteFunc(Filter{Since: s.First.Add(-margin)}.Apply(log), func(r sync.Revision) bool {
		return r.Kind != sync.KindSave || r.Program != "" || r.Session != "" || r.Machine != s.Machine || r.Time.After(s.Last.Add(margin))
	})
	if len(near) == 0 {
		return nil
	}
	return SessionOf(near).Notes
}

// ShortSession abbreviates a session's id. Some agents begin it with the time, so it is longer than a revision's.
func ShortSession(id string) string { return fmt.Sprintf("%.13s", id) }

// A Filter selects revisions. A field that is not set lets all through.
type Filter struct {
	Since   time.Time
	Session string // the whole id
	Author  string // a part of the name, in any case
}

// Apply returns the revisions of a log that pass.
func (f Filter) Apply(log []sync.Revision) []sync.Revision {
	author := strings.ToLower(f.Author)
	return slices.DeleteFunc(slices.Clone(log), func(r sync.Revision) bool {
		return r.Time.Before(f.Since) || f.Session != "" && !slices.Contains(sessionsIn(r), f.Session) || !strings.Contains(strings.ToLower(r.Author), author)
	})
}
