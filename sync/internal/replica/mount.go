package replica

import (
	"os"
	"slices"

	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/settle"
)

// Do carries out one operation of a mount: it captures what op would destroy, runs act, and takes
// note of the result. Trouble with the cache never fails a file operation.
func (r *Replica) Do(op settle.Op, act func() error) (err error) {
	_ = r.locked(func() error {
		// Rule: A save that outlasts the grace keeps what its writer never saw.
		r.undoRemoval(op)
		saves, replacement := r.settler.Before(op)
		r.captureAll(saves)
		r.expect(replacement)
		if err = act(); err == nil {
			r.observe(op)
		} else if r.settler.Failed(op); !r.settler.Unsettled(replacement.Path) {
			r.expect(settle.Replacement{Path: replacement.Path})
		}
		return nil
	})
	return err
}

func (r *Replica) observe(op settle.Op) {
	if op.Kind == settle.Change {
		r.notice(op.Path)
		return
	}
	if op.Kind == settle.Read || op.Kind == settle.Open && op.Flags&(os.O_RDWR|os.O_TRUNC|os.O_CREATE) == os.O_RDWR {
		if rec, b := r.baselineAt(op.Path); rec != nil && b == &rec.file {
			r.readers.saw(op.By, rec)
			r.readers.bound(r.Alive)
		} else if b != nil {
			rec.sawSibling(b.rev)
		}
	}
	if op.Kind == settle.Unlink && r.owners[op.Path] != nil && r.cleaned() {
		r.swept[op.Path] = true // by the end of the grace, a command may have hidden the traces
	}
	r.captureAll(r.settler.After(op, r.Now()))
	if op.Kind == settle.Rename {
		r.noticeFolder(op.To)
		r.noticeFolder(op.Path)
	}
}

// Settled returns a note's text from the cache, if a file with this Stat certainly holds it.
func (r *Replica) Settled(path string, stat disk.Stat) (body []byte, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec, b := r.baselineAt(path)
	if b == nil || !b.sure || b.stat != stat || b.notice || r.settler.Unsettled(path) {
		return nil, false
	}
	return r.body(rec, b.body)
}

// Attach says that a mount now reports every change through Do, and is to be told of check-outs. With
// nil it says that the mount has ended.
func (r *Replica) Attach(listener func(paths []string)) error {
	r.announcing.Lock()
	defer r.announcing.Unlock()
	return r.locked(func() error {
		r.listener, r.news, r.meta.Mounted = listener, nil, listener != nil
		r.grow(writeCost)
		return r.flush()
	})
}

// Attached reports whether a mount reports every change.
func (r *Replica) Attached() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.listener != nil
}

func (r *Replica) report(path string) {
	if r.listener != nil && note.IsVisible(path) {
		r.news = append(r.news, path)
	}
}

// announce tells the mount what has changed, and returns only when it has heard all news so far.
func (r *Replica) announce() {
	r.announcing.Lock()
	defer r.announcing.Unlock()
	r.mu.Lock()
	listener, news := r.listener, r.news
	r.news = nil
	r.mu.Unlock()
	if len(news) > 0 {
		slices.Sort(news)
		listener(slices.Compact(news))
	}
}
