package history_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/lines"
	"ohmem/sync/internal/note"
)

// A revision that starts with a star was made here and then published, which takes two minutes.
var published = regexp.MustCompile(`\*(\S+)`)

// drops returns the lines that a blind save of n.md is found to drop. A draft whose id starts with x is
// another session's.
func (v *vault) drops(saved string, now time.Time) string {
	foreign := func(rev history.Revision) bool { return strings.HasPrefix(spell(rev.ID), "x") }
	return join(history.Blind{Text: lines.Of(text(saved)), Now: now, Foreign: foreign}.Drops(v.Note, v.Own()), "", lines.Placed.String)
}

func TestABlindSaveDropsOnlyWhatOthersAdded(t *testing.T) {
	for _, c := range []struct{ name, history, unfetched, saved, want string }{
		{"another machine's line", "*a=p b<a=pq", "", "pz", "q"},
		{"it is kept", "*a=p b<a=pq", "", "pqz", ""},
		{"it is moved", "*a=p b<a=pq", "", "qp", ""},
		{"one's own line", "*a=p b<a=pq", "", "q", ""},
		{"another session's line", "+a=p +x<a=pq", "", "z", "q"},
		{"under one's own later saves", "*a=p b<a=pq +c<b=pqr +d<c=pqrs", "", "z", "q"},
		{"under many of them", "*a=p b<a=pq +c<b=pqr +d<c=pqs +e<d=pqt +f<e=pqu", "", "p", "q"},
		{"a correction that is undone", "*a=p1 b<a=p2", "", "p1z", "2"},
		{"a counter that moves on", "*a=p1 b<a=p2", "", "p3", ""},
		{"from several revisions", "*a=p b<a=pq *c<b=pqr d<c=spqr", "", "", "sq"},
		{"a second copy of one's own", "*a=p b<a=pp", "", "p", "p"},
		{"a whole note", "a=pq", "", "z", "pq"},
		{"a deleted note", "a=pq b<a", "", "z", ""},
		{"one's own text that another machine restored", "*a=p b<a c<b=p:restore", "", "z", ""},

		{"merged here", "*a=p +b<a=pq c<a=pr +d<b,c=pqr:merge", "", "z", "r"},
		{"merged elsewhere", "*a=p *b<a=pq c<a=pr d<b,c=pqr:merge", "", "z", "r"},
		{"taken in a resolution", "*a=p +b<a=pq c<a=pr +d<b,c=pr:resolution", "", "z", "r"},
		{"mine, chosen elsewhere", "*a=p *b<a=pq c<a=pr d<b,c=pq:resolution", "", "z", ""},
		{"put back once already", "*a=p b<a=pq +c<b=p +d<c=pq:merge", "", "p", "q"},

		{"in a text that was never fetched", "*a=p b<a=pq c<b=pqr", "pq", "z", "qr"},
		{"from a side that was never fetched", "*a=p *b<a=pq c<a=pr d<b,c=pqr:merge", "pr", "z", "r"},
		{"in a draft that the log skips", "*a=p c<a~b=pq", "", "z", "q"},
		{"the present text is missing", "*a=p b<a=pq", "pq", "z", ""},

		{"before a move made here", "*z/a=p z/b<a=pq +z/c<b>n +d=pq>z", "", "y", "q"},
		{"one's own, moved elsewhere", "*z/a=p z/b<a>n c=p>z", "", "y", ""},
		{"moved and added to", "*z/a=p z/b<a>n c=pq>z", "", "y", "q"},
		{"across a move that was never fetched", "*z/a=p z/b<a>n c=pq>z d<c=pqr", "pq", "y", "qr"},
		{"moved there and back", "*a=p b<a>z z/c=pq>n z/d<c>n e<b=pqr>z", "pq", "y", "qr"},
	} {
		v := newVault(t, published.ReplaceAllString(c.history, "+$1 $1"))
		if c.unfetched != "" {
			delete(v.bodies, note.Sum(text(c.unfetched)))
		}
		if got := v.drops(c.saved, minute(60)); got != c.want {
			t.Errorf("%s: after %s, saving %q drops %q, want %q", c.name, c.history, c.saved, got, c.want)
		}
	}
}

func TestLinesCountAsJustAddedForADay(t *testing.T) {
	const day = 24 * 60
	for _, c := range []struct {
		name, history string
		arrived, now  int // in minutes
		want          string
	}{
		{"both within a day", "*a=p b<a=pq c<b=pqr", 4, day + 2, "qr"},
		{"one is a day old", "*a=p b<a=pq c<b=pqr", 4, day + 3, "r"},
		{"both are", "*a=p b<a=pq c<b=pqr", 4, day + 4, ""},
		{"an old change that has just arrived", "*a=p b<a=pq", 5 * day, 5*day + 1, "q"},
		{"a day after it arrived", "*a=p b<a=pq", 5 * day, 6 * day, ""},
		{"an old note on a new machine", "a=pq", 5 * day, 5*day + 1, ""},
	} {
		v := newVault(t, published.ReplaceAllString(c.history, "+$1 $1"))
		file := v.File()
		file.Stat.Ctime = minute(c.arrived).UnixNano()
		v.SetBaseline(file, false)
		if got := v.drops("z", minute(c.now)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
