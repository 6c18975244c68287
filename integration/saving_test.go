//go:build linux

package integration

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"ohmem/integration/internal/rig"
)

func TestEightProcessesAppendingLoseNoLine(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"log.md": "# Log\n"})
	a.Mount()
	a.Sh(`for p in 1 2 3 4 5 6 7 8; do
		(for i in $(seq 200); do echo "- $p says $i" >>"$M/log.md"; done) &
	done; wait`)
	rig.Sync(a, b)

	want := []string{"# Log\n"}
	for i := range 1600 {
		want = append(want, fmt.Sprintf("- %d says %d\n", 1+i/200, 1+i%200))
	}
	wantLines(t, b.Read("log.md"), want)
	wantOnBoth(t, a, b, notes{"log.md": b.Read("log.md")})
	if n := len(a.Log("log.md")); n > 160 {
		t.Errorf("1,600 appends made %d revisions", n)
	}
}

func TestANoteThatCameAndWentBeforeAPushIsNeverSent(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	a, b := inSync(t, store, notes{"keep.md": "kept\n"})
	mountQuietly(a)
	for _, step := range []string{`echo passing thought >scratch.md`, `mv scratch.md scratch2.md`, `rm scratch2.md`} {
		a.Sh(`cd "$M"; ` + step + `; ohmem status`)
	}
	rig.Sync(a, b)
	b.Want(notes{"keep.md": "kept\n"})
	if objects := store.Objects(t); objects.Mention("scratch") || objects.Mention("passing thought") {
		t.Errorf("the store has heard of it: %q", objects)
	}
}

func TestUnmountSendsTheLastSaveOrSaysThatItIsPending(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	a, b := inSync(t, proxy.Store, notes{"plan.md": "first\n"})
	a.Mount()
	a.Sh(`echo second >"$M/plan.md"; ohmem unmount`)
	rig.Sync(b)
	b.Want(notes{"plan.md": "second\n"})

	a.Mount()
	proxy.SetHook(rig.Fail(http.StatusServiceUnavailable, "ServiceUnavailable"))
	wantMentions(t, a.Sh(`echo third >"$M/plan.md"; ohmem unmount`), "1 note pending")
	proxy.SetHook(nil)
	rig.Sync(a, b)
	wantOnBoth(t, a, b, notes{"plan.md": "third\n"})
}

func TestASaveDuringAnUploadIsTheNextRevision(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]func(rig.Request) bool{"OfTheBody": rig.Request.IsUpload, "OfTheManifest": rig.Request.IsSwap} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := rig.NewProxy(t, rig.FakeS3(t))
			a, b := inSync(t, proxy.Store, notes{"plan.md": "first\n"})
			a.Mount()
			arrived, release := proxy.Hold(step)
			a.Write("plan.md", "second\n")
			rig.Until(t, "the upload has begun", arrived)
			a.Write("plan.md", "third\n")
			wantPlainHistory(t, a, "plan.md", 3)
			release()
			rig.Sync(a, b)
			wantOnBoth(t, a, b, notes{"plan.md": "third\n"})
		})
	}
}

func TestAnIncomingChangeWaitsForASaveInProgress(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": "first\n"}, func(t *testing.T, a, b *rig.Machine) {
		saving, err := os.Create(b.Path("plan.md"))
		rig.Check(t, err)
		defer saving.Close()
		fmt.Fprint(saving, "half of ")
		a.Write("plan.md", "from a\n")
		rig.Sync(a, b)
		fmt.Fprint(saving, "a save\n")
		rig.Check(t, saving.Close())
		rig.Eventually(t, func() error {
			if rig.Sync(b, a); len(a.Files()) < 2 {
				return fmt.Errorf("a has only %q", a.Files())
			}
			return nil
		})
		wantConflict(t, a, b, "plan", "from a\n", "half of a save\n")
	})
}

