package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/views"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const (
	resultsPerCall = 100
	longestDiff    = 20_000 // bytes
	longestHold    = 10_000 // characters, which is room for every finding that several versions list
)

func (n reader) list(_ context.Context, r request) (string, error) {
	return results(n.under(r.Path), "note", r.Offset, func(rev sync.Revision) string {
		if summary := n.summary(rev); summary != "" {
			return note.Name(rev.Path) + ": " + summary
		}
		return note.Name(rev.Path)
	}), nil
}

func (n reader) under(folder string) []sync.Revision {
	return slices.DeleteFunc(n.source.Notes(), func(rev sync.Revision) bool {
		return folder != "" && !strings.HasPrefix(rev.Path+"/", folder+"/")
	})
}

func (t tool) history(_ context.Context, r request) (string, error) {
	log, err := t.Vault.Log(r.Path, 0)
	return results(log, "revision", r.Offset, func(rev sync.Revision) string {
		line := fmt.Sprintf("%s %s %s by %s", ops.Short(rev.ID), rev.Time.UTC().Format(time.RFC3339), note.Name(rev.Path), author(rev))
		if marks := ops.Marks(rev); len(marks) > 0 {
			line += " (" + note.Line(strings.Join(marks, ", "), 400) + ")"
		}
		return line
	}), err
}

// results lists one call's worth of items, and says how to get the next.
func results[T any](items []T, noun string, offset uint, line func(T) string) string {
	from := int(min(offset, uint(len(items))))
	to := min(from+resultsPerCall, len(items))
	var b strings.Builder
	b.WriteString(views.Count(len(items), noun) + "\n")
	for _, item := range items[from:to] {
		b.WriteString("- " + line(item) + "\n")
	}
	if to < len(items) {
		fmt.Fprintf(&b, "%d more: repeat with offset %d\n", len(items)-to, to)
	}
	return b.String()
}

// read answers with a header, an empty line, and then nothing but the note.
func (t tool) read(ctx context.Context, r request) (string, error) {
	rev, body, err := t.version(ctx, r.Path, r.Revision)
	if err != nil {
		return "", err
	}
	shown, err := r.passageOf(body)
	if err != nil {
		return "", err
	}
	header := fmt.Sprintf("path: %s\nrevision: %s\n%s", note.Name(r.Path), shownRevision(rev.ID, shown.partial), shown.header)
	if rev.Deleted {
		header += "deleted: by " + author(rev) + "\n"
	}
	if r.Revision == "" {
		header += t.warnings(r.Path)
	}
	if !shown.partial && sync.IsNote(r.Path) && t.isPresent(ctx, r, rev) {
		t.Vault.Saw(r.agent, rev)
	}
	return header + "\n" + shown.text, nil
}

// isPresent reports whether a read gave a file's present text, and not an old one.
func (t tool) isPresent(ctx context.Context, r request, rev sync.Revision) bool {
	if r.Revision == "" {
		return true
	}
	now, _, err := t.Vault.Read(ctx, r.Path, "")
	return err == nil && now.ID == rev.ID
}

// version is Vault.Read, except that without a mount it never uses the network.
func (t tool) version(ctx context.Context, path string, id sync.RevisionID) (sync.Revision, []byte, error) {
	rev, body, err := t.Vault.Read(t.fetchingOnlyIfMounted(ctx), path, id)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = ops.WithHint(fmt.Errorf("the text of revision %s is only in the store", ops.Short(id)),
			"`ohmem show NOTE@%s` fetches it", ops.Short(id))
	}
	return rev, body, err
}

// fetchingOnlyIfMounted returns, without a mount, a context that has ended, which stops only a request.
func (t tool) fetchingOnlyIfMounted(ctx context.Context) context.Context {
	if t.Site.Place().Mounted {
		return ctx
	}
	offline, cancel := context.WithCancel(ctx)
	cancel()
	return offline
}

// warnings has a line for each thing that keeps a note from being the same everywhere.
func (t tool) warnings(path string) string {
	var b strings.Builder
	status := t.Vault.Status()
	if slices.Contains(status.Conflicts, path) {
		c, _ := t.conflict(path)
		for _, theirs := range c.Theirs {
			fmt.Fprintf(&b, "conflict: %s has another version, by %s; read it, then use resolve\n", note.Name(theirs.File), author(theirs.Revision))
		}
	}
	b.WriteString(droppedWarning(status, path))
	for _, h := range status.Held {
		if h.Path == path {
			fmt.Fprintf(&b, "held back from sync: %s\n", note.Line(h.Detail+"; "+h.Hint, longestHold))
		}
	}
	return b.String()
}

func author(r sync.Revision) string { return note.Line(ops.Author(r), 100) }
