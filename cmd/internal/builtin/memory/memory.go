// Package memory is the plugin that gives agents their notes and people the
// Memory page, and that keeps the vault in sync.
package memory

import (
	"context"
	"strings"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/builtin/review"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// ID names the plugin in plugins.json.
const ID = "memory"

const (
	indexID = "memory-index"
	// loadedNote is the one that Claude Code reads by itself.
	loadedNote = "MEMORY.md"
	// keptSummaries is more than an index usually has lines.
	keptSummaries = 500
)

// Plugin returns the plugin's registrations for an open vault.
func Plugin(m *ops.Memory) plugin.Plugin {
	summaries, _ := lru.New[sync.RevisionID, string](keptSummaries) // it fails only for a size below 1
	n := notes{m, reader{m.Vault}, summaries}
	t := newTeller(n)
	return plugin.Plugin{
		ID:       ID,
		Tools:    []plugin.Tool{tool{n}.register()},
		Sections: []plugin.Section{{ID: indexID, Render: n.index, Tell: t.tell}},
		Pages:    []plugin.Page{page{n, review.Views{Memory: m}}.register()},
		Services: []plugin.Service{{ID: "synchronizer", Run: m.Vault.Run}, {ID: "search-index", Run: t.prepareSearches}},
	}
}

// notes is what the tool, the index and the page share.
type notes struct {
	*ops.Memory
	reader
	summaries *lru.Cache[sync.RevisionID, string]
}

// A source is a vault, or its plain files.
type source interface {
	Notes() []sync.Revision
	Text(sync.Revision) ([]byte, error)
}

// A reader lists notes.
type reader struct{ source source }

func (n notes) index(ctx context.Context) (string, error) { return n.indexFor(ctx, plugin.Turn{}) }

func (n notes) indexFor(ctx context.Context, turn plugin.Turn) (string, error) {
	if err := n.settle(ctx); err != nil {
		return "", err
	}
	return n.render(n.condition().For(turn)), nil
}

func (n notes) settle(ctx context.Context) error {
	n.Vault.Touch()
	return n.Vault.Settle(ctx)
}

// condition is all that an index says before it lists the notes.
func (n notes) condition() index.Vault {
	_, body, _ := n.Vault.Read(context.Background(), loadedNote, "") // it makes no request, and there may be no such note
	return index.Vault{Status: n.Status(), Stopped: n.Site.Stopped(), Overlong: note.LoadWarning(loadedNote, body), Now: time.Now()}
}

func (n notes) render(v index.Vault) string {
	v.Notes, v.Summary = n.Vault.Notes(), n.keptSummary
	return index.Render(v)
}

// keptSummary spares each session's start the reading of the same notes. An empty one may be due to an error.
func (n notes) keptSummary(r sync.Revision) string {
	summary, _ := n.summaries.Get(r.ID)
	if summary == "" {
		summary = strings.Clone(n.summary(r)) // or it would keep the whole text
		n.summaries.Add(r.ID, summary)
	}
	return summary
}

// summary is empty for a note that has just gone or cannot be read: a list goes on without it.
func (n reader) summary(r sync.Revision) string {
	body, _ := n.source.Text(r)
	return note.Summary(r.Path, body)
}
