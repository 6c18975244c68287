package daemon

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
	"ohmem/sync/hint"
)

// A variable is one of a process's environment. Its value may be a secret, so only a hash travels.
type variable struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

type environmentRequest struct {
	Variables []variable        `json:"variables"`
	Occasion  settings.Occasion `json:"occasion"`
}

// A mismatch names the variables that a holder has otherwise than its client.
type mismatch struct {
	Identity
	Names []string `json:"names"`
}

// syncVariables returns those that sync may depend on. One that is empty counts as not set.
func syncVariables(environ []string) (list []variable) {
	for _, entry := range environ {
		if name, value, _ := strings.Cut(entry, "="); value != "" && settings.AffectsSync(name) {
			list = append(list, variable{name, fmt.Sprintf("%x", sha256.Sum256([]byte(value)))})
		}
	}
	return list
}

func compareEnvironment(_ context.Context, h *holder, r environmentRequest) (mismatch, error) {
	s, _ := h.settings.Settings() // without a remote, only the variables that give one count
	return mismatch{h.identity(), r.differences(syncVariables(os.Environ()), s.Remote)}, nil
}

// differences names the variables that are worth telling of. One that only the holder has is told
// an occasion later, since a shell that lacks it has asked for nothing.
func (r environmentRequest) differences(holders []variable, remote sync.Remote) (names []string) {
	collect := func(from, other []variable, delay settings.Occasion) {
		for _, v := range from {
			told, matters := settings.Affects(v.Name, remote)
			if matters && min(told+delay, settings.OnFailure) <= r.Occasion && !slices.Contains(other, v) {
				names = append(names, v.Name)
			}
		}
	}
	collect(r.Variables, holders, 0)
	collect(holders, r.Variables, 1)
	slices.Sort(names)
	return slices.Compact(names)
}

// OtherEnvironment says so if the project's mount or watcher would sync otherwise than this process.
func (c Client) OtherEnvironment(ctx context.Context, on settings.Occasion) error {
	v, err := c.Project.Existing()
	if err != nil {
		return nil //nolint:nilerr // without a vault there is no mount
	}
	return otherEnvironment(ctx, v.State, on)
}

// CompareEnvironments warns of each mount and watcher of a home for which a change of sign-ins may not do what it does here.
func CompareEnvironments(ctx context.Context, home *settings.Home, warn func(error)) {
	vaults, _ := home.Vaults() // NotifyAll has reported this
	for _, v := range vaults {
		if err := otherEnvironment(ctx, v.State, settings.OnSignIn); err != nil {
			warn(err)
		}
	}
}

func otherEnvironment(ctx context.Context, state string, on settings.Occasion) error {
	// Without an answer there is nothing to tell: nobody holds the vault, or a version that lacks this route.
	m, _ := environment.ask(ctx, state, environmentRequest{syncVariables(os.Environ()), on})
	const differs = "the %s of %s (process %d) keeps the environment that it was started with, which differs from this one in %s"
	switch names := strings.Join(m.Names, ", "); {
	case names == "":
	case m.Role == RoleMount:
		return hint.With(fmt.Errorf(differs, "mount", m.Dir, m.PID, names),
			"to give it this one, run `ohmem unmount && ohmem mount` in that project, from this shell")
	case m.Role == RoleWatch:
		return hint.With(fmt.Errorf(differs, "watcher", m.Dir, m.PID, names),
			"to give it this one, end it with `kill %d` and run `ohmem sync --watch` in that project, from this shell", m.PID)
	}
	return nil
}

func mayBeEnvironment(err error) bool {
	return slices.ContainsFunc([]error{sync.ErrSignedOut, sync.ErrAuth, sync.ErrUnreachable, sync.ErrDecision, sync.ErrReadOnly},
		func(kind error) bool { return errors.Is(err, kind) })
}

// blameEnvironment adds a difference, if there is one, to a failure that it may explain.
func blameEnvironment(err, difference error) error {
	if difference == nil {
		return err
	}
	f := ops.Describe(err)
	f.Message += "; " + difference.Error()
	if f.Next != "" {
		f.Next = "; otherwise " + f.Next
	}
	f.Next = hint.Of(difference) + f.Next
	return f
}
