package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// newClient starts a project with one note, under a home whose path is too long for a socket.
func newClient(t *testing.T) Client {
	t.Setenv("OHMEM_REMOTE", "")
	home := &settings.Home{Dir: filepath.Join(t.TempDir(), strings.Repeat("deep/", 30), "home")}
	c := Client{Home: home, Project: must(home.Project(t.TempDir())), Create: true}
	save(c, "plan.md", "# Plan\n")
	return c
}

func save(c Client, note, text string) {
	check(os.MkdirAll(c.Project.Memory, 0o700))
	check(os.WriteFile(filepath.Join(c.Project.Memory, note), []byte(text), 0o600))
}

// holdAs opens the vault until the test ends.
func holdAs(t *testing.T, c Client, role Role) *holder {
	h := must(hold(c.Home, must(c.vault()), role, io.Discard))
	h.serve()
	t.Cleanup(func() { check(h.close()) })
	return h
}

func signIn(c Client, r sync.Remote) {
	r.User = "ada"
	_, err := sync.Prepare(r)
	check(err)
	check(c.Home.Login(settings.Account{Name: "default", Remote: r}))
}

// stallSync starts a sync against a bucket that never answers, and returns once its request is
// there. dropped is closed when that request is given up.
func stallSync(ctx context.Context, t *testing.T, c Client) (result <-chan error, dropped <-chan struct{}) {
	arrived, gone, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	var first atomic.Bool
	bucket := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if first.CompareAndSwap(false, true) {
			close(arrived)
			defer close(gone)
		}
		<-r.Context().Done()
	}))
	t.Cleanup(bucket.Close)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	signIn(c, sync.Remote{URL: "s3://notes", Endpoint: bucket.URL, Region: "auto", AccessKeyID: "id", SecretAccessKey: "secret"})
	go func() {
		_, err := Call(ctx, c, Sync, ops.SyncRequest{})
		done <- err
	}()
	select {
	case <-arrived:
	case err := <-done:
		t.Fatalf("the sync ended early: %v", err)
	}
	return done, gone
}

func TestStatusAndIndexDoNotWaitBehindAnotherCommandsNetwork(t *testing.T) {
	c := newClient(t)
	ctx, interrupt := context.WithCancel(t.Context())
	result, _ := stallSync(ctx, t, c)
	if status := must(Call(t.Context(), c, Status, None{})); status.Notes != 1 {
		t.Errorf("status is %+v", status)
	}
	if index := must(plugin.NewClient(c).Prompt(t.Context())); !strings.Contains(index, "plan.md") {
		t.Errorf("the index is %q", index)
	}
	interrupt()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("the sync ended with %v", err)
	}
}

func TestInterruptingACommandStopsItsWorkInTheDaemon(t *testing.T) {
	c := newClient(t)
	holdAs(t, c, RoleWatch)
	ctx, interrupt := context.WithCancel(t.Context())
	result, dropped := stallSync(ctx, t, c)
	interrupt()
	<-dropped
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("the sync ended with %v", err)
	}
}

func TestSwitchingOffCancelsAnotherCommandsRequest(t *testing.T) {
	c := newClient(t)
	result, dropped := stallSync(t.Context(), t, c)
	check(c.Home.SetOff(true))
	check(NotifyAll(t.Context(), c.Home))
	<-dropped
	if err := <-result; !errors.Is(err, sync.ErrOff) {
		t.Errorf("the sync ended with %v", err)
	}
}

func TestAHolderThatLeavesStopsAGuestsSync(t *testing.T) {
	c := newClient(t)
	h := holdAs(t, c, RoleWatch)
	result, dropped := stallSync(t.Context(), t, c)
	check(h.close())
	<-dropped
	if err := <-result; err == nil || err.Error() != errLeaving.Error() {
		t.Errorf("the sync ended with %v", err)
	}
}

func TestACommandDoesNoSlowWorkForOthers(t *testing.T) {
	c := newClient(t)
	h := holdAs(t, c, RoleCommand)
	if _, err := Sync.ask(t.Context(), h.settings.State, ops.SyncRequest{}); !errors.Is(err, errBusy) {
		t.Errorf("got %v", err)
	}
}

func TestRacingCommandsEachChangeANoteExactlyOnce(t *testing.T) {
	const writers, rounds = 6, 10
	c := newClient(t)
	var all errgroup.Group
	for w := range writers {
		all.Go(func() error {
			for round := range rounds {
				arguments := fmt.Appendf(nil, `{"action": "append", "path": "plan.md", "content": "line %d.%d\n"}`, w, round)
				if result, err := plugin.NewClient(c).Call(t.Context(), "memory", plugin.Call{Arguments: arguments}); err != nil || result.IsError {
					return errors.Join(err, errors.New(result.Text))
				}
			}
			return nil
		})
	}
	check(all.Wait())
	text := string(must(Call(t.Context(), c, Read, ReadRequest{Path: "plan.md"})).Body)
	for i := range writers * rounds {
		if line := fmt.Sprintf("line %d.%d\n", i/rounds, i%rounds); strings.Count(text, line) != 1 {
			t.Errorf("%q is there %d times", line, strings.Count(text, line))
		}
	}
}

func TestARequestIsRepeatedOnlyIfThatIsHarmless(t *testing.T) {
	resolve := func(c Client) error {
		_, err := Call(t.Context(), c, Resolve, ops.ResolveRequest{All: true, Choice: sync.KeepMine})
		return err
	}
	status := func(c Client) error {
		_, err := Call(t.Context(), c, Status, None{})
		return err
	}
	for name, test := range map[string]struct {
		call    func(Client) error
		started bool
		want    error
	}{
		"a change that had not started": {resolve, false, nil},
		"a change that had started":     {resolve, true, errLost},
		"a read that had started":       {status, true, nil},
	} {
		c := newClient(t)
		dying := must(listen(must(c.vault()).State))
		go http.Serve(dying, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { //nolint:errcheck // ends below
			if test.started {
				w.WriteHeader(http.StatusContinue)
			}
			dying.Close()
			panic(http.ErrAbortHandler)
		}))
		if err := test.call(c); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestErrorsKeepTheirKindAndHint(t *testing.T) {
	c := newClient(t)
	_, err := Call(t.Context(), c, Sync, ops.SyncRequest{})
	if !errors.Is(err, sync.ErrSignedOut) || !strings.Contains(ops.Describe(err).Hint(), "ohmem login") {
		t.Errorf("a sync while signed out gives %#v", err)
	}
	if _, err := Call(t.Context(), c, Read, ReadRequest{Path: "missing.md"}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing note gives %#v", err)
	}
}

func TestProgressCrossesTheSocket(t *testing.T) {
	c := newClient(t)
	signIn(c, sync.Remote{URL: "file://" + t.TempDir()})
	var last sync.Progress
	must(Call(WithProgress(t.Context(), func(p sync.Progress) { last = p }), c, Sync, ops.SyncRequest{}))
	if want := (sync.Progress{Stage: "pushing", Done: 1, Total: 1}); last != want {
		t.Errorf("the last progress is %+v, want %+v", last, want)
	}
}
