package attention

import (
	"cmp"
	"fmt"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const (
	// maxMessage is in bytes, and fits in any system's pipe, so that writing one never waits for its reader.
	maxMessage = 4096
	mostNamed  = 5   // notes of each kind
	nameWidth  = 120 // characters
	textWidth  = 300
)

// Message is what the notify command reads: a line that sums up the news of the vault at root, and then each
// kind with some of its notes and the way out. It quotes no note.
func Message(root string, news sync.Status) string {
	m := message{root: root}
	m.add("ohmem: %s in %s", Count(news, Counts{}), note.Name(root))
	if ops.Halted(news.State) {
		m.add("halted: %s", note.Line(news.Cause, textWidth))
		m.hint(cmp.Or(note.Line(news.Hint, textWidth), "run `ohmem status`"))
	}
	for _, w := range news.DeletedByOthers {
		m.add("deleted: %s: %s", note.Line(ops.DescribeWipe(w), nameWidth), some(w.Notes, func(path string) string { return path }))
		m.hint(ops.WipeHint(w))
	}
	if len(news.Conflicts) > 0 {
		m.add("conflict: %s", some(news.Conflicts, func(path string) string { return path }))
		m.hint("`ohmem conflicts` shows the versions, and `ohmem resolve` settles them")
	}
	for _, held := range ops.ByReason(news.Held) {
		m.add("held (%s): %s", strings.ReplaceAll(string(held[0].Reason), "_", " "), some(held, func(h sync.Held) string { return h.Path }))
		m.hint(note.Line(held[0].Hint, textWidth))
	}
	if len(news.Dropped) > 0 {
		m.add("dropped: %s", some(news.Dropped, func(d sync.Dropped) string { return d.Path }))
		m.hint("`ohmem status` shows the lines, and `ohmem resolve NOTE --merge` puts them back")
	}
	return m.text
}

type message struct {
	root, text string
	full       bool
}

func (m *message) add(format string, args ...any) {
	const rest = "Run `ohmem status` in that project to see the rest.\n"
	switch line := fmt.Sprintf(format+"\n", args...); {
	case m.full:
	case len(m.text+line+rest) > maxMessage:
		m.text, m.full = m.text+rest, true
	default:
		m.text += line
	}
}

func (m *message) hint(text string) { m.add("hint: %s", From(m.root, text)) }

func some[T any](items []T, path func(T) string) string {
	var names []string
	for _, item := range items[:min(len(items), mostNamed)] {
		names = append(names, note.Line(note.Name(sync.Mask(path(item))), nameWidth))
	}
	if more := len(items) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
