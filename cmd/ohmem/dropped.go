package main

import (
	"fmt"
	"slices"
	"strings"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/shell"
	"ohmem/sync"
)

const (
	quotedLines = 3   // of each note
	quotedWidth = 100 // characters
)

// printDropped lists the notes that have had lines dropped. Only status has them quoted,
// since the messages of other commands end up in logs.
func printDropped(o output, s sync.Status, quoted bool) {
	h := heading{
		label: o.paint(yellow, "dropped:"), summary: "lines of " + count(len(s.Dropped), "note"),
		hints: []string{droppedHint(s, quoted)}, whole: wholeStatus,
	}
	printList(o, h, s.Dropped, func(d sync.Dropped) {
		o.line("%s %s: a save here left out %s that another machine or agent session had just added",
			h.label, d.Path, count(len(d.Lines), "line"))
		if quoted {
			quoteDropped(o, d.Lines)
		}
	})
}

// quoteDropped masks the lines together, since a private key takes several.
func quoteDropped(o output, lines []string) {
	masked := strings.Split(sync.Mask(strings.Join(lines, "\n")), "\n")
	for _, line := range masked[:min(quotedLines, len(masked))] {
		o.line("  %s %s", o.paint(faint, "|"), clip(strings.ReplaceAll(line, "\t", "    ")))
	}
	if more := len(lines) - quotedLines; more > 0 {
		o.line("  %s", o.paint(faint, fmt.Sprintf("and %d more, which `ohmem status --json` gives", more)))
	}
}

func clip(line string) string {
	if runes := []rune(line); len(runes) > quotedWidth {
		return string(runes[:quotedWidth-1]) + "…"
	}
	return line
}

func droppedHint(s sync.Status, quoted bool) string {
	note := "NOTE"
	if len(s.Dropped) == 1 {
		note = shell.Quote(s.Dropped[0].Path)
	}
	hint := fmt.Sprintf("`ohmem resolve %s --merge` puts the lines back, and `ohmem resolve %[1]s --mine` accepts the loss", note)
	if slices.ContainsFunc(s.Dropped, func(d sync.Dropped) bool { return slices.Contains(s.Conflicts, d.Path) }) {
		hint = "settle the note's conflict first; then " + hint
	}
	if !quoted {
		hint += "; `ohmem status` shows them"
	}
	return hint
}

// describeSettledDrop says what a resolution did with a note's dropped lines, if it was about those.
func describeSettledDrop(resolved ops.Resolved, path string, choice sync.Choice) (string, bool) {
	drop, ok := ops.DropOf(sync.Status{Dropped: resolved.SettledDropped}, path)
	if choice == sync.MergeBoth {
		return "put back " + count(len(drop.Lines), "dropped line"), ok
	}
	return "accepted the loss of " + count(len(drop.Lines), "dropped line"), ok
}

// printStillDropped leads on from the conflicts that were settled to the same notes' dropped lines.
func printStillDropped(o output, resolved ops.Resolved) {
	all, named := sync.Status{Dropped: resolved.Dropped}, sync.Status{Conflicts: resolved.Remaining}
	for _, rev := range resolved.Settled {
		for _, path := range []string{rev.Path, rev.MovedTo} {
			if drop, ok := ops.DropOf(all, path); ok {
				named.Dropped = append(named.Dropped, drop.Dropped)
			}
		}
	}
	printDropped(o, named, false)
}
