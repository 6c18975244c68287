package folder

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func prepared(t testing.TB) Home {
	h := Home{Dir: filepath.Join(t.TempDir(), "store"), User: "ada"}
	_, err := h.Prepare()
	st.Want(t, err, nil)
	return h
}

func (h Home) file(name string) string {
	return filepath.Join(h.Dir, "users/ada/projects/p/memory", name)
}

func wantEntries(t *testing.T, dir string, want int) {
	t.Helper()
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != want {
		t.Fatalf("%s holds %v (%v), want %d entries", dir, entries, err, want)
	}
}

func TestConformance(t *testing.T) {
	st.Run(t, func(t *testing.T) st.Machine {
		h := prepared(t)
		return func() store.Store { return h.Open("p") }
	})
}

func TestWithoutItsMarkerAFolderIsUnreachableAndUntouched(t *testing.T) {
	mountPoint := t.TempDir()
	for _, dir := range []string{mountPoint, filepath.Join(mountPoint, "gone")} {
		s := Home{Dir: dir, User: "ada"}.Open("p")
		_, listErr := s.List(t.Context(), "log/")
		for _, err := range []error{
			st.ManifestErr(t, s, ""), st.SwapErr(t, s, "", "x"), st.GetErr(t, s, "log/x"),
			s.Put(t.Context(), "log/x", nil), s.Delete(t.Context(), "log/x"), listErr,
		} {
			st.WantHint(t, err, store.ErrUnreachable, "mount")
			if errors.Is(err, store.ErrNotFound) {
				t.Errorf("%v also reads as an empty store", err)
			}
		}
	}
	wantEntries(t, mountPoint, 0)
}

func TestANewerOrDamagedMarkerIsRefused(t *testing.T) {
	for text, want := range map[string]error{`{"version":2}`: store.ErrPolicy, "": store.ErrUnreachable} {
		h := prepared(t)
		st.Want(t, os.WriteFile(filepath.Join(h.Dir, markerName), []byte(text), 0o600), nil)
		_, err := h.Prepare()
		st.Want(t, err, nil)
		st.WantHint(t, st.ManifestErr(t, h.Open("p"), ""), want, "ohmem")
	}
}

func TestLinksDoNotLeadOutOfTheStore(t *testing.T) {
	h, outside := prepared(t), t.TempDir()
	s := h.Open("p")
	st.Swap(t, s, "", "one")
	st.Want(t, os.WriteFile(filepath.Join(outside, "secret"), nil, 0o600), nil)
	st.Want(t, os.Symlink(outside, h.file("log")), nil)
	st.Want(t, st.GetErr(t, s, "log/secret"), store.ErrDamaged)
	st.Want(t, s.Put(t.Context(), "log/new", nil), store.ErrDamaged)
	st.Want(t, s.Delete(t.Context(), "log/secret"), store.ErrDamaged)
	wantEntries(t, outside, 1)
}

func TestAPipeIsDamageAndDoesNotBlock(t *testing.T) {
	h := prepared(t)
	st.Put(t, h.Open("p"), "log/x", "x")
	st.Want(t, syscall.Mkfifo(h.file("log/pipe"), 0o600), nil)
	st.Want(t, st.GetErr(t, h.Open("p"), "log/pipe"), store.ErrDamaged)
}

func TestASwapWaitsForTheLockUntilCancelled(t *testing.T) {
	h := prepared(t)
	root, err := os.OpenRoot(h.Dir)
	st.Want(t, err, nil)
	defer root.Close()
	held, err := visit{root, t.Context(), shareAt(h.Dir), work}.lock("users/ada/projects/p/memory/" + lockName)
	st.Want(t, err, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = h.Open("p").Swap(ctx, "", []byte("blocked"))
	st.Want(t, err, context.DeadlineExceeded)
	held.Close()
	st.Swap(t, h.Open("p"), "", "one")
}

func TestALockThatIsNeverReleasedMakesTheStoreUnreachable(t *testing.T) {
	h := prepared(t)
	root, err := os.OpenRoot(h.Dir)
	st.Want(t, err, nil)
	defer root.Close()
	synctest.Test(t, func(t *testing.T) {
		v := visit{root, t.Context(), shareAt(h.Dir), work}
		held, err := v.lock(lockName)
		st.Want(t, err, nil)
		defer held.Close()
		_, err = v.lock(lockName)
		st.Want(t, err, store.ErrUnreachable)
		if said := err.Error(); !strings.Contains(said, "another ohmem process has held "+held.Name()) {
			t.Errorf("the holder may be on this machine, and the error says: %s", said)
		}
	})
}

func TestASwapSweepsOnlyAbandonedTemporaryFiles(t *testing.T) {
	h := prepared(t)
	first := st.Swap(t, h.Open("p"), "", "one")
	for name, age := range map[string]time.Duration{"abandoned": 2 * abandonedAge, "in-use": 0} {
		st.Want(t, os.WriteFile(h.file("tmp/"+name), nil, 0o600), nil)
		st.Want(t, os.Chtimes(h.file("tmp/"+name), time.Time{}, time.Now().Add(-age)), nil)
	}
	st.Swap(t, h.Open("p"), first, "two")
	wantEntries(t, h.file("tmp"), 1)
	_, err := os.Stat(h.file("tmp/in-use"))
	st.Want(t, err, nil)
}

func TestTheProbeLeavesNothing(t *testing.T) {
	h := prepared(t)
	st.Want(t, h.ProbeWrites(t.Context()), nil)
	wantEntries(t, filepath.Join(h.Dir, "users/ada"), 0)
}

func BenchmarkFirstPushOf1000Notes(b *testing.B) {
	body := make([]byte, 2048)
	for b.Loop() {
		s := prepared(b).Open("p")
		st.InParallel(b, 1000, func(key store.Key) error { return s.Put(b.Context(), key, body) })
		st.Swap(b, s, "", "one")
	}
}
