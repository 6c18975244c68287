package daemon

import (
	"context"
	"errors"
	"fmt"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// handover asks a daemon whose mount is gone from its directory to give up the vault, which a container's
// copy of the mount could otherwise make it keep for good. The caller asks until nobody answers.
var handover = define("handover", immediate|outlastsGate, func(ctx context.Context, h *holder, _ None) (None, error) {
	if h.mount == nil {
		return None{}, nil
	}
	_, err := h.callMount(ctx, unmountCall{forNextMount: true})
	if errors.Is(err, ErrNotMounted) {
		err = nil // it is leaving already
	}
	return None{}, err
})

// takeOver returns errBusy if the other process is giving up the vault, and otherwise why it keeps it.
func takeOver(ctx context.Context, v *settings.Vault, other Identity) error {
	switch mountedHere := errors.Is(requirePlain(v.Memory), errMounted); {
	case mountedHere && other.Role == RoleDetached:
		return ops.WithHint(fmt.Errorf("%s is still mounted in this container, but the mount was stopped outside it", v.Memory),
			"mount it outside and start the container again, or run `fusermount3 -u` on the copy first")
	case mountedHere:
		return errAlreadyMounted(other)
	}
	_, err := askWithRetry(ctx, handover, v.State, None{})
	switch {
	case err == nil, errors.Is(err, errNobody):
		return errBusy
	case ops.Describe(err).Kind != ops.KindNotFound:
		return err
	case other.Role == RoleMount:
		return errAlreadyMounted(other)
	}
	return ops.WithHint(fmt.Errorf("an earlier mount of %s, by an older ohmem, still serves a container or programs that were inside it", other.Dir),
		"end them, or disconnect them with `kill %d`", other.PID)
}

func errAlreadyMounted(by Identity) error {
	return &ops.Failure{
		Kind:    ops.KindExists,
		Message: fmt.Sprintf("%s is already mounted, and kept in sync, by process %d", by.Dir, by.PID),
		Next:    "use it as it is, or run `ohmem unmount` first",
	}
}

func errStillServing(by Identity, busy error) error {
	return ops.WithHint(fmt.Errorf("an earlier mount of %s still serves programs that were inside it", by.Dir),
		"%s; `kill %d` disconnects them", hint.Of(busy), by.PID)
}
