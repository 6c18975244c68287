package main

import (
	"context"
	"slices"

	"ohmem/cmd/internal/paths"
)

// checkEnterable refuses a directory in the mount of a daemon that does not run, since entering it would block.
func checkEnterable(dir string) error {
	vault, err := findVault(dir)
	if err != nil {
		return nil //nolint:nilerr // the command reports it, if it needs a vault
	}
	dir, _ = paths.Absolute(dir)
	for _, step := range slices.Backward(paths.Upward(dir, "")) { // from the top, so as to stop short of the mount
		if paths.Resolve(step) == vault.Project.Memory {
			return vault.CheckAnswering(context.Background())
		}
	}
	return nil
}
