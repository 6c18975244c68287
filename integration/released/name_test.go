//go:build linux

package released

import (
	"testing"

	"ohmem/integration/internal/rig"
)

func TestAProjectOfTheReleasedBinaryGetsANameThatItsGCLeaves(t *testing.T) {
	t.Parallel()
	project, store := rig.NewProject(t), rig.Folder(t).Encrypted(t)
	old, next := onReleased(t, project), project.Machine("new")
	old.Login(store)
	next.Login(store)
	old.Write("plan.md", "one\n")
	rig.Sync(old, next)
	next.Sh(`ohmem projects --json | grep '"name": ""'`)

	next.Write("plan.md", "two\n")
	rig.Sync(next, old)
	old.Sh(`ohmem gc --keep 1s && echo yes | ohmem forget plan.md`)
	next.Sh(`ohmem projects --json | grep '"name": "shop"'`)
}
