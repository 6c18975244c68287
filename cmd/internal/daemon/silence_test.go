package daemon

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"ohmem/cmd/internal/ops"
	"ohmem/sync"
)

func TestOnlyALackOfAnswersEndsTheWait(t *testing.T) {
	answerAfter := func(delay time.Duration) func(context.Context) bool {
		return func(ctx context.Context) bool {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
			}
			return true
		}
	}
	for name, test := range map[string]struct {
		ping      func(context.Context) bool
		suspended bool
		want      time.Duration
	}{
		"a process that answers":         {answerAfter(0), false, time.Hour},
		"one that answers late":          {answerAfter(silenceLimit / 2), false, time.Hour},
		"one that is suspended by turns": {answerAfter(pingInterval / 2), true, time.Hour},
		"one that is frozen":             {answerAfter(time.Hour), false, silenceLimit},
		"one that refuses the pings":     {func(context.Context) bool { return false }, false, silenceLimit},
		"one that is suspended":          {answerAfter(time.Hour), true, 2 * pingInterval},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			start := time.Now()
			stopped := pulse{test.ping, func() bool { return test.suspended }}.stops(ctx)
			if took := time.Since(start); took != test.want || stopped != (took < time.Hour) {
				t.Errorf("%s: got %v after %v, want an end after %v", name, stopped, took, test.want)
			}
		})
	}
}

func TestAHolderThatNeverAnswersIsLeftWithNoRequest(t *testing.T) {
	state := t.TempDir()
	frozen := must(listen(state))
	defer frozen.Close()
	ctx, giveUp := context.WithCancel(t.Context())
	go Forget.ask(ctx, state, ForgetRequest{Path: "plan.md"}) //nolint:errcheck // it is given up
	conn := must(frozen.Accept())
	defer conn.Close()
	sent := bufio.NewReader(conn)
	must(sent.Peek(1))
	giveUp()
	if left := string(must(io.ReadAll(sent))); strings.Contains(left, "forget") {
		t.Errorf("on continuing it would read %q", left)
	}
}

func TestAHolderThatFreezesInMidAnswerMayStillDoTheWork(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	frozen := must(listen(state))
	defer frozen.Close()
	go func() {
		first := make(oneConn, 1)
		first <- must(frozen.Accept())
		close(first)
		_ = http.Serve(first, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusContinue)
			streamProgress(w)(sync.Progress{})
			<-t.Context().Done()
		}))
	}()
	_, err := Sync.ask(t.Context(), state, ops.SyncRequest{})
	if !errors.Is(err, ErrSilent) || !strings.Contains(err.Error(), "may yet carry it out") {
		t.Errorf("got %v", err)
	}
}

func TestAnOperationMayTakeLongerThanTheLimitOnSilence(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	busy := must(listen(state))
	defer busy.Close()
	pings := make(chan struct{}, 1000)
	server := &http.Server{
		ConnState: func(_ net.Conn, s http.ConnState) {
			if s == http.StateNew {
				pings <- struct{}{}
			}
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			for range silenceLimit/pingInterval + 2 {
				<-pings
			}
			check(WriteJSON(w, reply[None]{Result: &None{}}, ""))
		}),
	}
	go server.Serve(busy) //nolint:errcheck // it ends when the listener is closed
	if _, err := Reload.ask(t.Context(), state, None{}); err != nil {
		t.Error(err)
	}
}
