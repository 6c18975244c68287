package memory

import (
	"bytes"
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
			`to restore an earlier text, give its revision as "to" and the current one as "revision"; history lists both`)
	}
	return t.rewind(ctx, r, r.edit(), target)
}

// restoreTarget returns the revision to go back to, or "" for the one before a deletion.
func (t tool) restoreTarget(ctx context.Context, r request) (sync.RevisionID, []byte, error) {
	id, _ := unmarkPartial(sync.RevisionID(r.To))
	if id == "" {
		return "", nil, nil
	}
	rev, text, err := t.version(ctx, r.Path, id)
	if err == nil && rev.Deleted {
		return "", nil, ops.WithHint(ops.Invalid("revision %s is a deletion, and has no text", ops.Short(rev.ID)), "history lists the one before it")
	}
	return rev.ID, text, err
}

func (t tool) undelete(ctx context.Context, r request, target sync.RevisionID) (string, error) {
	log, err := t.Vault.Log(r.Path, 0)
	if err != nil {
		return "", err
	}
	if target == "" && len(log) > 0 && log[0].MovedTo != "" {
		return "", ops.WithHint(fmt.Errorf("%s was not deleted, but moved to %s", note.Name(r.Path), note.Name(log[0].MovedTo)), "use move to bring it back")
	}
	if err := r.checkLastRevision(log); err != nil {
		return "", err
	}
	e := r.edit()
	e.Base, e.Create = "", true
	return t.rewind(ctx, r, e, target)
}

// checkLastRevision accepts a deleted note's last text as well as its deletion, since delete answers with no revision.
func (r request) checkLastRevision(log []sync.Revision) error {
	last := slices.IndexFunc(log, func(rev sync.Revision) bool { return !rev.Deleted })
	if r.Revision == "" || last < 0 || slices.ContainsFunc(log[:last+1], r.names) {
		return nil
	}
	id := ops.Short(log[last].ID)
	return ops.WithHint(fmt.Errorf("%s was at revision %s when it was deleted, and not at the one given, so nothing was done", note.Name(r.Path), id),
		`repeat with revision %s to bring back its last text; only "to" chooses an earlier one`, id)
}

// names reports whether the request's revision is this very one.
func (r request) names(rev sync.Revision) bool {
	return strings.HasPrefix(string(rev.ID), strings.ToLower(string(r.Revision)))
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
