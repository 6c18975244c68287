package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// settings returns the remote, if the vault may make requests to it.
func (e *exam) settings(ctx context.Context, v *settings.Vault) (sync.Remote, bool) {
	s, err := v.Settings()
	if err != nil {
		e.failure(Settings, err)
		return s.Remote, false
	}
	if s.Blocked != nil {
		e.blocked(s.Blocked)
	} else {
		e.ok(Settings, "project %s syncs as %s to %s", s.Project, s.Remote.User, s.Remote.URL)
	}
	e.role(v)
	e.trustedKeys(v, s.Remote)
	if s.Remote.URL == "" || s.Project == "" {
		return s.Remote, false
	}
	allowed := s.Blocked == nil
	s.Blocked = nil // a wrong pin is worth knowing of before sync is switched on
	well := "the store is the one that these notes were first synced to"
	if s.Pin == (sync.Pin{}) {
		well = "not synced yet; the first sync ties these notes to its store"
	}
	return s.Remote, e.check(Pin, s.Admit(ctx), well) && allowed
}

// blocked reports why sync is not running. What the user chose, or has yet to, is no failure.
func (e *exam) blocked(why error) {
	level := Warn
	if errors.Is(why, settings.ErrCloud) {
		level = Fail
	}
	e.add(Settings, level, why.Error()+"; the store was not contacted", remedy(why))
}

func (e *exam) role(v *settings.Vault) {
	role, _ := v.Get(settings.Role)
	if push, _ := v.Get(settings.AutoPush); role.Value == "read-only" && push.Set && push.Value == "true" {
		e.add(Role, Fail, "sync.role is read-only, but sync.auto_push is true", "run `ohmem config sync.auto_push false`; a read-only vault never pushes")
	} else {
		e.ok(Role, "the vault is %s", role.Value)
	}
}

func (e *exam) trustedKeys(v *settings.Vault, r sync.Remote) {
	if required, _ := v.Get(settings.SignedPull); required.Value != "true" {
		return
	}
	file, _ := v.Get(settings.TrustedKeys)
	switch info, err := os.Stat(file.Value); {
	case err != nil || info.Size() == 0:
		e.add(TrustedKeys, Warn, "sync.signed_pull_required is on and "+file.Value+" is missing or empty, so every commit is refused",
			"write a line `EMAIL ssh-ed25519 KEY` in it for each key that you trust")
	case r.URL != "" && !strings.HasPrefix(r.URL, "git"):
		e.add(TrustedKeys, Warn, "sync.signed_pull_required is on, but only a git store has signatures", "run `ohmem config sync.signed_pull_required false`")
	default:
		e.ok(TrustedKeys, "commits must be signed by a key in %s", file.Value)
	}
}

// signIns examines the home's settings where there is no vault to examine. It probes the store only
// if nothing in the project could have forbidden that.
func (e *exam) signIns(ctx context.Context, mayProbe bool) {
	account, err := e.Home.SoleAccount()
	switch {
	case errors.Is(err, sync.ErrOff), errors.Is(err, sync.ErrSignedOut), errors.Is(err, sync.ErrDecision):
		e.blocked(err)
	case e.check(Settings, err, fmt.Sprintf("signed in as %s to %s", account.Remote.User, account.Remote.URL)) && mayProbe:
		e.store(ctx, account.Remote)
	}
}

func (e *exam) store(ctx context.Context, r sync.Remote) {
	well := "the store answers and supports conditional writes"
	if r.ReadOnly {
		well = "the store answers; writing was not tested, because access is read-only"
	}
	if !e.check(Store, sync.Probe(ctx, r), well) || !strings.HasPrefix(r.URL, "s3:") {
		return
	}
	switch reaches, err := sync.ReachesOthers(ctx, r); {
	case err != nil:
		e.add(Isolation, Warn, "cannot tell whether the credentials can reach other users' notes: "+err.Error(), remedy(err))
	case reaches:
		e.add(Isolation, Warn, "the credentials can reach other users' notes", "if others share the bucket, use an access policy to confine each key to its user's folder, such as users/"+r.User+"/")
	default:
		e.ok(Isolation, "the credentials are confined to users/%s/", r.User)
	}
}
