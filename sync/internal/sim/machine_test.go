package sim

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"syscall"
	"time"

	"ohmem/sync/internal/backup"
	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/replica"
	"ohmem/sync/internal/settle"
	"ohmem/sync/internal/store"
)

const homeURL = "s3://notes"

var errDead = errors.New("the process has died")

// A machine is what outlasts a process: the disk, the settings and the user.
type machine struct {
	*world
	name      rune
	skew      time.Duration // of its clock
	folder    *folder
	disk      manner // what its file system lacks
	cache     map[slot]string
	backups   []backup.Copy
	placement int
	settings  settings
	pin       engine.Pin
	mounts    bool // whenever its process starts

	p *process // nil while none runs
	faults
	user
	wipes
}

type settings struct{ off, readOnly, elsewhere, autoMerge bool }

// A process is one life of ohmem on a machine. Once it is dead nothing that it does has any effect.
type process struct {
	m        *machine
	replica  *replica.Replica
	engine   *engine.Engine
	round    *round
	mounted  bool
	changed  []string // paths that the mount's watcher has yet to report
	informed acts     // saves whose writers it saw read the note
	dead     bool
}

func newMachine(w *world, name rune) *machine {
	m := &machine{world: w, name: name, skew: time.Duration(name*3%7) * 24 * time.Hour, cache: map[slot]string{}, user: newUser(), wipes: newWipes()}
	m.folder = newFolder(m.now)
	return m
}

func (m *machine) String() string { return string(m.name) }

// now is at least an hour apart on any two machines.
func (m *machine) now() time.Time { return m.clock.Add(m.skew) }

func (m *machine) terms() engine.Terms {
	s, url := m.settings, homeURL
	if s.elsewhere {
		url = "s3://elsewhere"
	}
	t := engine.Terms{
		SignIn: url, Target: engine.Pin{User: "user", URL: url}, Pin: m.pin, ReadOnly: s.readOnly, AutoMerge: s.autoMerge,
		Connect: func(context.Context) (store.Store, string, error) { return client{m.p, url}, "", nil },
	}
	if s.readOnly {
		t.SignIn += " read-only"
	}
	if s.off {
		t.Blocked = engine.ErrOff
	}
	return t
}

// start reports whether a process is running, having started one if need be.
func (m *machine) start() bool {
	if m.p == nil {
		m.p = &process{m: m}
		if !m.succeeded(m.p.open()) {
			m.p.dead = true
		}
	}
	return !m.p.dead
}

func (p *process) open() (err error) {
	m := p.m
	p.replica, err = replica.Open(replica.Parts{
		Cache: memory{p}, Dir: dir{m.folder, p}, Backups: memory{p}, Machine: m.String(), Placement: fmt.Sprint(m.placement),
		Now: m.now, NewID: m.newID, Lookup: m.lookup, Warn: func(err error) { m.succeeded(err) },
		// With a session for each writer, nearly every push has several to tell apart.
		Describe: func(writer, _ settle.Process, _ time.Time) note.Byline {
			return note.Byline{Session: strconv.Itoa(writer.PID)}
		},
	})
	if err != nil {
		return err
	}
	p.engine = engine.New(engine.Parts{
		Replica: p.replica.Link(), Terms: m.terms, SetPin: p.setPin, Log: slog.New(slog.DiscardHandler), Requests: 1,
		Backoff: func(ctx context.Context, _ time.Duration) error { return ctx.Err() },
	})
	if p.mounted = m.mounts; !p.mounted {
		return nil
	}
	return errors.Join(p.replica.Attach(func(paths []string) { p.changed = append(p.changed, paths...) }), p.replica.Scan())
}

func (p *process) setPin(pin engine.Pin) error {
	err := p.writing("pin", "")
	if err == nil {
		p.m.pin = pin
	}
	return err
}

// stop ends the process in good order.
func (m *machine) stop() {
	m.racer = nil
	if p := m.p; p != nil && !p.dead {
		if m.proceed(0); p.mounted {
			m.finishSave()
			m.reportChanges()
			m.succeeded(p.replica.Attach(nil))
		}
		p.engine.Close()
		m.succeeded(p.replica.Close())
	}
	m.reap()
	m.drop()
}

func (m *machine) drop() {
	if m.p != nil {
		m.p.dead = true
		m.proceed(0)
		m.p = nil
	}
}

// succeeded fails the run if there is an error that no fault explains.
func (m *machine) succeeded(err error) bool {
	if err != nil && !m.p.dead && !errors.Is(err, syscall.ENOSPC) {
		m.fail(misbehaves, "%s: %v", m, err)
	}
	return err == nil && !m.p.dead
}

// settle does what every command does first, and reports whether all finished saves are now recorded.
func (m *machine) settle() bool {
	if !m.start() {
		return false
	}
	// What a full disk kept out of the cache is only in the process, until that has settled once.
	uncommitted, raced := m.hurt, -1
	m.hurt = false
	defer func() { m.hurt = m.hurt || uncommitted && m.p.dead }()
	for range 20 {
		if m.reportChanges(); !m.p.mounted && raced != m.races {
			if raced = m.races; !m.succeeded(m.p.replica.Scan()) {
				return false
			}
		} else {
			raced = m.races
		}
		until, err := m.p.replica.Settle()
		if !m.succeeded(err) {
			return false
		}
		uncommitted = false
		if until.IsZero() && m.races == raced || m.saving != nil && m.clock.Sub(m.saving.began) > time.Second {
			return m.settled()
		}
		m.clock = m.clock.Add(settle.Grace)
	}
	m.fail(misbehaves, "the saves on %s never settle", m)
	return false
}

// tick lets a little time pass for a running process.
func (m *machine) tick(d time.Duration) {
	if m.clock = m.clock.Add(d); m.p != nil && (m.p.mounted || m.succeeded(m.p.replica.Scan())) {
		_, err := m.p.replica.Tick()
		m.succeeded(err)
	}
}

func (m *machine) reportChanges() {
	for p := m.p; p != nil && !p.dead && len(p.changed) > 0; {
		path := p.changed[0]
		p.changed = p.changed[1:]
		_ = p.replica.Do(settle.Op{Kind: settle.Change, Path: path}, func() error { return nil })
	}
}

func (m *machine) afterStep() {
	m.reportChanges()
	m.reap()
	m.look()
}

// describe lists the folder, for a trace.
func (m *machine) describe() string {
	var files []string
	for _, path := range m.folder.paths() {
		files = append(files, fmt.Sprintf("%.17s=%s", path, textOf(m.folder.names[path].data)))
	}
	return strings.Join(files, " ")
}
