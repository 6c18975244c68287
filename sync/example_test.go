package sync_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"ohmem/sync"
)

// Two machines change one note, and both versions are kept until they are merged.
func Example() {
	ctx := context.Background()
	root := must(os.MkdirTemp("", "ohmem"))
	defer os.RemoveAll(root)
	remote := sync.Remote{URL: "file://" + filepath.Join(root, "store"), User: "ada"}
	if _, err := sync.Prepare(remote); err != nil {
		log.Fatal(err)
	}
	open := func(machine string) *sync.Vault {
		settings := sync.Settings{Remote: remote, Project: "shop"}
		return must(sync.Open(sync.Options{
			Dir:      filepath.Join(root, machine, "memory"),
			State:    filepath.Join(root, machine, "state"),
			Backups:  filepath.Join(root, machine, "backups"),
			Machine:  machine,
			Settings: func() (sync.Settings, error) { return settings, nil },
			SetPin:   func(pin sync.Pin) error { settings.Pin = pin; return nil },
		}))
	}
	laptop, desk := open("laptop"), open("desk")
	defer laptop.Close()
	defer desk.Close()
	syncBoth := func() {
		must(laptop.Sync(ctx, sync.SyncOptions{}))
		must(desk.Sync(ctx, sync.SyncOptions{}))
	}

	plan := sync.Edit{Path: "plan.md"}
	must(laptop.Write(plan, []byte("- build\n")))
	syncBoth()
	must(laptop.Write(plan, []byte("- design\n- build\n")))
	must(desk.Write(plan, []byte("- build\n- ship\n")))
	syncBoth()
	for _, c := range desk.Conflicts() {
		fmt.Println(c.Theirs[0].File, "is from", c.Theirs[0].Revision.Machine)
	}

	must(desk.Resolve(plan, sync.MergeBoth))
	fmt.Printf("%s", must(os.ReadFile(filepath.Join(root, "desk", "memory", "plan.md"))))
	// Output:
	// plan.conflict.md is from laptop
	// - design
	// - build
	// - ship
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
