package retry

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/folder"
	st "ohmem/sync/internal/store/storetest"
)

// flaky fails every call that fail returns an error for.
type flaky struct {
	store.Store
	fail  func(call int64) error
	calls atomic.Int64
}

func (f *flaky) Manifest(ctx context.Context, known store.ETag) ([]byte, store.ETag, error) {
	if err := f.fail(f.calls.Add(1)); err != nil {
		return nil, "", err
	}
	return f.Store.Manifest(ctx, known)
}

func (f *flaky) Put(ctx context.Context, key store.Key, data []byte) error {
	if err := f.fail(f.calls.Add(1)); err != nil {
		return err
	}
	return f.Store.Put(ctx, key, data)
}

type lostReplies struct {
	store.Store
	swaps int
}

func (l *lostReplies) Swap(context.Context, store.ETag, []byte) (store.ETag, error) {
	l.swaps++
	return "", store.ErrUnreachable
}

func TestConformanceThroughABriefOutage(t *testing.T) {
	firstFails := func(call int64) error {
		if call == 1 {
			return store.ErrUnreachable
		}
		return nil
	}
	st.Run(t, func(t *testing.T) st.Machine {
		home := folder.Home{Dir: t.TempDir(), User: "ada"}
		_, err := home.Prepare()
		st.Want(t, err, nil)
		return func() store.Store { return Wrap(&flaky{Store: home.Open("p"), fail: firstFails}) }
	})
}

func TestOnlyQuickOutagesAreRetried(t *testing.T) {
	for _, c := range []struct {
		err   error
		takes time.Duration
		calls int64
	}{
		{store.ErrUnreachable, 0, tries},
		{store.ErrUnreachable, budget, 1},
		{store.ErrThrottled, 0, int64(budget/store.ThrottlePause) + 1},
		{store.ErrAuth, 0, 1},
		{store.ErrNotFound, 0, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			f := &flaky{fail: func(int64) error { time.Sleep(c.takes); return c.err }}
			st.Want(t, st.ManifestErr(t, Wrap(f), ""), c.err)
			if got := f.calls.Load(); got != c.calls {
				t.Errorf("%v after %s was tried %d times, want %d", c.err, c.takes, got, c.calls)
			}
		})
	}
}

func TestASwapIsNeverRepeated(t *testing.T) {
	l := &lostReplies{}
	st.Want(t, st.SwapErr(t, Wrap(l), "", "x"), store.ErrUnreachable)
	if l.swaps != 1 {
		t.Errorf("swapped %d times", l.swaps)
	}
}
