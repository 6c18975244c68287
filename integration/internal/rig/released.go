package rig

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// ReleasedCommit is the version that users have. The exported API is compared with it, and its binary
// syncs beside the one under test.
const ReleasedCommit = "48af203c092cb6dbcec455fd243a01e80279bedf"

// ReleasedSource returns a folder with the files of [ReleasedCommit]. If the repository lacks that
// commit, as a shallow clone does, it skips the test as [Need] does.
func ReleasedSource(t testing.TB) string {
	t.Helper()
	Binary(t)
	dir, err := unpackReleased()
	SkipOn(t, err)
	return dir
}

// ReleasedBin returns a folder with the binary of [ReleasedCommit], for a machine's Bin.
func ReleasedBin(t testing.TB) string {
	t.Helper()
	source := ReleasedSource(t)
	Check(t, buildReleased())
	return filepath.Join(source, "bin")
}

func releasedDir() string { return filepath.Join(binDir, "released") }

var unpackReleased = sync.OnceValues(func() (string, error) {
	const script = `cd "$(git rev-parse --show-toplevel)"; git archive -o "$1.tar" "$2"; mkdir "$1"; tar -xf "$1.tar" -C "$1"`
	if out, err := exec.Command("sh", "-ec", script, "sh", releasedDir(), ReleasedCommit).CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot read the released commit, which needs a clone with its history: %w\n%s", err, out)
	}
	return releasedDir(), nil
})

// buildReleased uses that commit's own script, so the binary is the one that was shipped. It keeps
// GOFLAGS, without which every dependency would be compiled again.
var buildReleased = sync.OnceValue(func() error {
	cmd := exec.Command("scripts/build", "released", "bin/ohmem")
	cmd.Dir = releasedDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building the released commit: %w\n%s", err, out)
	}
	return nil
})
