package engine

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// A Pin is where a vault's notes go. Package sync says what each field means.
type Pin struct {
	User, URL, Endpoint, Project string
	Destination, Key             string
}

// Terms are what the user's settings allow just now.
type Terms struct {
	Blocked error // why no request may be made

	// Connect opens the store, and gives the id of its key. It makes no request.
	Connect func(context.Context) (s store.Store, key string, err error)
	SignIn  string // differs whenever Connect might, or the pattern does
	Target  Pin    // where Connect leads, but for what only a connection can tell

	// Watch, if set, returns a watch on the store that Connect opens, or nil if there can be none.
	Watch func() store.Watch

	// RecordOrigin, if set, puts in the store where the project was cloned from.
	RecordOrigin func(context.Context, store.Store) error

	Pin     Pin // zero before the first sync
	Pattern *regexp.Regexp

	// WaysOut, if set, says what the user can do when the notes would go to another place than their pin.
	WaysOut func(pinned, to Pin) string

	ReadOnly, ManualPush, AutoMerge, Anonymous bool
	SlowHost                                   bool
}

// refusal returns why sync may not run, as far as that can be told without a connection.
func (t Terms) refusal() error {
	// Rule: Nothing is sent while sync is off.
	if t.Blocked != nil {
		return blocked{t.Blocked}
	}
	t.Target.Destination, t.Target.Key = t.Pin.Destination, t.Pin.Key
	// Rule: Nothing is sent under another pin.
	if err := t.checkPin(t.Target); err != nil {
		return err
	}
	return nil
}

// Admit returns where a connection really leads, or why the notes must not go there.
func (t Terms) Admit(ctx context.Context, s store.Store, key string) (to Pin, err error) {
	if err := t.refusal(); err != nil {
		return to, err
	}
	to = t.Target
	if to.Destination, err = s.Destination(ctx); err != nil {
		return to, err
	}
	if to.Key = key; t.Pattern != nil && !t.Pattern.MatchString(to.Destination) {
		return to, hint.With(fmt.Errorf("%w: %s does not match expected_remote_pattern, which is %s", ErrDecision, to.Destination, t.Pattern),
			"sign in to the store that these notes belong in, or change the pattern with `ohmem config`")
	}
	// Rule: Nothing is sent under another pin.
	if err := t.checkPin(to); err != nil {
		return to, err
	}
	return to, nil
}

func (t Terms) checkPin(to Pin) error {
	if t.Pin == (Pin{}) || t.Pin == to {
		return nil
	}
	err := fmt.Errorf("%w: these notes were first synced %s", ErrDecision, t.Pin.difference(to))
	if t.WaysOut == nil {
		return hint.With(err, "go back to the settings of the first sync, or run `ohmem detach` to start afresh")
	}
	return hint.With(err, "%s", t.WaysOut(t.Pin, to))
}

func (p Pin) difference(to Pin) string {
	switch {
	case p.User != to.User:
		return fmt.Sprintf("as %s to %s, and you are signed in as %s", p.User, p.place(), to.User)
	case p.place() != to.place():
		return fmt.Sprintf("to %s, and you are signed in to %s", p.place(), to.place())
	case p.Project != to.Project:
		return fmt.Sprintf("as project %s, and the project is now %s", p.Project, to.Project)
	case p.Key != to.Key:
		return fmt.Sprintf("with %s, and this sign-in has %s", p.key(), to.key())
	}
	return fmt.Sprintf("to %s, and a push would now go to %s", p.Destination, to.Destination)
}

func (p Pin) place() string {
	if p.Endpoint == "" {
		return p.URL
	}
	return p.URL + " at " + p.Endpoint
}

func (p Pin) key() string {
	if p.Key == "" {
		return "no encryption key"
	}
	return "the encryption key " + p.Key
}

// overtakenBy returns why work that began on these terms must stop now.
func (t Terms) overtakenBy(now Terms) error {
	if t.SignIn != "" && t.SignIn != now.SignIn {
		return cmp.Or(now.refusal(), errSignInChanged)
	}
	return now.refusal()
}
