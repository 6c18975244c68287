// Package rig runs the built ohmem binary as a user would: on machines with their own homes, real
// mounts and real stores. It sees only what a user sees, and imports nothing of the product.
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	func TestANoteTravels(t *testing.T) {
//		a, b := rig.Pair(t, rig.Folder(t))
//		a.Mount()
//		b.Mount()
//		a.Write("plan.md", "ship\n")
//		b.Await(rig.Notes{"plan.md": "ship\n"})
//	}
//
// Whatever a test starts ends with the test. Servers listen on loopback only.
package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// Patience bounds every command, file operation and wait. Only a failing test spends it.
const Patience = 90 * time.Second

var binDir string

// Main is the TestMain of every package that uses the rig.
func Main(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "ohmem-bin"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// Binary returns the program under test: $OHMEM_BINARY, or else one built on first use, with the
// race detector if the tests have it.
func Binary(t testing.TB) string {
	t.Helper()
	if binDir == "" {
		t.Fatal("TestMain must call rig.Main")
	}
	path, err := build()
	Check(t, err)
	return path
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(binDir, "ohmem")
	if given := os.Getenv("OHMEM_BINARY"); given != "" {
		return path, os.Symlink(given, path)
	}
	out, err := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", Race()), "-o", path, "ohmem/cmd/ohmem").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, dependOnSources()
})

// dependOnSources lists the product's folders, because go test repeats a cached result unless
// something that the test itself opened has changed.
func dependOnSources() error {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	for _, dir := range []string{"cmd", "fs", "sync", "cache"} {
		if err == nil {
			err = filepath.WalkDir(filepath.Join(strings.TrimSpace(string(module)), dir), func(_ string, _ fs.DirEntry, err error) error { return err })
		}
	}
	return err
}

// Race reports whether the tests, and so the binary, run under the race detector.
func Race() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Need skips the test if a program is missing, or fails it if CI is true.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, name := range programs {
		_, err := exec.LookPath(name)
		SkipOn(t, err)
	}
}

// NeedFUSE is Need for the ability to mount.
func NeedFUSE(t testing.TB) {
	t.Helper()
	Need(t, "fusermount3")
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	SkipOn(t, err)
	device.Close()
}

// SkipOn skips the test if err says that this machine lacks something, or fails it if CI is true.
func SkipOn(t testing.TB, err error) {
	t.Helper()
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	Check(t, err)
}

// Eventually calls try until it returns nil, and ends the test with its last error if it never does.
func Eventually(t testing.TB, try func() error) {
	t.Helper()
	start := time.Now()
	for err := try(); err != nil; err = try() {
		if time.Since(start) > Patience {
			t.Fatalf("after %v: %v", Patience, err)
		}
		time.Sleep(min(5*time.Millisecond+time.Since(start)/8, 250*time.Millisecond))
	}
}

// Until is Eventually for a condition, which what names.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	Eventually(t, func() error {
		if holds() {
			return nil
		}
		return fmt.Errorf("still waiting until %s", what)
	})
}

// Moment returns the time for `restore --at` that parts the saves so far from those to come. A plain file's
// save is dated by the kernel's coarse clock, so it waits until that has passed the time too.
func Moment(t testing.TB) string {
	t.Helper()
	now, probe := time.Now(), filepath.Join(t.TempDir(), "clock")
	Until(t, "files are dated later", func() bool {
		Check(t, os.WriteFile(probe, []byte("tick"), 0o600))
		info, err := os.Stat(probe)
		return err == nil && info.ModTime().After(now)
	})
	return now.Format(time.RFC3339Nano)
}

// Setting returns the number that a variable gives, by which a soak lengthens a test, or else the usual one.
func Setting(t testing.TB, name string, usual int) int {
	t.Helper()
	text := os.Getenv(name)
	if text == "" {
		return usual
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		t.Fatalf("%s is %q, and must be a positive number", name, text)
	}
	return n
}
