//go:build linux

package accidents

import (
	"os"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const secret = "the password is swordfish"

// wantForgotten searches every byte that the store and the machines keep.
func wantForgotten(t *testing.T, store rig.Store, machines ...*rig.Machine) {
	t.Helper()
	if present(t, machines[0], store).Mention(secret) {
		t.Error("the store has the secret")
	}
	for _, m := range machines {
		if found := m.Sh(`grep -rlaF "$1" "$HOME" || [ $? = 1 ]`, secret); found != "" {
			t.Errorf("%s has the secret in:\n%s", m.Name, found)
		}
	}
}

func TestForgottenTextIsNowhereEvenAfterTheStoreIsRestored(t *testing.T) {
	overEveryStore(t, func(t *testing.T, store rig.Store) {
		a, b := inSync(t, store, notes{"keys.md": secret + "\n", "other.md": "other\n"})
		publish(a, "keys.md", secret+", says a\n")
		publish(b, "keys.md", secret+", says b\n")
		b.Must("resolve", "keys.md", "--mine")
		rig.Sync(b, a)
		restore := backUp(t, store)
		if !present(t, a, store).Mention(secret) || !b.Backups().Mention(secret) {
			t.Fatal("there is nothing to forget")
		}
		a.Write("keys.md", "rotated\n")
		a.Must("forget", "keys.md", "--yes")
		rig.Sync(b)
		wantForgotten(t, store, a, b)

		restore()
		b.Must("sync", "--resume")
		a.Must("sync", "--resume") // git's gate goes by commits, and so stops every machine
		wantForgotten(t, store, a, b)
		a.Want(notes{"keys.md": "rotated\n", "other.md": "other\n"})
		b.Want(a.Files())
	})
}

func TestALargeNoteOutlivesTheForgottenTextThatItWasStoredAgainst(t *testing.T) {
	t.Parallel()
	store, long := rig.Folder(t), strings.Repeat("- Another day, another line.\n", 1000)
	a, b := inSync(t, store, notes{"journal.md": secret + "\n" + long})
	publish(a, "journal.md", long)
	rig.Sync(b)
	a.Must("forget", "journal.md", "--yes")
	rig.Sync(b)
	wantForgotten(t, store, a, b)
	for _, m := range []*rig.Machine{a, b} {
		m.Must("doctor", "--deep")
		m.Must("sync", "off")
		if got := m.Must("show", "journal.md"); got != long {
			t.Errorf("%s has %d bytes of it, want %d", m.Name, len(got), len(long))
		}
	}
}

func TestRunningMountsForgetAMovedAndDeletedNote(t *testing.T) {
	t.Parallel()
	store := rig.FakeS3(t)
	a, b := inSync(t, store, notes{"keys.md": secret + "\n", "other.md": "other\n"})
	a.Mount()
	b.Mount()
	a.Sh(`cd "$M"; mv keys.md moved.md`)
	b.Await(notes{"moved.md": secret + "\n", "other.md": "other\n"})
	a.Remove("moved.md")
	b.Await(notes{"other.md": "other\n"})
	a.Must("forget", "moved.md", "--yes")
	rig.Sync(b)
	wantForgotten(t, store, a, b)
	wantMentions(t, b.Exits(exitFailed, "restore", "moved.md").Stderr, "forget")
}

func TestAMachineThatWasAwayNeverSendsForgottenTextBack(t *testing.T) {
	t.Parallel()
	for _, cache := range []string{"Kept", "Lost"} {
		t.Run("ItsCacheIs"+cache, func(t *testing.T) {
			t.Parallel()
			store := rig.Folder(t)
			a, away := inSync(t, store, notes{"keys.md": secret + "\n"})
			a.Write("keys.md", "rotated\n")
			a.Must("forget", "keys.md", "--yes")
			if cache == "Lost" {
				rig.Check(t, os.RemoveAll(away.StateDir()))
			}
			away.Must("doctor", "--deep")
			away.Must("sync")
			away.Want(notes{"keys.md": "rotated\n"})
			wantForgotten(t, store, a, away)
		})
	}
}

func TestForgetRemovesAnUploadThatNeverBecameARevision(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	proxy := rig.NewProxy(t, bucket)
	a := alone(t, proxy.Store, notes{"keys.md": "none yet\n"})
	a.Mount()
	swapping, _ := proxy.Hold(rig.Request.IsSwap)
	a.Write("keys.md", secret+"\n")
	rig.Until(t, "the text is uploaded", swapping)
	a.Must("sync", "off")
	proxy.SetHook(nil)
	a.Write("keys.md", "none yet\n")
	a.Must("sync", "on")
	a.Must("forget", "keys.md", "--yes")
	wantForgotten(t, bucket, a)
}

func TestForgettingANoteByItsOldNameFollowsTheMove(t *testing.T) {
	t.Parallel()
	store := rig.FakeS3(t)
	a := alone(t, store, notes{"keys.md": secret + "\n"})
	a.Sh(`cd "$M"; mv keys.md moved.md`)
	rig.Sync(a)
	a.Write("moved.md", "rotated\n")
	a.Must("forget", "keys.md", "--yes")
	wantForgotten(t, store, a)
	a.Want(notes{"moved.md": "rotated\n"})
}

func TestAMergeSaysWhenItsBaseWasForgotten(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), notes{"keys.md": secret + "\n"})
	a.Write("keys.md", "rotated\n")
	a.Must("forget", "keys.md", "--yes")
	publish(b, "keys.md", "from b\n")
	rig.Sync(a)
	wantMentions(t, a.Exits(exitConflicts, "resolve", "keys.md", "--merge").Stderr, "erased by ohmem forget")
}
