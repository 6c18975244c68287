//go:build linux

package integration

import (
	"bytes"
	"os"
	"strings"
	"syscall"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"ohmem/integration/internal/rig"
)

const (
	theirLine  = "- deploys need a ticket from the desk"
	withTheirs = list + theirLine + "\n"
)

// rows gives the dropped lines of each note.
type rows map[string][]string

func wantDropped(t *testing.T, m *rig.Machine, want rows) {
	t.Helper()
	got := rows{}
	for _, row := range m.Status().Dropped {
		if got[row.Path] != nil {
			t.Errorf("%s has two rows", row.Path)
		}
		got[row.Path] = row.Lines
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("%s's dropped lines (-want +got):\n%s", m.Name, diff)
	}
}

// each gives some notes the same text.
func each(text string, names ...string) notes {
	all := notes{}
	for _, name := range names {
		all[name] = text
	}
	return all
}

// withTheirLine returns two machines in sync, of which a wrote some notes and b then added a line to each.
func withTheirLine(t *testing.T, names ...string) (a, b *rig.Machine) {
	a, b = inSync(t, rig.Folder(t), each(list, names...))
	b.WriteAll(each(withTheirs, names...))
	rig.Sync(b, a)
	return a, b
}

// writeBlindly saves a note from a new Unix session, which has seen nothing.
func writeBlindly(m *rig.Machine, note, text string) {
	m.Sh(`exec setsid -w sh -c 'printf %s "$2" >"$M/$1"' sh "$@"`, note, text)
}

func TestDroppedLinesAreListedUntilTheyAreSettled(t *testing.T) {
	t.Parallel()
	names := []string{"merged.md", "accepted.md", "by-hand.md", "deleted.md", "moved.md"}
	a, b := withTheirLine(t, names...)
	a.WriteAll(each(list+"- mine\n", names...))
	rig.Sync(a, b)
	want := rows{}
	for _, name := range names {
		want[name] = []string{theirLine}
	}
	wantDropped(t, a, want)
	wantDropped(t, b, nil) // though its log has the marks
	if !b.Log("merged.md")[0].DroppedLines {
		t.Error("the save is not marked in the other machine's log")
	}

	// A second save adds to the note's row, and a third that drops nothing leaves it.
	b.Write("merged.md", list+"- mine\n- later\n")
	rig.Sync(b, a)
	a.Write("merged.md", list+"- mine\n")
	second := a.Log("merged.md")[0].ID
	a.Write("merged.md", "# Renamed\n\n- first\n- mine\n")
	a.Write("by-hand.md", theirLine+"\n"+list)
	a.Sh(`cd "$M"; rm deleted.md; mv moved.md renamed.md`)
	wantDropped(t, a, rows{"merged.md": {theirLine, "- later"}, "accepted.md": {theirLine}, "renamed.md": {theirLine}})
	if got := a.Status().Dropped[1].Revision; got != second {
		t.Errorf("the row names revision %s, want %s", got, second)
	}

	a.Must("resolve", "merged.md", "renamed.md", "--merge")
	a.Must("resolve", "accepted.md", "--mine")
	rig.Sync(a, b)
	wantOnBoth(t, a, b, notes{
		"merged.md": "# Renamed\n\n- first\n" + theirLine + "\n- mine\n- later\n", "renamed.md": withTheirs + "- mine\n",
		"accepted.md": list + "- mine\n", "by-hand.md": theirLine + "\n" + list,
	})
	wantDropped(t, a, nil)

	// The marks of those saves make no row in a cache that is built again from the log.
	rig.Check(t, os.RemoveAll(a.StateDir()+"/cache"))
	rig.Sync(a)
	wantDropped(t, a, nil)
	if !a.Log("accepted.md")[0].DroppedLines {
		t.Error("the log has lost the mark")
	}
}

func TestADaemonListsDroppedLinesAndTheyOutliveIt(t *testing.T) {
	t.Parallel()
	rig.Need(t, "setsid")
	a, b := withTheirLine(t, "watched.md", "blind.md", "read.md")
	watcher := a.Command("ohmem", "sync", "--watch")
	rig.Check(t, watcher.Start())
	awaitSynced := func(note, text string) {
		rig.Until(t, "b has the save of "+note, func() bool { rig.Sync(b); return b.Read(note) == text })
	}
	a.Write("started.md", "started\n")
	rig.Until(t, "the watcher runs", func() bool { rig.Sync(b); return b.Files().Mention("started") })
	a.Write("watched.md", list)
	awaitSynced("watched.md", list)
	wantDropped(t, a, rows{"watched.md": {theirLine}})
	rig.Check(t, watcher.Process.Signal(syscall.SIGTERM))
	rig.Check(t, watcher.Wait())

	a.Mount()
	writeBlindly(a, "blind.md", list+"- mine\n")
	a.Sh(`exec setsid -w sh -c 'cat "$M/read.md"; printf %s "$1" >"$M/read.md"' sh "$1"`, list)
	a.Sh(`cd "$M"; mv watched.md moved.md`)
	want := rows{"moved.md": {theirLine}, "blind.md": {theirLine}}
	wantDropped(t, a, want)
	wantMentions(t, a.Unmount().Stderr, "dropped: blind.md")

	a.Mount()
	wantDropped(t, a, want)
	a.Must("resolve", "blind.md", "--merge")
	awaitSynced("blind.md", withTheirs+"- mine\n")
}

