//go:build linux

package folder

import (
	"context"
	"errors"
	"os"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func TestEveryCallEndsOnAHungShareAndOnlyOneStaysStuck(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	h, share := nas.mounted, shareAt(nas.mounted.Dir)
	tag := st.Swap(t, nas.direct.Open("p"), "", "one")
	_, wake := nas.hang(lookup)
	share.patience = 50 * time.Millisecond
	for range 10 {
		s := h.Open("p")
		_, listErr := s.List(t.Context(), "log/")
		_, projectsErr := h.Projects(t.Context())
		_, prepareErr := h.Prepare()
		for _, err := range []error{
			st.ManifestErr(t, s, ""), st.SwapErr(t, s, tag, "two"), st.GetErr(t, s, "log/x"), s.Put(t.Context(), "log/x", nil),
			s.Delete(t.Context(), "log/x"), h.ProbeWrites(t.Context()), listErr, projectsErr, prepareErr,
		} {
			st.WantHint(t, err, store.ErrUnreachable, "check its server")
		}
	}
	if stuck := share.calls(); stuck != 1 {
		t.Errorf("%d calls are stuck", stuck)
	}
	wake()
	share.patience = usualPatience
	st.WantManifest(t, h.Open("p"), "", "one")
}

func TestAShareThatIsMountedAgainIsUsedThoughACallToTheOldOneIsStuck(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	st.Swap(t, nas.direct.Open("p"), "", "one")
	reached, _ := nas.hang(lookup)
	shareAt(nas.mounted.Dir).patience = 50 * time.Millisecond
	s := nas.mounted.Open("p")
	go func() { _, _ = nas.mounted.Prepare() }()
	<-reached
	st.Want(t, st.ManifestErr(t, s, ""), store.ErrUnreachable)
	nas.detach()
	(&server{t: t, mounted: nas.mounted, direct: nas.direct}).mount(true)
	st.WantManifest(t, s, "", "one")
}

func TestASwapThatWakesAfterLosingItsLockOverwritesNothing(t *testing.T) {
	t.Parallel()
	for name, stuckIn := range map[string]request{"before its rename": fsync, "in its rename": rename} {
		t.Run(name, func(t *testing.T) {
			nas := serve(t, false)
			other := nas.direct.Open("p")
			first := st.Swap(t, other, "", "one")
			reached, wake := nas.hang(stuckIn)
			ctx, abandon := context.WithCancel(t.Context())
			go func() {
				<-reached
				abandon()
			}()
			_, err := nas.mounted.Open("p").Swap(ctx, first, []byte("stale"))
			st.Want(t, err, context.Canceled)
			st.Swap(t, other, first, "newer")
			wake()
			st.WantManifest(t, other, "", "newer")
			wantEntries(t, nas.direct.file(tempDir), 0)
		})
	}
}

func TestAnAbandonedPutDoesNotLandLater(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	reached, wake := nas.hang(fsync)
	ctx, abandon := context.WithCancel(t.Context())
	go func() {
		<-reached
		abandon()
	}()
	st.Want(t, nas.mounted.Open("p").Put(ctx, "log/x", []byte("x")), context.Canceled)
	wake()
	st.Want(t, st.GetErr(t, nas.direct.Open("p"), "log/x"), store.ErrNotFound)
}

func TestOnlySilenceTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &share{patience: usualPatience}
		tenSteps := func(step time.Duration) error {
			_, err := await(t.Context(), s, work, func(ctx context.Context) (steps int, err error) {
				for ; steps < 10 && err == nil; steps++ {
					time.Sleep(step)
					err = visit{ctx: ctx, share: s}.proceed()
				}
				return steps, err
			})
			return err
		}
		st.Want(t, tenSteps(usualPatience-time.Second), nil)
		time.Sleep(time.Hour)
		st.Want(t, tenSteps(usualPatience-time.Second), nil)
		st.Want(t, tenSteps(usualPatience+time.Second), store.ErrUnreachable)
		time.Sleep(time.Hour)
	})
}

