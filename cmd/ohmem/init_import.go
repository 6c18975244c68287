package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/setup"
	"ohmem/cmd/internal/shell"
	"ohmem/sync"
)

func (r *initRun) offerImport(ctx context.Context, agent setup.Target) error {
	notes, found := setup.FindNotes(agent, r.options)
	if !found {
		return nil
	}
	n, err := countUnimported(ctx, r.client, notes)
	if n == 0 || err != nil || !r.accepts(ctx, importOffer(agent, notes, n)) {
		return err
	}
	imported, err := daemon.Call(ctx, r.client, daemon.Import, daemon.ImportRequest{Dir: notes.Dir, Program: program})
	if err != nil {
		return err
	}
	r.changed = r.changed || len(imported.Added)+len(imported.Conflicts) > 0
	printImported(r.stdout, r.stderr, imported, notes.Dir)
	return nil
}

func importOffer(agent setup.Target, notes setup.AgentNotes, n int) offer {
	has := fmt.Sprintf("%s has %s for this project", agent.Title(), count(n, "note"))
	if !notes.Own {
		has = fmt.Sprintf("%s has %s that may include other projects' notes", agent.Title(), count(n, "note"))
	}
	return offer{
		question: fmt.Sprintf("%s, in %s. Everyone who shares this memory could read them. Import them?", has, notes.Dir),
		later:    fmt.Sprintf("%s; to bring them in, run `ohmem import %s`", has, shell.Quote(notes.Dir)),
		personal: !notes.Own,
	}
}

// countUnimported counts the files whose text the note of their name has never had. The history says
// so, and not the note, which may have been edited or deleted since an import.
func countUnimported(ctx context.Context, client daemon.Client, notes setup.AgentNotes) (n int, err error) {
	log, err := daemon.Call(ctx, client, daemon.Log, daemon.LogRequest{})
	if err != nil {
		return 0, err
	}
	history := map[string][]sync.Revision{}
	for _, revision := range log {
		history[revision.Path] = append(history[revision.Path], revision)
	}
	for name := range notes.Names() {
		text, err := os.ReadFile(filepath.Join(notes.Dir, name))
		importable := err == nil && len(text) <= sync.MaxNoteSize
		if importable && !slices.ContainsFunc(history[name], func(r sync.Revision) bool { return hasText(ctx, client, r, text) }) {
			n++
		}
	}
	return n, nil
}

// hasText goes by the size alone where the revision's text would have to be fetched, or is gone.
func hasText(ctx context.Context, client daemon.Client, r sync.Revision, text []byte) bool {
	switch {
	case r.Deleted || r.Size != int64(len(text)):
		return false
	case !r.Local && !r.Head:
		return true
	}
	read, err := daemon.Call(ctx, client, daemon.Read, daemon.ReadRequest{Path: r.Path, Revision: r.ID})
	return err != nil || bytes.Equal(read.Body, text)
}
