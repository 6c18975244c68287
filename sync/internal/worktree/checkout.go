package worktree

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"time"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/history"
	"ohmem/sync/internal/hold"
	"ohmem/sync/internal/ledger"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

const retryWrite = 5 * time.Second

// A Checkout is the one writer of notes.
type Checkout struct {
	*Tree
	merge   func(*ledger.Record) error
	purged  func(note.Revision) error
	blocked map[note.Name]obstacle
	erased  Freed
}

// An obstacle is why a note could not be checked out. It is reported until check-out gets past it.
type obstacle struct {
	hold.Held
	tried   time.Time // zero if trying again costs nothing
	changes uint64    // of the record, then
}

// NewCheckout returns the Checkout of a tree. It calls merge before it plans a note's files, and purged,
// unless that is nil, to erase what is kept elsewhere of the text that a purge forgets.
func NewCheckout(t *Tree, merge func(*ledger.Record) error, purged func(note.Revision) error) *Checkout {
	return &Checkout{Tree: t, merge: merge, purged: purged, blocked: map[note.Name]obstacle{}}
}

// Run makes the files of some notes what their heads call for, as far as the bodies are here. The notes
// share two commits. One that someone is writing stays due.
func (c *Checkout) Run(batch []*ledger.Record) error {
	err := c.prepare(batch)
	if err == nil {
		// The intents, and the text that they displace, are durable before any file is touched.
		err = c.ledger.Flush()
	}
	for _, rec := range batch {
		if err == nil && len(rec.Intents()) > 0 {
			err = c.ledger.Update(rec, c.carryOut)
		}
		if err == nil {
			err = c.eraseForgotten(rec)
		}
	}
	if err == nil {
		return c.ledger.Flush()
	}
	for _, rec := range batch {
		c.dropIntents(rec)
		c.ledger.SetDue(rec, true)
	}
	return err
}

