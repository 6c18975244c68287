package daemon

import (
	"context"
	"errors"
	"fmt"

	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// WhenFree runs work once no process holds a vault, and again for as long as it fails with sync.ErrLocked.
// It waits for commands, and refuses to wait for a mount or a watcher.
func (c Client) WhenFree(ctx context.Context, v *settings.Vault, work func() error) error {
	wait := c.newWait(v)
	defer wait.end()
	for {
		err := checkFree(ctx, v.State)
		if err == nil {
			resume := wait.suspend()
			if err = work(); err == nil {
				return nil
			}
			resume()
		}
		if err := wait.beforeRetry(ctx, err); err != nil {
			return err
		}
	}
}

func checkFree(ctx context.Context, state string) error {
	other, err := askWithRetry(ctx, Identify, state, None{})
	switch {
	case errors.Is(err, errNobody):
		return nil
	case err != nil:
		return err
	case other.Role == RoleCommand, other.Role == RoleStopping:
		return errBusy
	}
	err = fmt.Errorf("%s is still held by ohmem's process %d", other.Dir, other.PID)
	if other.Role == RoleDetached {
		return hint.With(err, "it serves the programs and containers that are still inside; close them, and run this again")
	}
	return hint.With(err, "end it with `kill %d`, and run this again", other.PID)
}