func TestPollsDoNotKeepAHungTransferWaiting(t *testing.T) {
	for other, want := range map[errand]error{work: nil, poll: store.ErrUnreachable} {
		synctest.Test(t, func(t *testing.T) {
			s := &share{patience: usualPatience}
			go func() {
				for range 60 {
					_, _ = await(t.Context(), s, other, func(context.Context) (bool, error) { return true, nil })
					time.Sleep(time.Second)
				}
			}()
			_, err := await(t.Context(), s, work, func(context.Context) (bool, error) {
				time.Sleep(time.Minute)
				return true, nil
			})
			st.Want(t, err, want)
			time.Sleep(time.Hour)
		})
	}
}

func TestLargeWritesShowProgressEveryFewKilobytes(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	var syncs atomic.Int64
	nas.on(fsync, func() fuse.Status {
		syncs.Add(1)
		if waiting := nas.written.Swap(0); waiting > maxUnsynced {
			t.Errorf("an fsync had to wait for %d bytes", waiting)
		}
		return fuse.OK
	})
	s := nas.mounted.Open("p")
	st.InParallel(t, 8, func(key store.Key) error { return s.Put(t.Context(), key, make([]byte, 4*pieceSize)) })
	if syncs.Load() != 8*4 {
		t.Errorf("32 pieces took %d calls of fsync", syncs.Load())
	}
}

func TestALockThatSMBReportsAsDeniedIsWaitedFor(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	var asked atomic.Int64
	nas.on(setLock, func() fuse.Status {
		if asked.Add(1) <= 3 {
			return fuse.EACCES
		}
		return fuse.OK
	})
	st.Swap(t, nas.mounted.Open("p"), "", "one")
	if asked.Load() <= 3 {
		t.Error("the swap did not wait for the lock")
	}
}

func TestADeniedRenamePassesAndADeniedAccountDoesNot(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	s := nas.mounted.Open("p")
	first := st.Swap(t, s, "", "one")
	denied := func() fuse.Status { return fuse.EACCES }
	nas.on(rename, denied)
	err := st.SwapErr(t, s, first, "two")
	if st.WantHint(t, err, store.ErrUnreachable, "rename and delete"); errors.Is(err, store.ErrAuth) {
		t.Errorf("%v would stop sync", err)
	}
	nas.on(lookup, denied)
	st.WantHint(t, st.ManifestErr(t, s, first), store.ErrAuth, "give this account access")
}

func TestAManifestThatIsMissingInMidSwapIsWaitedFor(t *testing.T) {
	t.Parallel()
	nas := serve(t, true)
	st.Swap(t, nas.direct.Open("p"), "", "one")
	lock, err := os.Open(nas.direct.file(lockName))
	st.Want(t, err, nil)
	defer lock.Close()
	st.Want(t, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX), nil)
	manifest := nas.direct.file(string(store.ManifestKey))
	st.Want(t, os.Remove(manifest), nil)
	var asked atomic.Int64
	nas.on(setLock, func() fuse.Status {
		if asked.Add(1) == 3 {
			return fuse.ToStatus(errors.Join(os.WriteFile(manifest, []byte("two"), 0o600), lock.Close()))
		}
		return fuse.OK
	})
	st.WantManifest(t, nas.mounted.Open("p"), "", "two")
}

func TestAKnownManifestIsMissingOnlyIfItStaysAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		h := prepared(t)
		s, manifest := h.Open("p"), h.file(string(store.ManifestKey))
		tag := st.Swap(t, s, "", "one")
		st.Want(t, os.Remove(manifest), nil)
		st.Want(t, st.ManifestErr(t, s, tag), store.ErrNotFound)
		time.AfterFunc(time.Second+missingPoll/2, func() { _ = os.WriteFile(manifest, []byte("two"), 0o600) })
		st.WantManifest(t, s, tag, "two")
	})
}
