package daemon

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyWaitingForAnotherProcessIsToldAndOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told atomic.Int32
		w := Client{Waiting: func() { told.Add(1) }}.newWait(nil)
		wantTold := func(want int32) {
			t.Helper()
			time.Sleep(2 * noticeableWait)
			if got := told.Load(); got != want {
				t.Errorf("told %d times, want %d", got, want)
			}
		}
		resume := w.suspend()
		wantTold(0)
		resume()
		wantTold(1)
		w.suspend()()
		wantTold(1)
	})
}
