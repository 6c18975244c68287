package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"ohmem/sync/internal/engine"
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/store"
)

// Settings say whether and where a vault syncs.
type Settings struct {
	Blocked error // if set, why no request may be made: usually an ErrOff, ErrSignedOut or ErrDecision

	Remote  Remote
	Project string
	Pin     Pin            // zero until the first sync
	Pattern *regexp.Regexp // if set, the URL that a push would reach must match it
	Guide   PinGuide       // if set, gives the hint when the pin refuses a sync

	ManualPush bool // Run only pulls
	AutoMerge  bool // conflicts that merge cleanly are merged unasked
	Anonymous  bool // revisions are published without their [Byline]
}

// A Pin records where a vault's notes were first synced. They are sent nowhere else.
type Pin struct {
	User, URL, Endpoint, Project string

	Destination string // the URL that a push really reached, which git's configuration can rewrite
	Key         string // the fingerprint of the encryption key, if any
}

// Admit returns why a sync would be refused under these settings, if it would. It makes no request.
func (s Settings) Admit(ctx context.Context) error {
	return s.connect(ctx, func(store.Store) error { return nil })
}

// connect lends out the project's store, unless a sync would be refused.
func (s Settings) connect(ctx context.Context, use func(store.Store) error) error {
	scratch, err := os.MkdirTemp("", "ohmem-admit-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	remote, err := s.open(ctx, scratch)
	if err != nil {
		return err
	}
	defer remote.Close()
	return use(remote.Store)
}

// An admitted is an open store, with the settings that allowed it and where it was found to lead.
type admitted struct {
	store.Store
	settings Settings
	signIn   string
	place    engine.Pin
}

func (s Settings) open(ctx context.Context, scratch string) (none admitted, err error) {
	terms := s.terms(scratch)
	if terms.Blocked != nil {
		return none, terms.Blocked
	}
	remote, key, err := terms.Connect(ctx)
	if err != nil {
		return none, err
	}
	place, err := terms.Admit(ctx, remote, key)
	if err != nil {
		return none, errors.Join(err, remote.Close())
	}
	return admitted{remote, s, terms.SignIn, place}, nil
}

func (s Settings) terms(scratch string) engine.Terms {
	t := engine.Terms{
		Blocked: s.Blocked, Pin: engine.Pin(s.Pin), Pattern: s.Pattern, WaysOut: waysOut(s.Guide),
		ReadOnly: s.Remote.ReadOnly, ManualPush: s.ManualPush, AutoMerge: s.AutoMerge, Anonymous: s.Anonymous,
	}
	if s.Remote.URL == "" {
		t.Blocked = cmp.Or(t.Blocked, ErrSignedOut)
	}
	if t.Blocked != nil {
		return t
	}
	r, err := s.Remote.Canonical()
	if t.Blocked = err; err == nil && s.Project == "" {
		t.Blocked = fmt.Errorf("%w: the project has no id", ErrDecision)
	}
	t.Target, t.SlowHost = engine.Pin{User: r.User, URL: r.URL, Endpoint: r.Endpoint, Project: s.Project}, r.slowPoll()
	t.SignIn = signIn(r, s.Project, s.Pattern)
	t.Watch = func() store.Watch { return r.watch(s.Project) }
	t.Connect = func(ctx context.Context) (store.Store, string, error) {
		key, err := r.keyID()
		if err != nil {
			return nil, "", err
		}
		remote, err := r.open(ctx, s.Project, scratch)
		return remote, key, err
	}
	return t
}

// signIn is kept in state.json, and worked out at every poll. Given a nil pattern, fmt would print the
// same, but only after a fault and a panic.
func signIn(r Remote, project string, pattern *regexp.Regexp) string {
	text := "<nil>"
	if pattern != nil {
		text = pattern.String()
	}
	return note.Sum(fmt.Appendf(nil, "%#v %q %s", r, project, text)).String()
}

func (v *Vault) terms() engine.Terms {
	var s Settings
	if v.options.Settings != nil {
		var err error
		s, err = v.options.Settings()
		s.Blocked = cmp.Or(err, s.Blocked)
	}
	t := s.terms(filepath.Join(v.options.State, "git"))
	if origin := v.options.Origin; origin != nil {
		t.RecordOrigin = func(ctx context.Context, remote store.Store) error {
			o := origin()
			return errors.Join(s.recordOrigin(ctx, remote, o), recordName(ctx, remote, o.Label))
		}
	}
	return t
}

func (v *Vault) setPin(pin engine.Pin) error {
	if v.options.SetPin == nil {
		return errors.New("the vault was opened without a way to record its pin")
	}
	return v.options.SetPin(Pin(pin))
}

// Reload applies changed settings now, rather than within seconds. If they forbid what sync is doing,
// it returns once no request is in flight.
func (v *Vault) Reload() { v.engine.Reload() }