func TestSavesThatRaceACheckOutAreKept(t *testing.T) {
	start, changed := notes{}, notes{}
	for i := range 40 {
		start[fmt.Sprint(i, ".md")], changed[fmt.Sprint(i, ".md")] = "first\n", fmt.Sprintf("first\na changed %d.md\n", i)
	}
	mountedOrNot(t, start, func(t *testing.T, a, b *rig.Machine) {
		writer := startAgent(t, b)
		writer.read("0.md")
		a.WriteAll(changed)
		rig.Sync(a)
		pulled := make(chan rig.Result, 1)
		go func() { pulled <- b.Run("sync") }()
		var saved []string
		for i := 0; len(pulled) == 0 || i < len(start); i++ {
			saved = append(saved, fmt.Sprintf("b added %d\n", i))
			writer.do(appendTo, fmt.Sprint(i%len(start), ".md"), saved[i])
		}
		for name := range start {
			saved = append(saved, "a changed "+name)
		}
		rig.Sync(b, a)
		for _, files := range []notes{a.Files(), b.Files()} {
			for _, line := range saved {
				if !files.Mention(line) {
					t.Fatalf("%q is lost", line)
				}
			}
		}
	})
}

func TestAReaderAlwaysGetsOneWholeVersion(t *testing.T) {
	t.Parallel()
	version := func(letter byte) string { return strings.Repeat(string(letter), 10+int(letter%2)*200_000+int(letter)) }
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": version('a')})
	mountQuietly(a, b)
	reader := startAgent(t, b)
	var reading errgroup.Group
	reading.Go(func() error {
		for {
			text, err := reader.try(read, "plan.md", "")
			switch {
			case err != nil || text == version('g'):
				return err
			case text == "" || text != version(text[0]):
				return fmt.Errorf("read %d bytes: %.20q", len(text), text)
			}
		}
	})
	for _, letter := range []byte("bcdefg") {
		a.Write("plan.md", version(letter))
		rig.Sync(a, b)
	}
	b.Want(notes{"plan.md": version('g')})
	rig.Check(t, reading.Wait())
}

var longName = strings.Repeat("é", 123) + "x.md"

var awkwardNotes = notes{
	"crlf.md":              "one\r\ntwo\r\n",
	"bom.md":               "\xef\xbb\xbf# Title\n",
	"latin-1.md":           "caf\xe9\n",
	"utf-16.md":            "\xff\xfeh\x00i\x00\n\x00",
	"no final newline.md":  "end",
	"empty.md":             "",
	"a folder/déjà vu.md":  "accents\n",
	"🧠 ideas.md":           "emoji\n",
	"SHOUTING.MD":          "upper case\n",
	"caf\xe9.md":           "a name in Latin-1\n",
	`-"it's" 100% #1?\.md`: "punctuation\n",
	longName:               "250 bytes\n",
}

func TestAwkwardNotesArriveByteForByte(t *testing.T) {
	mountedOrNot(t, nil, func(t *testing.T, a, b *rig.Machine) {
		a.WriteAll(awkwardNotes)
		rig.Sync(a, b)
		wantOnBoth(t, a, b, awkwardNotes)
	})
}

func TestAConflictOnTheLongestNameGetsASibling(t *testing.T) {
	mountedOrNot(t, notes{longName: "first\n"}, func(t *testing.T, a, b *rig.Machine) {
		a.Write(longName, "from a\n")
		b.Write(longName, "from b\n")
		exchange(a, b)
		sibling := b.Sh(`cd "$M"; printf %s *.conflict.md`)
		a.Want(notes{longName: "from a\n", sibling: "from b\n"})
		b.Sh(`cd "$M"; mv "$1" "$2"`, sibling, longName)
		rig.Sync(b, a)
		wantOnBoth(t, a, b, notes{longName: "from a\n"})
	})
}

func TestFilesThatAreNotNotesStayHere(t *testing.T) {
	mountedOrNot(t, nil, func(t *testing.T, a, b *rig.Machine) {
		files := notes{"plan.md": "a note\n", "plan.txt": "text\n", ".hidden.md": "hidden\n", ".obsidian/app.md": "settings\n"}
		a.WriteAll(files)
		a.Sh(`ln -s plan.txt "$M/link.md"`)
		exchange(a, b)
		a.Want(files)
		if listed := b.Sh(`ls -A "$M"`); listed != "plan.md\n" {
			t.Errorf("b has %q", listed)
		}
	})
}
