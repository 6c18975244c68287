package settings

import (
	"os"
	"testing"

	"ohmem/fs"
	"ohmem/sync"
)

func TestAMountedProjectThatIsCleaned(t *testing.T) {
	if err := fs.Available(); err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	w := newWorld(t)
	daemon, pin := w.used()
	notes, err := sync.Open(daemon.Options())
	w.ok(err)
	defer notes.Close()
	server, err := fs.Mount(notes, daemon.Memory, fs.Options{})
	w.ok(err)
	defer func() { w.ok(server.Unmount(true)) }()

	w.sh("mkdir q; cp -r p/.git q; mkdir q/.oharness; cp p/.oharness/identity.local q/.oharness; timeout 10 git -C p clean -qfdx || true")
	if w.vault("q").ID == daemon.ID {
		t.Error("a copy took the mounted vault's id")
	}
	equal(t, "the placement", w.vault("p").Options().Placement, daemon.Options().Placement)

	w.write(identityPath, "{")
	equal(t, "the vault to unmount, in spite of a broken file", w.vault("p").ID, daemon.ID)
	w.ok(os.Remove(w.path(identityPath)))
	w.keeps(w.vault("p/.oharness/memory"), pin)
}
