// Package views holds what the pages of the built-in plugins have in common:
// their addresses, and how they show revisions and long lists.
package views

import (
	"fmt"
	"maps"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"ohmem/cmd/internal/plugin"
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

// Paged returns the items of the screen that here's "from" selects, and a block that leads to its neighbours.
func Paged[T any](items []T, here plugin.Target) ([]T, []plugin.Block) {
	return PagedBy(rowsPerScreen, items, here)
}

// PagedBy is Paged with screens of another size.
func PagedBy[T any](size int, items []T, here plugin.Target) ([]T, []plugin.Block) {
	if len(items) <= size {
		return items, nil
	}
	from, _ := strconv.Atoi(here.Params["from"]) // anything else is the start
	from = max(0, min(from, len(items)-1))
	to := min(from+size, len(items))
	pager := plugin.Block{Text: fmt.Sprintf("%d to %d of %s", from+1, to, humanize.Comma(int64(len(items))))}
	if from > 0 {
		pager.Links = append(pager.Links, plugin.Link{Label: "Previous", To: here.With("from", strconv.Itoa(from-size))})
	}
	if to < len(items) {
		pager.Links = append(pager.Links, plugin.Link{Label: "Next", To: here.With("from", strconv.Itoa(to))})
	}
	return items[from:to], []plugin.Block{pager}
}

// Count gives a number of things, as "1 note" or "1,026 notes".
func Count(n int, noun string) string { return english.Plural(n, noun, "") }

// Done is the outcome of an action that worked.
func Done(next *plugin.Target, format string, args ...any) plugin.Outcome {
	return plugin.Outcome{Message: fmt.Sprintf(format, args...), Tone: plugin.Good, Next: next}
}

// Alert is a warning, with the link that leads to its remedy.
func Alert(label, detail, link string, to plugin.Target) plugin.Block {
	return plugin.Block{
		Status: &plugin.Status{Label: label, Tone: plugin.Warning, Detail: detail},
		Links:  []plugin.Link{{Label: link, To: to}},
	}
}
