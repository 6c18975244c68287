package memory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func (t tool) write(ctx context.Context, r request) (string, error) {
	var converted, replaced string
	before, after, err := t.save(ctx, r, func(old note.Text) ([]byte, error) {
		if r.Revision == "" && old.String != "" && old.String != *r.Content {
			return nil, ops.WithHint(fmt.Errorf("%s already has text, so nothing was written", note.Name(r.Path)),
				"read it and write again with its revision, or use append or replace")
		}
		replaced = old.String
		body, err := old.Encode(*r.Content)
		if err != nil {
			body, converted = []byte(*r.Content), "The note's old encoding could not hold this text, so it is now UTF-8.\n"
		}
		return body, nil
	})
	if err != nil {
		return "", err
	}
	return t.changed(r, "Wrote", after) + converted + omissionWarning(omitted(replaced, *r.Content), before, after), nil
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
		place, found := old.Find(r.Old)
		switch {
		case !found:
			return nil, ops.WithHint(fmt.Errorf("%s does not contain that text", note.Name(r.Path)), "read it again, and copy the passage exactly")
		case place.Repeated:
			return nil, ops.WithHint(fmt.Errorf("%s contains that text more than once", note.Name(r.Path)), "include more of what surrounds it")
		case !old.Exact():
			return orRewrite(nil, fmt.Errorf("%s has bytes that are not text, which a replacement would alter", note.Name(r.Path)))
		}
		return orRewrite(old.Encode(old.String[:place.Start] + *r.New + old.String[place.End:]))
	})
}

func orRewrite(body []byte, err error) ([]byte, error) {
	if err != nil {
		return nil, ops.WithHint(err, "nothing was changed; read the note and use write")
	}
	return body, nil
}

// change saves an edit, and answers with the new revision.
func (t tool) change(ctx context.Context, r request, verb string, edit func(note.Text) ([]byte, error)) (string, error) {
	_, rev, err := t.save(ctx, r, edit)
	if err != nil {
		return "", err
	}
	return t.changed(r, verb, rev), nil
}

// save writes what edit makes of a note, on condition that the note is still
// as it was read. When another writer gets in between it starts again, unless
// the agent named the revision that it means to change.
func (t tool) save(ctx context.Context, r request, edit func(note.Text) ([]byte, error)) (before, after sync.Revision, _ error) {
	var lost error
	var tried sync.Edit
	for ctx.Err() == nil {
		current, old, err := t.Vault.Read(ctx, r.Path, "")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return before, after, err
		}
		e := r.edit()
		if r.Revision == "" {
			e.Base, e.Create = current.ID, err != nil
		}
		if e == tried { // nobody else wrote, so trying again would not end
			return before, after, lost
		}
		body, err := edit(note.Decode(old))
		if err != nil {
			return before, after, err
		}
		rev, err := t.Vault.Write(e, body)
		if !errors.Is(err, sync.ErrOutdated) && !errors.Is(err, fs.ErrExist) {
			return current, rev, err
		}
		tried, lost = e, err
	}
	return before, after, ctx.Err()
}

// changed passes on the mark of a partial read, since the agent still has not seen the rest.
func (t tool) changed(r request, verb string, rev sync.Revision) string {
	return fmt.Sprintf("%s %s\nrevision: %s\n", verb, note.Name(rev.Path), shownRevision(rev.ID, r.partial)) + t.warnings(rev.Path) + t.loadWarning(rev)
}

func (t tool) loadWarning(rev sync.Revision) string {
	body, _ := t.Vault.Text(rev)
	if warning := note.LoadWarning(rev.Path, body); warning != "" {
		return warning + "\n"
	}
	return ""
}

func (t tool) delete(_ context.Context, r request) (string, error) {
	rev, err := t.Vault.Delete(r.edit())
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Deleted %s. Its history keeps the text.\n%s", note.Name(rev.Path), t.warnings(rev.Path)), nil
}

// explain adds to a refusal what the agent needs in order to try again.
func (t tool) explain(ctx context.Context, r request, err error) error {
	if !errors.Is(err, sync.ErrOutdated) || r.Revision == "" {
		return err
	}
	if r.partial { // the changes would not show it the whole note, and so must not earn it a plain revision
		return ops.WithHint(fmt.Errorf("%s has changed since those lines were read, so nothing was done", note.Name(r.Path)), "read them again")
	}
	refusal := fmt.Sprintf("%s has changed since revision %s, so nothing was done", note.Name(r.Path), ops.Short(r.Revision))
	now, after, err := t.Vault.Read(ctx, r.Path, "")
	if errors.Is(err, fs.ErrNotExist) {
		return ops.WithHint(fmt.Errorf("%s: it was deleted or moved", refusal), "use history to see which, or write without a revision to create it again")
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
	return ops.WithHint(fmt.Errorf("%s:\n\n%s", refusal, diff), "%s, and repeat with revision %s", allowFor(r.Action), ops.Short(now.ID))
}

// allowFor says what to do about changes that came before an action.
func allowFor(action string) string {
	switch action {
	case "insert":
		return "count the lines again"
	case "restore":
		return "make sure that these changes should be undone too"
	}
	return "keep these changes in your text"
}