// prepare captures the notes that are behind, plans their files and stages them.
func (c *Checkout) prepare(batch []*ledger.Record) error {
	var behind []*ledger.Record
	var paths []string
	for _, rec := range batch {
		if err := c.merge(rec); err != nil {
			return err
		}
		if err := c.ledger.Update(rec, c.finishIntents); err != nil {
			return err
		}
		switch {
		case !c.ledger.Behind().Has(rec):
			c.Unblock(rec)
			c.ledger.SetDue(rec, false)
		case len(rec.Intents()) == 0:
			behind, paths = append(behind, rec), append(paths, rec.Path())
		}
	}
	for i, err := range c.Capture(paths...) {
		rec := behind[i]
		if err != nil {
			c.ledger.SetDue(rec, errors.Is(err, ErrBusy))
			continue
		}
		if err := c.merge(rec); err != nil {
			return err
		}
		if err := c.ledger.Update(rec, c.plan); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkout) plan(e ledger.Editor) {
	steps := e.Plan()
	for c.adoptSibling(e, steps) {
		steps = e.Plan()
	}
	if slices.ContainsFunc(steps, func(s history.Step) bool { return s.Writes() && c.InUse(s.From) }) {
		c.Unblock(e.Record)
		if !slices.ContainsFunc(steps, func(s history.Step) bool { return c.settler.InUse(s.From.Path) }) {
			c.blocked[e.Name()] = obstacle{Held: keptOpen(e.Path(), settle.Process{})}
		}
		c.ledger.SetDue(e.Record, true)
		return
	}
	c.Unblock(e.Record)
	steps, missing := e.Feasible(steps)
	steps = slices.DeleteFunc(steps, func(s history.Step) bool { return c.awaitsNewName(e.Note, s) })
	for _, rev := range missing {
		c.Lacks(e.Record, rev.ID)
	}
	if err := c.stage(e, steps); err != nil {
		c.dropIntents(e.Record)
		c.block(e.Record, err)
	}
	c.ledger.SetDue(e.Record, false)
}

// awaitsNewName reports whether a step would remove a note that has moved, while its text has yet to be
// fetched for the new name. The note would be under neither for as long as that takes.
func (c *Checkout) awaitsNewName(n *history.Note, s history.Step) bool {
	if s.Sibling || !s.From.Exists() || !s.To.MovedAway() || s.To.Draft() || n.InConflict() {
		return false
	}
	to := n.MovedTo(s.To)
	if to == nil || to.File().Exists() {
		return false
	}
	return !slices.ContainsFunc(to.Heads(), func(head history.Revision) bool {
		_, here := to.Body(head.Body)
		_, absent := c.ledger.Absence(head.ID)
		return here || absent
	})
}

// stage turns steps into intents, and writes the files that those will put in place.
func (c *Checkout) stage(e ledger.Editor, steps []history.Step) error {
	versions := e.Versions()
	settled := len(versions) <= len(e.Siblings())
	for _, s := range steps {
		if !s.Writes() {
			c.relabel(e, s)
			continue
		}
		in := ledger.Intent{From: s.From, To: s.Baseline(), Staged: note.Staged(c.parts.NewID()), Sibling: s.Sibling}
		survives := slices.ContainsFunc(versions, func(v history.Version) bool { return v.Body() == s.From.Body })
		in.BackUp = !survives && (settled || !in.To.Exists())
		switch {
		case s.From.Exists() && !in.To.Exists():
			in.To.Stat.Mode = s.From.Stat.Mode // for its new name, if it has moved
		case s.From.Exists():
		case s.Sibling:
			in.To.Path = c.freeSibling(e.Record)
			delete(c.lastRead, in.To.Path)
		default:
			in.To.Path = s.To.Path
			if b := c.placeholder(in.To.Path); b.Exists() {
				b.Rev = s.From.Rev
				in.From, in.BackUp = b, false
			}
		}
		e.SetIntents(append(e.Record.Intents(), in))
		if err := c.create(e.Record, in, s.To); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkout) create(rec *ledger.Record, in ledger.Intent, of history.Revision) error {
	body, err := rec.Text(of)
	if err != nil || !in.To.Exists() {
		return err
	}
	if in.To.Notice {
		body = history.Notice(of)
	}
	c.unsynced[in.Staged] = true
	return c.dir.Create(in.Staged, body, modelFor(rec, in, of))
}

// modelFor returns the file whose mode a new one takes, so that a private note's text stays private: the one
// that it replaces, else the note that it lies beside, else the one that it was moved from.
func modelFor(rec *ledger.Record, in ledger.Intent, of history.Revision) disk.Stat {
	if like := cmp.Or(in.From.Stat, rec.File().Stat); like.Mode != 0 {
		return like
	}
	if from := history.CameFrom(&rec.Note, of); from != nil && from.File().Stat.Mode != 0 {
		return from.File().Stat
	}
	return in.From.Stat
}

func (c *Checkout) relabel(e ledger.Editor, s history.Step) {
	b := s.From
	b.Rev, b.Path = s.To.ID, cmp.Or(b.Path, s.To.Path)
	c.show(e, b, s.Sibling)
	if !s.Sibling && b.Exists() {
		c.parts.Readers.Equal(s.From.Rev, b.Rev)
	}
	if b.Rev.IsZero() {
		c.checkStray(b.Path)
	}
}

// show moves a baseline on, and forgets what only mattered while the files were as before.
func (c *Checkout) show(e ledger.Editor, b history.Baseline, sibling bool) {
	if !sibling && b.Exists() {
		c.parts.Readers.Arrived(e.Name())
	}
	c.setBaseline(e, b, sibling)
	if e.File().Stat.Size > 0 {
		e.ClearLoss()
	}
	e.DropUndone()
}

// freeSibling returns a name for a sibling that nothing has.
func (c *Checkout) freeSibling(rec *ledger.Record) string {
	for n := 1; ; n++ {
		name := note.Sibling(rec.Path(), n)
		_, err := c.dir.Stat(name)
		planned := slices.ContainsFunc(rec.Intents(), func(in ledger.Intent) bool { return in.To.Path == name })
		if err != nil && !planned && c.ledger.Owner(name) == nil && !c.settler.Unsettled(name) {
			return name
		}
	}
}

func (c *Checkout) block(rec *ledger.Record, err error) {
	if errors.Is(err, fs.ErrExist) {
		err = errors.New("a file, folder or link already has that name")
	}
	if !errors.Is(err, disk.ErrGone) {
		c.blocked[rec.Name()] = obstacle{hold.Explain(rec.Path(), hold.Unwritable, err.Error()), c.now(), rec.Changes()}
	}
}

// Lacks says that a note waits for a text. Unless the store lacks it too, it is simply yet to be fetched.
func (c *Checkout) Lacks(rec *ledger.Record, id note.ID) {
	if absence, ok := c.ledger.Absence(id); ok {
		c.blocked[rec.Name()] = obstacle{Held: hold.Explain(rec.Path(), hold.MissingBody, absence.Cause)}
	}
}

// Unblock forgets a note's obstacle.
func (c *Checkout) Unblock(rec *ledger.Record) { delete(c.blocked, rec.Name()) }

// Obstacle returns why a note that is behind could not be checked out.
func (c *Checkout) Obstacle(rec *ledger.Record) (hold.Held, bool) {
	o, blocked := c.blocked[rec.Name()]
	return o.Held, blocked && c.ledger.Behind().Has(rec)
}

// Obstacles lists the notes that could not be checked out, and those that wait for a program to close them.
func (c *Checkout) Obstacles() (all []hold.Held) {
	all = c.keptOpen()
	for name := range c.blocked {
		if h, blocked := c.Obstacle(c.ledger.Record(string(name))); blocked {
			all = append(all, h)
		}
	}
	return all
}

// JustFailed reports whether a note could not be written a moment ago, and has not changed since.
func (c *Checkout) JustFailed(rec *ledger.Record) bool {
	o := c.blocked[rec.Name()]
	return o.changes == rec.Changes() && c.now().Sub(o.tried).Abs() < retryWrite
}
