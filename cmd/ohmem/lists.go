package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

const (
	maxListed = 20 // the longest list that is printed whole
	examples  = 5  // how much is printed of a longer one
)

func isLong[T any](items []T) bool { return len(items) > maxListed }

// named returns the items that are printed of a list.
func named[T any](items []T) []T {
	if isLong(items) {
		return items[:examples]
	}
	return items
}

// A heading says what the items of a list have in common.
type heading struct {
	label   safe
	summary string   // stands for the items when there are many
	hints   []string // the ways out
	whole   string   // the command that lists them all
}

const (
	wholeStatus    = "ohmem status --json"
	wholeConflicts = "ohmem conflicts --json"
)

// printList prints a short list and then its ways out. A long one would push those off the screen, so it
// is summed up, with the ways out first.
func printList[T any](o output, h heading, items []T, printItem func(T)) {
	printHints := func() {
		for _, hint := range h.hints {
			o.hint(hint)
		}
	}
	if isLong(items) {
		o.line("%s %s", h.label, h.summary)
		printHints()
	}
	for _, item := range named(items) {
		printItem(item)
	}
	if isLong(items) {
		o.line("%s %s", h.label, andMore(len(items)-examples, h.whole))
	} else if len(items) > 0 {
		printHints()
	}
}

func andMore(n int, whole string) string {
	return "and " + humanize.Comma(int64(n)) + " more, which `" + whole + "` lists"
}

// printPaths is printList for paths, each followed by the same words.
func printPaths(o output, h heading, paths []string, words string) {
	printList(o, h, paths, func(path string) { o.line("%s %s%s", h.label, path, words) })
}

// printTrouble lists the conflicts, the held notes, and many deletions by someone else.
func printTrouble(o output, s sync.Status) {
	printPaths(o, heading{
		label: o.paint(red, "conflict:"), summary: count(len(s.Conflicts), "note"), whole: "ohmem conflicts",
		hints: []string{"`ohmem conflicts` shows the versions, and `ohmem resolve` settles them"},
	}, s.Conflicts, "")
	printHeld(o, "held:", s.Held, wholeStatus)
	for _, w := range s.DeletedByOthers {
		o.line("%s %s: %s", o.paint(yellow, "deleted:"), ops.DescribeWipe(w), someNames(w.Notes, wholeStatus))
		o.hint(ops.WipeHint(w))
	}
}

// someNames gives the first few paths in one line.
func someNames(paths []string, whole string) string {
	names := slices.Clone(paths[:min(len(paths), examples)])
	if more := len(paths) - len(names); more > 0 {
		names = append(names, andMore(more, whole))
	}
	return strings.Join(names, ", ")
}

// printApart lists siblings that do not merge with their notes, and why.
func printApart(o output, h heading, siblings []sync.Version) {
	h.summary, h.whole = count(len(siblings), "version"), wholeConflicts
	printList(o, h, siblings, func(v sync.Version) { o.line("%s %s: %s", h.label, v.File, v.Obstacle) })
}

// printHeld gives each reason a list of its own.
func printHeld(o output, label string, held []sync.Held, whole string) {
	for _, notes := range ops.ByReason(held) {
		h := heading{label: o.paint(yellow, label), summary: count(len(notes), "note") + " (" + reasonOf(notes[0]) + ")", whole: whole}
		for _, n := range named(notes) {
			if !slices.Contains(h.hints, n.Hint) {
				h.hints = append(h.hints, n.Hint)
			}
		}
		printList(o, h, notes, func(n sync.Held) { o.line("%s %s: %s", h.label, n.Path, cmp.Or(n.Detail, reasonOf(n))) })
	}
}

// namedHeld returns the notes that printHeld names, with their findings.
func namedHeld(held []sync.Held) (printed []sync.Held) {
	for _, notes := range ops.ByReason(held) {
		printed = append(printed, named(notes)...)
	}
	return printed
}

func reasonOf(h sync.Held) string { return strings.ReplaceAll(string(h.Reason), "_", " ") }

// printOthers gives one line to each kind of file that is not a note, since most are there on purpose.
func printOthers(o output, label string, others []sync.OtherFile, whole string) {
	for _, files := range ops.Group(others, func(f sync.OtherFile) sync.OtherKind { return f.Kind }) {
		var names []string
		for _, f := range files {
			names = append(names, f.Path)
		}
		o.line("%s %s: %s", o.paint(yellow, label), countOthers(len(files), files[0].Kind), someNames(names, whole))
	}
}

func countOthers(n int, kind sync.OtherKind) string {
	switch kind {
	case sync.OtherSymlink:
		return count(n, "symlink")
	case sync.OtherHidden:
		return english.Plural(n, "hidden file or folder", "hidden files or folders")
	default:
		return count(n, "file") + " other than Markdown"
	}
}
