package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func (t tool) write(ctx context.Context, r request) (string, error) {
	var converted string
	text, err := t.change(ctx, r, "Wrote", func(old note.Text) ([]byte, error) {
		if r.Revision == "" && old.String != "" && old.String != *r.Content {
			return nil, ops.WithHint(fmt.Errorf("%s already has text, so nothing was written", note.Name(r.Path)),
				"read it and write again with its revision, or use append or replace")
		}
		body, err := old.Encode(*r.Content)
		if err != nil {
			body, converted = []byte(*r.Content), "The note's old encoding could not hold this text, so it is now UTF-8.\n"
		}
		return body, nil
	})
	return text + converted, err
}

func (t tool) append(ctx context.Context, r request) (string, error) {
	if *r.Content == "" {
		return "", ops.Invalid("there is nothing to append: content is empty")
	}
	return t.change(ctx, r, "Appended to", func(old note.Text) ([]byte, error) {
		return orRewrite(old.Append(*r.Content))
	})
}

func (t tool) replace(ctx context.Context, r request) (string, error) {
	if _, _, err := t.Vault.Read(ctx, r.Path, ""); err != nil {
		return "", err
	}
	return t.change(ctx, r, "Changed", func(old note.Text) ([]byte, error) {
		switch first := strings.Index(old.String, r.Old); {
		case first < 0:
			return nil, ops.WithHint(fmt.Errorf("%s does not contain that text", note.Name(r.Path)), "read it again, and copy the passage exactly")
		case first != strings.LastIndex(old.String, r.Old):
			return nil, ops.WithHint(fmt.Errorf("%s contains that text more than once", note.Name(r.Path)), "include more of what surrounds it")
		case !old.Exact():
			return orRewrite(nil, fmt.Errorf("%s has bytes that are not text, which a replacement would alter", note.Name(r.Path)))
		}
		return orRewrite(old.Encode(strings.Replace(old.String, r.Old, *r.New, 1)))
	})
}

func orRewrite(body []byte, err error) ([]byte, error) {
	if err != nil {
		return nil, ops.WithHint(err, "nothing was changed; read the note and use write")
	}
	return body, nil
}

// change writes what edit makes of a note, on condition that the note is still
// as it was read. When another writer gets in between it starts again, unless
// the agent named the revision that it means to change.
func (t tool) change(ctx context.Context, r request, verb string, edit func(note.Text) ([]byte, error)) (string, error) {
	var lost error
	var tried sync.Edit
	for ctx.Err() == nil {
		current, old, err := t.Vault.Read(ctx, r.Path, "")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		e := r.edit()
		if r.Revision == "" {
			e.Base, e.Create = current.ID, err != nil
		}
		if e == tried { // nobody else wrote, so trying again would not end
			return "", lost
		}
		body, err := edit(note.Decode(old))
		if err != nil {
			return "", err
		}
		rev, err := t.Vault.Write(e, body)
		if err == nil {
			return t.changed(verb, rev), nil
		}
		if !errors.Is(err, sync.ErrOutdated) && !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		tried, lost = e, err
	}
	return "", ctx.Err()
}

func (t tool) changed(verb string, rev sync.Revision) string {
	return fmt.Sprintf("%s %s\nrevision: %s\n%s", verb, note.Name(rev.Path), ops.Short(rev.ID), t.warnings(rev.Path))
}

func (t tool) move(_ context.Context, r request) (string, error) {
	rev, err := t.Vault.Move(r.edit(), r.To)
	if err != nil {
		return "", err
	}
	return t.changed("Moved "+note.Name(r.Path)+" to", rev), nil
}

func (t tool) delete(_ context.Context, r request) (string, error) {
	rev, err := t.Vault.Delete(r.edit())
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Deleted %s. Its history keeps the text.\n%s", note.Name(rev.Path), t.warnings(rev.Path)), nil
}

func (t tool) resolve(ctx context.Context, r request) (string, error) {
	if d, ok := ops.DropOf(t.Vault.Status(), r.Path); ok && !d.Blocked {
		return t.resolveDropped(ctx, r, d)
	}
	var rev sync.Revision
	var err error
	switch {
	case r.Content != nil && r.Choice == "":
		rev, err = t.combine(ctx, r)
	case r.Content == nil && slices.Contains([]sync.Choice{sync.MergeBoth, sync.KeepMine, sync.TakeTheirs}, r.Choice):
		rev, err = t.Vault.Resolve(r.edit(), r.Choice)
	default:
		err = ops.Invalid("resolve needs either a choice (merge, mine or theirs) or content")
	}
	if errors.Is(err, sync.ErrConflict) {
		err = ops.WithHint(err, "nothing was changed; read both versions, and resolve with content that combines them")
	}
	if err != nil {
		return "", err
	}
	if left := t.LeftBy(r.Choice, r.Path); len(left) > 0 {
		return t.changed("Merged only some versions of", rev) + whyLeft(left), nil
	}
	return t.changed("Resolved", rev), nil
}

func whyLeft(siblings []sync.Version) string {
	var b strings.Builder
	for _, v := range siblings {
		fmt.Fprintf(&b, "not merged: %s: %s\n", note.Name(v.File), note.Line(v.Obstacle, longestHold))
	}
	return b.String()
}

func (t tool) combine(ctx context.Context, r request) (sync.Revision, error) {
	c, err := t.conflict(r.Path)
	if err != nil {
		return sync.Revision{}, err
	}
	if r.Revision == "" && !c.Mine.Revision.Deleted {
		return sync.Revision{}, ops.Invalid("resolve with content needs the revision that read gave for the note")
	}
	_, old, _ := t.Vault.Read(ctx, r.Path, "") // a deleted note has no form to keep
	body, err := orRewrite(note.Decode(old).Encode(*r.Content))
	if err != nil {
		return sync.Revision{}, err
	}
	e := r.edit()
	e.Create = r.Revision == ""
	// The edit is not Whole: keeping the agent's text would at once settle any conflict that it raised.
	rev, err := t.ResolveWith(e, body)
	if err == nil {
		t.Vault.Saw(r.agent, rev)
	}
	return rev, err
}

// explain adds to a refusal what the agent needs in order to try again.
func (t tool) explain(ctx context.Context, r request, err error) error {
	if !errors.Is(err, sync.ErrOutdated) || r.Revision == "" {
		return err
	}
	refusal := fmt.Sprintf("%s has changed since revision %s, so nothing was done", note.Name(r.Path), ops.Short(r.Revision))
	now, after, err := t.Vault.Read(ctx, r.Path, "")
	if errors.Is(err, fs.ErrNotExist) {
		return ops.WithHint(fmt.Errorf("%s: it was deleted or moved", refusal), "history says which; write without a revision to create it again")
	} else if err != nil {
		return err
	}
	refusal += fmt.Sprintf(". It is now at revision %s, by %s", ops.Short(now.ID), author(now))
	_, before, err := t.version(ctx, r.Path, r.Revision)
	diff := ops.Unified(ops.Short(r.Revision), ops.Short(now.ID), []byte(note.Decode(before).String), []byte(note.Decode(after).String))
	// A diff with a mask in it would invite the agent to write the mask over the real text.
	if err != nil || len(diff) > longestDiff || note.HasCredential(before) || note.HasCredential(after) {
		return ops.WithHint(errors.New(refusal), "read it again")
	}
	t.Vault.Saw(r.agent, now)
	return ops.WithHint(fmt.Errorf("%s:\n\n%s", refusal, diff), "keep these changes in your text, and repeat with revision %s", ops.Short(now.ID))
}
