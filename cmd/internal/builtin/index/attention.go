package index

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/sync"
	"ohmem/sync/hint"
)

const (
	day        = 24 * time.Hour
	staleAfter = day     // before the start of today
	recentFor  = 3 * day // likewise
	listRoom   = 700     // bytes for each list that comes before the notes
)

// attention lists what needs it, with so much room for each list of notes.
func (v Vault) attention(room int) string {
	text := deletedByOthers(v.Status.DeletedByOthers, room) +
		conflicts(v.Status.Conflicts, room) + dropped(v.Status.Dropped, room) + held(v.Status.Held, room) + v.syncTrouble()
	if v.Overlong != "" {
		text += "- " + v.Overlong + "\n"
	}
	return text
}

// syncTrouble tells of a mount that has ended even where there is no sync to miss, since saves go unjudged without it.
func (v Vault) syncTrouble() string {
	text := syncTrouble(v.Status, v.today())
	if v.Stopped == nil || strings.Contains(text, v.Stopped.Error()) {
		return text
	}
	return text + fmt.Sprintf("- The %s. Tell the user: %s\n", note.Line(v.Stopped.Error(), 300), note.Line(hint.Of(v.Stopped), 300))
}

// deletedByOthers names no note, since the agent cannot read them, and always has room for the latest wipe.
func deletedByOthers(wipes []sync.Wipe, room int) string {
	const roomForOne = 600
	wipes = slices.Clone(wipes)
	slices.Reverse(wipes)
	return some(wipes, max(room, roomForOne), "- ", func(w sync.Wipe) string {
		return fmt.Sprintf("%s. Leave the choice to the user, and tell them: %s.", note.Line(ops.DescribeWipe(w), 100), ops.WipeHint(w))
	})
}

func conflicts(paths []string, room int) string {
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf("- %s in conflict: there is another version besides yours. Read the note with the `memory` tool "+
		"to see both, then settle it with the action `resolve`.\n", count(len(paths), "note")) +
		some(paths, room, "  - ", note.Name)
}

// dropped does not quote the lines, which may have been taken out for holding a secret.
func dropped(rows []sync.Dropped, room int) string {
	if len(rows) == 0 {
		return ""
	}
	return fmt.Sprintf("- %s with dropped lines: a save here left out what another machine or session had just added. The `memory` "+
		"tool's `resolve` puts them back with the choice `merge`; use `mine` only if the removal was meant. If the note has a conflict, resolve that first.\n",
		count(len(rows), "note")) +
		some(rows, room, "  - ", func(d sync.Dropped) string {
			return fmt.Sprintf("%s (%s)", note.Name(d.Path), count(len(d.Lines), "line"))
		})
}

func held(notes []sync.Held, room int) string {
	if len(notes) == 0 {
		return ""
	}
	var advice string // an open note has nothing wrong with it, and cannot be released
	if len(ops.AwaitingDecision(notes)) > 0 {
		advice = " Fix what you can, but only the user may allow a held note to sync."
	}
	text := fmt.Sprintf("- %s held back from sync.%s\n", count(len(notes), "note"), advice)
	reasons := ops.ByReason(notes)
	for _, alike := range reasons {
		text += heldFor(alike, room/len(reasons))
	}
	return text
}

// heldFor gives the way out for the notes that are held for one reason, and then the names that there is room for.
func heldFor(notes []sync.Held, room int) string {
	first := notes[0]
	reason, wayOut := strings.ReplaceAll(string(first.Reason), "_", " "), note.Line(first.Hint, 200)
	if len(notes) == 1 {
		return fmt.Sprintf("  - %s (%s): %s\n", note.Name(first.Path), reason, wayOut)
	}
	return fmt.Sprintf("  - %s (%s): %s\n", count(len(notes), "note"), reason, wayOut) +
		some(notes, room, "    - ", func(h sync.Held) string { return note.Name(h.Path) })
}

func syncTrouble(s ops.Status, today time.Time) string {
	const apart = "Notes are saved here, but other machines' changes are not arriving."
	synced := !s.LastSync.IsZero()
	switch {
	case ops.Halted(s.State):
		return fmt.Sprintf("- Sync has stopped: %s. %s Tell the user: %s\n", note.Line(s.Cause, 300), apart, advice(s))
	case s.State == sync.Disabled && !synced:
		return "" // a vault that was always local has nothing to miss
	case s.State == sync.Disabled:
		return fmt.Sprintf("- Sync has stopped: %s. %s If that is not intended, tell the user: %s\n", note.Line(s.Cause, 300), apart, advice(s))
	case synced && s.LastSync.Before(today.Add(-staleAfter)):
		return fmt.Sprintf("- Sync is stale: the last one was on %s, so notes may be out of date. Ask the user to run `ohmem sync`.\n", date(s.LastSync))
	case !synced && s.Remote != "":
		return "- These notes have not been synced yet, so other machines may have more. Ask the user to run `ohmem sync`.\n"
	}
	return ""
}

func advice(s ops.Status) string {
	if s.Hint == "" {
		return "run `ohmem status`"
	}
	return note.Line(s.Hint, 300)
}

func arrivals(notes []sync.Revision, today time.Time) string {
	var recent []sync.Revision
	for _, r := range notes {
		if !r.Local && r.Time.After(today.Add(-recentFor)) {
			recent = append(recent, r)
		}
	}
	slices.SortStableFunc(recent, newestFirst)
	return some(recent, listRoom, "- ", func(r sync.Revision) string {
		return fmt.Sprintf("%s (%s, %s)", note.Name(r.Path), note.Line(r.Machine, 40), date(r.Time))
	})
}

// some lists items until the room is used, and counts the rest.
func some[T any](items []T, room int, bullet string, line func(T) string) string {
	var b strings.Builder
	for i, item := range items {
		next := bullet + line(item) + "\n"
		if b.Len()+len(next) > room {
			fmt.Fprintf(&b, "%s(%d not listed)\n", bullet, len(items)-i)
			break
		}
		b.WriteString(next)
	}
	return b.String()
}

func newestFirst(a, b sync.Revision) int { return b.Time.Compare(a.Time) }

func date(t time.Time) string { return t.UTC().Format(time.DateOnly) }
