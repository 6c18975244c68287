//go:build linux

package accidents

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestADamagedObjectIsNamedNeverInstalledAndSentAgain(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Folder", "S3"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			store := rig.Kinds[kind](t)
			old := notes{"missing.md": "old\n", "short.md": "old\n", "altered.md": "old\n", "long.md": "old\n"}
			a, b := inSync(t, store, old)
			held, keys := map[string]string{}, map[string]string{}
			a.Sh(`cd "$M"; for note in *.md fine.md; do echo "new text of $note" >$note; done`)
			rig.Sync(a)
			for name := range old {
				held[name] = "missing_body"
				keys[name], _ = objectWith(t, store, "new text of "+name)
			}
			store.Delete(t, keys["missing.md"])
			store.Put(t, keys["short.md"], "new text")
			store.Put(t, keys["altered.md"], "NEW TEXT of altered.md\n")
			store.Put(t, keys["long.md"], "new text of long.md\nand more\n")

			said := b.Exits(exitDecision, "sync")
			for name, key := range keys {
				wantMentions(t, said.Stderr, name, filepath.Base(key))
				if strings.Contains(said.Stdout, name) {
					t.Errorf("sync claims to have pulled %s: %v", name, said)
				}
			}
			b.Want(with(old, notes{"fine.md": "new text of fine.md\n"}))
			wantHeld(t, b, held)
			wantMentions(t, b.Exits(exitFailed, "doctor", "--deep").Stdout, "altered.md@", "on a machine that still has")

			wantMentions(t, a.Must("doctor", "--deep"), "missing.md@", "sent again")
			b.Must("sync")
			b.Want(a.Files())
		})
	}
}

func TestANoteWhoseTextIsLostForGoodCanBeKeptAsItIsHere(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	a, b := inSync(t, store, notes{"plan.md": "old\n"})
	a.WriteAll(notes{"plan.md": "lost edit\n", "new.md": "lost note\n"})
	rig.Sync(a)
	for _, phrase := range []string{"lost edit", "lost note"} {
		key, _ := objectWith(t, store, phrase)
		store.Delete(t, key)
	}
	wantMentions(t, b.Exits(exitDecision, "sync").Stderr, "--mine")
	b.Must("resolve", "plan.md", "new.md", "--mine")
	b.Must("sync")
	b.Want(notes{"plan.md": "old\n"})
}

// unprivileged runs ohmem subject to file permissions, which root would otherwise override.
func unprivileged(t *testing.T, m *rig.Machine, args ...string) rig.Result {
	if os.Geteuid() != 0 {
		return m.Run(args...)
	}
	rig.Need(t, "setpriv")
	return rig.Finish(m.Command("setpriv", append([]string{"--bounding-set", "-dac_override,-dac_read_search", "ohmem"}, args...)...))
}

func TestWhatMayNotBeReadIsReportedAndNotDeleted(t *testing.T) {
	t.Parallel()
	start := notes{"note.md": "a\n", "shut/in.md": "b\n", "listed/in.md": "c\n"}
	a, b := inSync(t, rig.Folder(t), start)
	a.Sh(`cd "$M"; echo edited >note.md; echo new >new.md; chmod 0 note.md shut; chmod 400 listed`)
	said := unprivileged(t, a, "sync")
	a.Sh(`cd "$M"; chmod 700 note.md shut listed`)
	if wantMentions(t, said.Stderr, "note.md", "shut", "listed", "permission denied"); said.Code != exitDecision {
		t.Errorf("want exit %d, got %v", exitDecision, said)
	}
	rig.Sync(b)
	b.Want(with(start, notes{"new.md": "new\n"}))

	a.Must("sync")
	rig.Sync(b)
	b.Want(with(start, notes{"new.md": "new\n", "note.md": "edited\n"}))
}

// The project is on gocryptfs, which answers EIO for a file or folder whose ciphertext is damaged.
func TestAFailingDiskIsReportedAndDeletesNothing(t *testing.T) {
	t.Parallel()
	rig.NeedFUSE(t)
	rig.Need(t, "gocryptfs")
	a, b := rig.Pair(t, rig.Folder(t))
	a.Sh(`cd; mkdir cipher disk; echo secret >password
		gocryptfs -q -init -scryptn 10 -passfile password cipher
		gocryptfs -q -nosyslog -passfile password cipher disk >/dev/null 2>&1
		cp -r shop disk`)
	disk := filepath.Join(a.Root, "disk")
	t.Cleanup(func() { rig.Finish(exec.Command("fusermount3", "-uz", disk)) })
	a = in(a, filepath.Join(disk, "shop"))
	start := notes{"note.md": "a\n", "folder/in.md": "b\n"}
	a.WriteAll(start)
	rig.Sync(a)

	a.Sh(`ciphertext() { find ~/cipher -inum "$(stat -c %i "$M/$1")"; }
		echo damage >>"$(ciphertext note.md)"
		iv=$(ciphertext folder)/gocryptfs.diriv; rm -f "$iv"; echo damage >"$iv"
		echo new >"$M/new.md"`)
	rig.Until(t, "the disk's caches have expired", func() bool {
		_, note := os.ReadFile(a.Path("note.md"))
		_, folder := os.ReadDir(a.Path("folder"))
		return note != nil && folder != nil
	})
	wantMentions(t, a.Exits(exitDecision, "sync").Stderr, "note.md", "folder", "input/output error")
	rig.Sync(b)
	b.Want(with(start, notes{"new.md": "new\n"}))
}

// rename rewrites a path in the manifest of a short log, and makes its chain hash fit.
func rename(t *testing.T, store rig.Store, from, to string) {
	key, text := objectWith(t, store, `"entries"`)
	text = strings.ReplaceAll(text, from, to)
	var log struct {
		Chain   string
		Entries []json.RawMessage
	}
	rig.Check(t, json.Unmarshal([]byte(text), &log))
	var chain [sha256.Size]byte
	for _, entry := range log.Entries {
		chain = sha256.Sum256(append(chain[:], entry...))
	}
	store.Put(t, key, strings.Replace(text, log.Chain, fmt.Sprintf("%x", chain), 1))
}

func TestAManifestThatNamesAPathOutsideIsRefused(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	a, b := inSync(t, store, notes{"plan.md": "plan\n"})
	publish(a, "planted.md", "planted text\n")
	restore := backUp(t, store)
	for _, path := range []string{"../x.md", "a/../../x.md", ".git/hooks/x.md", filepath.Join(b.Root, "x.md"), "x.sh"} {
		rename(t, store, "planted.md", path)
		wantMentions(t, b.Exits(exitDecision, "sync").Stderr, path)
		restore()
	}
	if found := b.Sh(`find "$HOME" -name 'x.*'`); found != "" {
		t.Errorf("b wrote %s", found)
	}
	b.Must("sync", "--resume")
	b.Want(a.Files())
}

func TestNothingIsWrittenThroughASymlink(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"plan.md": "plan\n"})
	b.Sh(`mkdir ~/outside; echo mine >~/outside/file; ln -s ~/outside "$M/folder"; ln -s ~/outside/file "$M/file.md"`)
	a.WriteAll(notes{"folder/x.md": "x\n", "file.md": "theirs\n"})
	rig.Sync(a)
	b.Exits(exitDecision, "sync")
	wantHeld(t, b, map[string]string{"folder/x.md": "unwritable", "file.md": "unwritable"})
	if got := b.Sh(`cd ~/outside; grep -r ''`); got != "file:mine\n" {
		t.Errorf("the folder outside holds %q", got)
	}
	b.Remove("folder", "file.md")
	b.Must("sync")
	b.Want(a.Files())
}
