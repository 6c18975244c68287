package engine

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"ohmem/cache"
	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/disk"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/store"
	"ohmem/sync/internal/store/folder"
)

// A machine is an engine over a real directory and cache, whose requests a test can see and disturb.
type machine struct {
	*Engine
	notes *replica.Replica
	t     *testing.T
	root  string

	mu       sync.Mutex
	terms    Terms
	requests []string
	hook     func(ctx context.Context, request string, do func() error) error
}

func newStore(t *testing.T) folder.Home {
	home := folder.Home{Dir: t.TempDir(), User: "ada"}
	_, err := home.Prepare()
	check(t, err)
	return home
}

func newMachine(t *testing.T, home folder.Home) *machine {
	m := &machine{t: t, root: t.TempDir()}
	m.terms = Terms{
		SignIn: "first", Target: Pin{User: "ada", URL: home.URL(), Project: "shop"},
		Connect: func(context.Context) (store.Store, string, error) { return spy{home.Open("shop"), m}, "", nil },
	}
	c, err := cache.Open(m.path("cache"))
	check(t, errors.Join(err, os.Mkdir(m.path("notes"), 0o700)))
	dir, err := disk.Open(m.path("notes"))
	check(t, err)
	r, err := replica.Open(replica.Parts{
		Cache: c, Dir: dir, Backups: backup.Folder(m.path("backups")), Now: time.Now, NewID: note.NewID,
		Warn: func(err error) { t.Error(err) },
	})
	check(t, err)
	m.notes = r
	m.Engine = New(Parts{
		Replica: r.Link(), Log: slog.New(slog.DiscardHandler), Journal: m.path("state.json"), Requests: 4, Recheck: 5 * time.Millisecond,
		Terms:   func() Terms { return m.set(func(*Terms) {}) },
		SetPin:  func(pin Pin) error { m.set(func(t *Terms) { t.Pin = pin }); return nil },
		Backoff: func(context.Context, time.Duration) error { return nil },
	})
	t.Cleanup(func() {
		m.Close()
		check(t, errors.Join(r.Close(), c.Close(), dir.Close()))
	})
	return m
}

// pair returns two machines that both have a.md.
func pair(t *testing.T) (a, b *machine, home folder.Home) {
	home = newStore(t)
	a, b = newMachine(t, home), newMachine(t, home)
	a.save("a.md", "one\n")
	a.sync()
	b.sync()
	return a, b, home
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) set(change func(*Terms)) Terms {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.terms)
	return m.terms
}

func (m *machine) restart() {
	m.Close()
	m.Engine = New(m.Parts)
}

func (m *machine) save(path, text string) {
	m.t.Helper()
	_, err := m.notes.Write(replica.Edit{Path: path}, []byte(text))
	check(m.t, err)
}

func (m *machine) file(path string) string {
	text, _ := os.ReadFile(m.path("notes/" + path))
	return string(text)
}

func (m *machine) sync() Report {
	m.t.Helper()
	report, err := m.Sync(m.t.Context(), Options{})
	check(m.t, err)
	return report
}

func (m *machine) fails(o Options, kind error, state State) {
	m.t.Helper()
	if _, err := m.Sync(m.t.Context(), o); !errors.Is(err, kind) {
		m.t.Fatalf("got error %v, want %v", err, kind)
	}
	equal(m.t, m.Condition().State, state)
}

// asked returns the requests since the last call.
func (m *machine) asked() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer func() { m.requests = nil }()
	return strings.Join(m.requests, " ")
}

// once has the next request of a kind go through disturb.
func (m *machine) once(kind string, disturb func(ctx context.Context, do func() error) error) {
	m.hook = func(ctx context.Context, request string, do func() error) error {
		if request != kind {
			return do()
		}
		m.hook = nil
		return disturb(ctx, do)
	}
}

type spy struct {
	store.Store
	m *machine
}

func (s spy) request(ctx context.Context, kind string, do func() error) error {
	s.m.set(func(*Terms) { s.m.requests = append(s.m.requests, kind) })
	if s.m.hook != nil {
		return s.m.hook(ctx, kind, do)
	}
	return do()
}

func (s spy) Manifest(ctx context.Context, known store.ETag) (data []byte, tag store.ETag, err error) {
	err = s.request(ctx, "read", func() (err error) { data, tag, err = s.Store.Manifest(ctx, known); return err })
	return data, tag, err
}

func (s spy) Swap(ctx context.Context, old store.ETag, data []byte) (tag store.ETag, err error) {
	err = s.request(ctx, "swap", func() (err error) { tag, err = s.Store.Swap(ctx, old, data); return err })
	return tag, err
}

func (s spy) Get(ctx context.Context, key store.Key, limit int64) (data []byte, err error) {
	err = s.request(ctx, "get", func() (err error) { data, err = s.Store.Get(ctx, key, limit); return err })
	return data, err
}

func (s spy) Put(ctx context.Context, key store.Key, data []byte) error {
	return s.request(ctx, "put", func() error { return s.Store.Put(ctx, key, data) })
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}
