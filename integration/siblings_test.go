//go:build linux

package integration

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestTakingTheirsEndsAConflictInAReadOnlyVault(t *testing.T) {
	mountedOrNot(t, notes{"plan.md": "start\n"}, func(t *testing.T, a, b *rig.Machine) {
		b.Must("config", "sync.role", "read-only")
		b.Write("plan.md", "from b\n")
		a.Write("plan.md", "from a\n")
		rig.Sync(a, b)
		b.Must("resolve", "plan.md", "--theirs")
		if pending := b.Status().Pending; pending != 0 {
			t.Errorf("%d notes wait for a push that cannot come", pending)
		}
		a.Write("plan.md", "from a, again\n")
		rig.Sync(a, b)
		b.Want(notes{"plan.md": "from a, again\n"})
	})
}
