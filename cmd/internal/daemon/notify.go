package daemon

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
)

const (
	// notifyTimeout bounds the wait for a holder that runs, but cannot get out of a request to its store.
	notifyTimeout = 15 * time.Second
	retryPause    = 10 * time.Millisecond
)

// Notify makes the process that holds a vault, if any does, apply changed settings now. If they
// block sync, it returns once no request is in flight. A holder that starts later reads them itself.
func Notify(ctx context.Context, v *settings.Vault) error { return notify(ctx, v.State, v.Root) }

// NotifyAll is Notify for every vault of a home.
func NotifyAll(ctx context.Context, home *settings.Home) error { return notifyOthers(ctx, home, "") }

func notifyOthers(ctx context.Context, home *settings.Home, except settings.VaultID) error {
	vaults, err := home.Vaults()
	if err != nil {
		return err
	}
	var all errgroup.Group
	for _, v := range vaults {
		if v.ID != except {
			all.Go(func() error { return notify(ctx, v.State, v.Root) })
		}
	}
	return all.Wait()
}

func notify(ctx context.Context, state, root string) error {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	_, err := askWithRetry(ctx, Reload, state, None{})
	switch {
	case err == nil, errors.Is(err, errNobody):
		return nil
	case errors.Is(err, context.DeadlineExceeded):
		return ops.WithHint(fmt.Errorf("the change is saved, but the ohmem process of %s has not applied it within %v", root, notifyTimeout),
			"see `ohmem status` there, or end that process")
	}
	return fmt.Errorf("the change is saved, but may not apply yet in %s: %w", root, err)
}

// askWithRetry asks, for a repeatable operation, until a holder answers or there is none.
func askWithRetry[Request, Result any](ctx context.Context, op Operation[Request, Result], state string, request Request) (Result, error) {
	for {
		result, err := op.ask(ctx, state, request)
		if !errors.Is(err, errBusy) && !errors.Is(err, errDropped) && !errors.Is(err, errLost) {
			return result, err
		}
		time.Sleep(retryPause) // the next attempt notices if ctx has ended
	}
}
