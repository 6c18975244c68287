// Package views holds what the pages of the built-in plugins have in common:
// their addresses, and how they show revisions and long lists.
package views

import (
	"context"
	"fmt"
	"maps"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// Program is what history records for a change made on a page.
const Program = "ohmem page"

const rowsPerScreen = 50

// Memory addresses a view of the Memory page, about the note at path if that is not empty.
func Memory(view, path string) plugin.Target { return target("memory", view, path) }

// History addresses a view of the History page likewise.
func History(view, path string) plugin.Target { return target("history", view, path) }

func target(page, view, path string) plugin.Target {
	params := plugin.Params{"view": view, "path": path}
	maps.DeleteFunc(params, func(_, value string) bool { return value == "" })
	return plugin.Target{Page: page, Params: params}
}

// Settled returns the page with every view and action preceded by Vault.Settle.
func Settled(v *sync.Vault, p plugin.Page) plugin.Page {
	p.View = settled(v, p.View)
	for name, handle := range p.Actions {
		p.Actions[name] = settled(v, handle)
	}
	return p
}

func settled[T any](v *sync.Vault, f func(context.Context, plugin.Params) (T, error)) func(context.Context, plugin.Params) (T, error) {
	return func(ctx context.Context, p plugin.Params) (none T, err error) {
		v.Touch()
		if err := v.Settle(ctx); err != nil {
			return none, err
		}
		return f(ctx, p)
	}
}

// Paged returns the items of the screen that here's "from" selects, and a block that leads to its neighbours.
func Paged[T any](items []T, here plugin.Target) ([]T, []plugin.Block) {
	if len(items) <= rowsPerScreen {
		return items, nil
	}
	from, _ := strconv.Atoi(here.Params["from"]) // anything else is the start
	from = max(0, min(from, len(items)-1))
	to := min(from+rowsPerScreen, len(items))
	pager := plugin.Block{Text: fmt.Sprintf("%d to %d of %s", from+1, to, humanize.Comma(int64(len(items))))}
	if from > 0 {
		pager.Links = append(pager.Links, plugin.Link{Label: "Previous", To: here.With("from", strconv.Itoa(from-rowsPerScreen))})
	}
	if to < len(items) {
		pager.Links = append(pager.Links, plugin.Link{Label: "Next", To: here.With("from", strconv.Itoa(to))})
	}
	return items[from:to], []plugin.Block{pager}
}

// Side shows a revision as one side of a diff.
func Side(label string, r sync.Revision, body []byte) plugin.Side {
	text := note.Decode(body)
	side := plugin.Side{Label: label, Detail: byline(r), Text: text.String}
	if r.ID == "" {
		side.Detail = "The note did not exist"
	}
	if form := text.Form(); form != "" {
		side.Detail += " · " + form
	}
	return side
}

// byline says who did what in a revision, and when.
func byline(r sync.Revision) string {
	verb := "Saved"
	if r.MovedTo != "" {
		verb = "Moved to " + r.MovedTo
	} else if r.Deleted {
		verb = "Deleted"
	}
	return fmt.Sprintf("%s by %s, %s", verb, ops.Author(r), r.Time.Local().Format("2 Jan 2006 15:04"))
}

// Count gives a number of things, as "1 note" or "1,026 notes".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// Done is the outcome of an action that worked.
func Done(next *plugin.Target, format string, args ...any) plugin.Outcome {
	return plugin.Outcome{Message: fmt.Sprintf(format, args...), Tone: plugin.Good, Next: next}
}