func TestSavesThatLoseNobodysLinesAreNotListed(t *testing.T) {
	t.Parallel()
	rig.Need(t, "setsid")
	for _, mode := range []string{"Plain", "Mounted"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			a, b := withTheirLine(t, "edited.md", "reordered.md", "trimmed.md", "resolved.md")
			a.Write("resolved.md", withTheirs+"- from a\n")
			b.Write("resolved.md", withTheirs+"- from b\n")
			b.Write("cron.md", "# Disk\nused: 41% at 10:00\n")
			exchange(a, b)
			if mode == "Mounted" {
				mountQuietly(a, b)
			}
			writeBlindly(a, "edited.md", strings.Replace(withTheirs, "desk", "manager", 1))
			writeBlindly(a, "reordered.md", "  "+theirLine+"\n\n"+list)
			writeBlindly(a, "trimmed.md", theirLine+"\n")
			for _, run := range []string{"1", "2"} {
				writeBlindly(a, "plan.md", map[string]string{"1": "old\n", "2": "new\n"}[run])
				writeBlindly(a, "cron.md", "# Disk\nused: 4"+run+"% at 10:0"+run+"\n")
				rig.Sync(a)
			}
			b.Sh(`cd "$M"; exec setsid -w mv resolved.conflict.md resolved.md`)
			exchange(b, a)
			wantDropped(t, a, nil)
			wantDropped(t, b, nil)
			if log := a.Must("log"); strings.Contains(log, "dropped") || !strings.Contains(log, "resolution") {
				t.Errorf("want a resolution, and no save marked:\n%s", log)
			}
		})
	}
}

func TestForgetErasesDroppedLines(t *testing.T) {
	t.Parallel()
	a, _ := withTheirLine(t, "keys.md")
	a.Write("keys.md", list)
	rig.Sync(a)
	stored := func() bool {
		files, err := rig.ReadTree(a.Home)
		rig.Check(t, err)
		return files.Mention(theirLine)
	}
	// After this, only the row has the line.
	a.Must("gc", "--keep", "0s")
	wantDropped(t, a, rows{"keys.md": {theirLine}})
	if !stored() {
		t.Fatal("the cache's files do not show the line, so this test cannot see it go")
	}
	a.Must("forget", "keys.md", "--yes")
	wantDropped(t, a, nil)
	if stored() {
		t.Error("the line is still stored")
	}
}

func TestDroppedLinesGoBackInTheNotesOwnEncoding(t *testing.T) {
	t.Parallel()
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	forms := map[string]func(string) string{
		"crlf.md":   crlf,
		"bom.md":    func(text string) string { return "\ufeff" + text },
		"latin1.md": strings.NewReplacer("é", "\xe9", "à", "\xe0").Replace,
		"utf16.md": func(text string) string {
			var b bytes.Buffer
			for _, unit := range utf16.Encode([]rune("\ufeff" + crlf(text))) {
				b.Write([]byte{byte(unit), byte(unit >> 8)})
			}
			return b.String()
		},
	}
	inEach := func(text string) notes {
		all := notes{}
		for name, form := range forms {
			all[name] = form(text)
		}
		return all
	}
	const theirs = "- un café\n- déjà vu\n"
	a, b := inSync(t, rig.Folder(t), inEach("- déjà vu\n"))
	b.WriteAll(inEach(theirs))
	b.Write("converted.md", forms["latin1.md"](theirs))
	rig.Sync(b, a)
	a.WriteAll(inEach("- déjà vu\n- mine"))
	a.Write("converted.md", forms["utf16.md"](theirs))
	want := rows{}
	for name := range forms {
		want[name] = []string{"- un café"}
	}
	wantDropped(t, a, want)
	a.Must(append([]string{"resolve", "--merge"}, inEach("").Names()...)...)
	files := inEach(theirs + "- mine")
	files["converted.md"] = forms["utf16.md"](theirs)
	a.Want(files)
}
