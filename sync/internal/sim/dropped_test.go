package sim

import (
	"slices"
	"time"

	"ohmem/sync/internal/manifest"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
)

// justAdded is the "in the last day" for which the loss of another writer's line is reported.
const justAdded = 24 * time.Hour

// An author is who first saved a line.
type author struct {
	*save
	machine *machine
	hurt    bool // its disk was full
}

// A loss is a line that a blind save left out, and that must be listed for as long as it is missing.
type loss struct {
	note, line string
	act        int
}

// saveBlind has a new program or agent replace a note that it was never shown. With an n, it happens to
// keep the first lines.
func (m *machine) saveBlind(s step) {
	if !m.prepare(byTool) || len(m.shown(s.note).lines()) == 0 {
		return
	}
	now, p := m.view(s.note), m.p
	next := &save{over: now, text: now.text.first(s.n).with(m.newLine(), 0), by: m.newProcess()}
	if s.how == byAgent || s.how == rereading {
		next.session = m.newSession(byAgent)
		if next.by = m.hand(next.session); !m.prompt(next.session) || m.shown(s.note) != now.text || s.how == rereading && !m.show(s.note, next.by) {
			return
		}
	}
	missed := slices.DeleteFunc(now.text.without(next.text), func(line string) bool { return !m.foreign(s.note, line, next) })
	act, races := len(m.acts), m.races
	m.save(next, s.how)
	if hurt := m.hurt; p.dead || !m.settle() || hurt || m.races != races {
		return // Limit: "Only a mount sees every save", and only while it runs and has room.
	}
	for _, line := range missed {
		m.losses = append(m.losses, loss{s.note, line, act})
	}
	m.checkListed(m.p.replica.Summary().Dropped)
}

// foreign reports whether a line is the recent work of another machine or agent session than a save's.
func (m *machine) foreign(path, line string, s *save) bool {
	a, writing := m.authors[line], m.where(func(a act) bool { return slices.Contains(a.text.without(a.was), line) })
	// Limit: "gc and forget erase on purpose", and a lost cache loses history, which says who added a line.
	if a.save == nil || writing.count() != 1 || writing&m.on(path) == 0 || writing.first() < m.cached || m.collected || m.forgot {
		return false
	}
	since := m.on(path) >> writing.first() << writing.first()
	// Limit: a save that may have been made from either of two reads descends from neither, and so all of its
	// lines pass for its writer's.
	if since&^writing&m.twoReads != 0 {
		return false
	}
	for i := range since.all() {
		// Limit: a line is as old as the clocks of the machines that saved it say.
		if by := m.acts[i].by; by != 0 && m.dayAhead(by) {
			return false
		}
	}
	for _, entry := range m.entries(m.bucket.manifest) {
		if rev, _ := manifest.ParseEntry(entry); rev.Path == path && rev.Kind == note.Merge && m.dayAhead(rune(rev.Machine[0])) &&
			rev.Time.Add(-m.machine(rune(rev.Machine[0])).skew).After(a.began.Add(-time.Second)) {
			return false
		}
	}
	if a.machine != m {
		return m.own&writing == 0
	}
	// Only the mount that saw both saves, and had room to record them, knows their sessions.
	return !a.hurt && a.mount != nil && a.mount == m.mount() && (s.session.isAgentTo(a.mount) || a.session.isAgentTo(a.mount))
}

func (m *machine) dayAhead(of rune) bool { return m.skew-m.machine(of).skew > justAdded-time.Hour }

func (s *session) isAgentTo(mount *process) bool { return s != nil && s.heard == mount }

func listed(rows []replica.Dropped, path string) (lines []string) {
	for _, row := range rows {
		for _, line := range row.Lines {
			if row.Path == path {
				lines = append(lines, line+"\n")
			}
		}
	}
	return lines
}

// checkListed requires each loss to be listed, until the line may have been back or the note has gone.
// A line that was only dropped on purpose must not be.
func (m *machine) checkListed(rows []replica.Dropped) {
	for _, row := range rows {
		for _, line := range listed(rows, row.Path) {
			if by := m.dropping(line); by != 0 && by&^m.p.informed == 0 {
				m.fail(overlisted, "%s lists %s as dropped from %s", m, text(line), row.Path)
			}
		}
	}
	m.reviewLosses()
	for _, l := range m.losses {
		// A merge that carries the save across another machine's move takes the list along.
		if !slices.ContainsFunc(notes, func(path string) bool {
			return (path == l.note || m.merging && m.sources(path)&(1<<l.act) != 0) && slices.Contains(listed(rows, path), l.line)
		}) {
			m.fail(unlisted, "%s has lost %s from %s, and lists %v", m, text(l.line), l.note, rows)
		}
	}
}

func (m *machine) reviewLosses() {
	m.losses = slices.DeleteFunc(m.losses, func(l loss) bool {
		return m.forgot || m.shown(l.note) == absent || m.shown(l.note).has(l.line) ||
			m.where(func(a act) bool { return a.note == l.note && (a.text == absent || a.moved || a.text.has(l.line)) })&m.own>>l.act != 0
	})
}

// putBack asks for the lines that are listed as dropped from a note. No fault strikes meanwhile, because
// only the answer says where they went.
func (m *machine) putBack(s step) {
	if !m.prepare(byTool) || len(m.siblings(s.note)) > 0 {
		return
	}
	status := m.p.replica.Summary()
	v, lines := m.view(s.note), listed(status.Dropped, s.note)
	if len(lines) == 0 || slices.Contains(status.Conflicts, s.note) {
		return
	}
	armed, merging := m.faults, m.merging
	m.faults, m.merging = faults{}, true
	_, err := m.p.replica.Resolve(replica.Edit{Path: s.note, Program: "tool"}, replica.MergeBoth)
	if m.faults, m.merging = armed, merging; !m.succeeded(err) {
		return
	}
	got, want := m.shown(s.note), slices.Concat(v.text.lines(), lines)
	if !slices.Equal(slices.Sorted(slices.Values(got.lines())), slices.Sorted(slices.Values(want))) {
		m.fail(unrestored, "%s had %s=%s, asked for %q, and has %s", m, s.note, v.text, lines, got)
	}
	m.did(v, got)
}
