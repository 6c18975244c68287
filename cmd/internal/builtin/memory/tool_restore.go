package memory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

// restore takes the revision to go back to in To. As in every change, Revision is the one that the
// agent takes to be the present, so that a late or repeated call undoes nobody's work.
func (t tool) restore(ctx context.Context, r request) (string, error) {
	target, text, err := t.restoreTarget(ctx, r)
	if err != nil {
		return "", err
	}
	present, body, err := t.Vault.Read(ctx, r.Path, "")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return t.undelete(ctx, r, target)
	case err != nil:
		return "", err
	case target == "" && present.Kind == sync.KindRestore, target != "" && bytes.Equal(body, text):
		return t.changed(r, "Nothing more to restore in", present), nil
	case r.To == "" || r.Revision == "":
		return "", ops.WithHint(ops.Invalid("%s is not deleted, so nothing was done", note.Name(r.Path)),
			`to take it back, give the earlier revision as "to" and the present one as "revision"; history lists both`)
	}
	return t.rewind(ctx, r, r.edit(), target)
}

// restoreTarget returns the revision to go back to, or "" for the one before a deletion. A deleted note
// has no present text to protect, so Revision alone may name it.
func (t tool) restoreTarget(ctx context.Context, r request) (sync.RevisionID, []byte, error) {
	id, _ := unmarkPartial(cmp.Or(sync.RevisionID(r.To), r.Revision))
	if id == "" {
		return "", nil, nil
	}
	rev, text, err := t.version(ctx, r.Path, id)
	switch {
	case err != nil || !rev.Deleted:
		return rev.ID, text, err
	case r.To != "":
		return "", nil, ops.WithHint(ops.Invalid("revision %s is a deletion, and has no text", ops.Short(rev.ID)), "history lists the one before it")
	}
	return "", nil, nil
}

func (t tool) undelete(ctx context.Context, r request, target sync.RevisionID) (string, error) {
	if log, _ := t.Vault.Log(r.Path, 1); target == "" && len(log) > 0 && log[0].MovedTo != "" {
		return "", ops.WithHint(fmt.Errorf("%s was not deleted, but moved to %s", note.Name(r.Path), note.Name(log[0].MovedTo)), "move it back if need be")
	}
	e := r.edit()
	e.Base, e.Create = "", true
	return t.rewind(ctx, r, e, target)
}

func (t tool) rewind(ctx context.Context, r request, e sync.Edit, target sync.RevisionID) (string, error) {
	_, err := t.Vault.Restore(t.fetchingOnlyIfMounted(ctx), e, target)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return "", ops.WithHint(fmt.Errorf("the earlier text of %s is only in the store", note.Name(r.Path)), "`ohmem restore NOTE` fetches it")
	} else if err != nil {
		return "", err
	}
	rev, _, err := t.Vault.Read(ctx, r.Path, "")
	if err != nil {
		return "", err
	}
	return t.changed(r, "Restored", rev), nil
}
