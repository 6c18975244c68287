//go:build linux

package fs_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"ohmem/fs"
	"ohmem/sync"
)

// Another program saves a note through the mount, and the vault knows which.
func Example() {
	root := must(os.MkdirTemp("", "ohmem"))
	defer os.RemoveAll(root)
	dir := filepath.Join(root, "memory")
	vault := must(sync.Open(sync.Options{Dir: dir, State: filepath.Join(root, "state"), Backups: filepath.Join(root, "backups")}))
	defer vault.Close()
	server := must(fs.Mount(vault, dir, fs.Options{}))

	must(exec.Command("sh", "-c", `echo "Ship on Friday." >"$0/plan.md"`, dir).Output())
	check(vault.Settle(context.Background()))
	for _, revision := range must(vault.Log("plan.md", 0)) {
		fmt.Println(revision.Path, "was saved by", revision.Program)
	}

	check(server.Unmount(false))
	server.Wait()
	fmt.Printf("%s", must(os.ReadFile(filepath.Join(dir, "plan.md"))))
	// Output:
	// plan.md was saved by sh
	// Ship on Friday.
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
