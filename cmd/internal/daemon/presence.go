package daemon

import (
	"context"
	"errors"

	"ohmem/cmd/internal/ops"
)

// A Presence is what can be learned of a vault's holder without waiting for it.
type Presence int

// The presences.
const (
	Absent    Presence = iota
	Present            // as far as this process can tell
	Suspended          // as by Ctrl-Z
)

// PresenceAt only connects to the socket in a state directory, which the kernel answers by itself.
func PresenceAt(ctx context.Context, state string) Presence {
	conn, err := connect(ctx, state)
	switch {
	case errors.Is(err, errNobody):
		return Absent
	case errors.Is(err, errFull):
		return Suspended
	case err != nil:
		return Present
	}
	defer conn.Close()
	if (peer{state, peerPID(conn)}).suspended() {
		return Suspended
	}
	return Present
}

// UnmountAt is Unmount for a vault that its project no longer leads to, as after `git clean`. It
// restores nothing.
func UnmountAt(ctx context.Context, state string, r UnmountRequest) (StopReport, error) {
	report, err := unmount.ask(ctx, state, r)
	if errors.Is(err, errNobody) || err != nil && ops.Describe(err).Kind == kindNotMounted {
		err = ErrNotMounted
	}
	return report, err
}

// StatusAt asks the holder of such a vault, and returns false if there is none that answers.
func StatusAt(ctx context.Context, state string) (ops.Status, bool) {
	status, err := Status.ask(ctx, state, None{})
	return status, err == nil
}
