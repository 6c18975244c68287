package history_test

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ohmem/sync/internal/history"
	"ohmem/sync/internal/note"
)

// A history is spelled as words, one for each revision, in the order that this machine met them:
//
//	a=pq         the log has revision a of n.md, with the lines p and q
//	+b<a=p       a draft whose parent is a
//	c<a,b        a tombstone, for it has no text
//	d<a~b,c=p    an entry that skips the drafts b and c
//	e<a>z        n.md was moved to z.md,
//	z/f=pq>n     and z.md came from n.md
//	g<e=p:merge  a kind other than a save
//
// The first is made at minute 1, the next at minute 2, and so on. The line K stands for a credential.
var revisionWord = regexp.MustCompile(`^\+?(?:(\w+)/)?(\w+)(?:<([\w,]*))?(?:~([\w,]+))?(=\w*)?(?:>(\w+))?(?::(\w+))?$`)

func parse(word string) (rev note.Revision, body []byte) {
	part := revisionWord.FindStringSubmatch(word)
	rev = note.Revision{
		Path: cmp.Or(part[1], "n") + ".md", ID: id(part[2]), Parents: ids(part[3]), Supersedes: ids(part[4]),
		Kind: cmp.Or(note.Kind(part[7]), note.Save),
	}
	if part[5] != "" {
		body = text(part[5][1:])
		rev = rev.WithBody(body)
	}
	if part[6] != "" {
		rev.Move = part[6] + ".md"
	}
	return rev, body
}

func id(name string) (id note.ID) {
	copy(id[:], name)
	return id
}

func ids(list string) (all []note.ID) {
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		all = append(all, id(name))
	}
	return all
}

func text(letters string) (body []byte) {
	for _, letter := range letters {
		body = append(body, strings.Replace(string(letter), "K", "AKIA"+"Q3ZT7WM2"+"XJ5RB6NH", 1)+"\n"...)
	}
	return body
}

func letters(body []byte) string { return strings.ReplaceAll(string(body), "\n", "") }
func stem(path string) string    { return strings.TrimSuffix(path, ".md") }
func minute(n int) time.Time     { return time.Unix(1e9, 0).Add(time.Duration(n) * time.Minute) }

func spell(ids ...note.ID) string {
	return join(ids, ",", func(id note.ID) string { return strings.TrimRight(string(id[:]), "\x00") })
}

func spellAll(revs history.Version) string { return spell(revs.IDs()...) }

func join[T any](items []T, separator string, word func(T) string) string {
	var words []string
	for _, item := range items {
		words = append(words, word(item))
	}
	return strings.Join(words, separator)
}

// when returns word if a condition holds, and otherwise nothing.
func when(condition bool, word string) string {
	if condition {
		return word
	}
	return ""
}

// A vault is one machine's notes, in memory. Its Editor is that of n.md.
type vault struct {
	history.Editor
	t       *testing.T
	editors map[note.Name]history.Editor
	bodies  map[note.Hash][]byte
	order   uint64
	minutes int
}

func newVault(t *testing.T, words string) *vault {
	v := &vault{t: t, editors: map[note.Name]history.Editor{}, bodies: map[note.Hash][]byte{}}
	v.Editor = v.edit("n.md")
	return v.play(words)
}

func (v *vault) edit(path string) history.Editor {
	name := note.NameOf(path)
	if _, ok := v.editors[name]; !ok {
		s := store{v, map[note.ID]history.Revision{}}
		v.editors[name] = history.Edit(new(history.New(history.State{Name: name}, s)), s)
	}
	return v.editors[name]
}

// play adds revisions. The note's own file is checked out after each; siblings are not.
func (v *vault) play(words string) *vault {
	for word := range strings.FieldsSeq(words) {
		rev, body := parse(word)
		v.minutes++
		if rev.Time = minute(v.minutes); word[0] == '+' {
			e := v.edit(rev.Path)
			e.SetBaseline(history.Baseline{Path: rev.Path, Rev: e.Draft(rev, body).ID, Body: rev.Body}, false)
		} else {
			v.pull(rev, body)
		}
	}
	return v
}

func (v *vault) pull(entry note.Revision, body []byte) {
	e := v.edit(entry.Path)
	v.bodies[entry.Body] = body
	if _, _, err := e.Ingest(entry); err != nil {
		v.t.Fatalf("%s %v", spell(entry.ID), err)
	}
	for _, step := range e.Plan() {
		if step.From.Path = entry.Path; !step.Sibling {
			e.SetBaseline(step.Baseline(), false)
		}
	}
	e.DropUndone()
}

// outgoing returns the entries that a push would add to the log, in order of note.
func (v *vault) outgoing() (entries []note.Revision) {
	for _, name := range slices.Sorted(maps.Keys(v.editors)) {
		if e := v.editors[name]; e.Pending() {
			for _, tip := range e.Tips() {
				entries = append(entries, e.Outgoing(tip.Revision)...)
			}
		}
	}
	return entries
}

func (v *vault) versions() string { return join(v.Versions(), " ", spellAll) }

// A store is the Store and the Writer of one note.
type store struct {
	vault     *vault
	revisions map[note.ID]history.Revision
}

func (s store) Revisions() []history.Revision       { return slices.Collect(maps.Values(s.revisions)) }
func (s store) Other(path string) *history.Note     { return s.vault.edit(path).Note }
func (s store) Edit(name note.Name) history.Editor  { return s.vault.edit(string(name)) }
func (s store) PutRevision(rev history.Revision)    { s.revisions[rev.ID] = rev }
func (s store) PutBody(hash note.Hash, body []byte) { s.vault.bodies[hash] = body }
func (s store) Drafted(history.Revision)            {}
func (s store) Changed()                            {}

func (s store) Revision(id note.ID) (history.Revision, bool) {
	rev, ok := s.revisions[id]
	return rev, ok
}

func (s store) Body(hash note.Hash) ([]byte, bool) {
	body, ok := s.vault.bodies[hash]
	return body, ok
}

func (s store) NextOrder() uint64 {
	s.vault.order++
	return s.vault.order
}

// Stamp names a revision that has no id "new".
func (s store) Stamp(rev note.Revision) note.Revision {
	rev.ID = cmp.Or(rev.ID, id("new"))
	return rev
}

type row struct{ name, history, want string }

// check asks one question of each row's history.
func check(t *testing.T, ask func(*vault) string, rows []row) {
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			if got := ask(newVault(t, row.history)); got != row.want {
				t.Errorf("after %s: got %q, want %q", row.history, got, row.want)
			}
		})
	}
}
