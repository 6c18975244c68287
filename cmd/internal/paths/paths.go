// Package paths examines paths with readlink alone. On a mount point the kernel answers that without
// asking the daemon, which may be dead, stuck, or the caller itself.
package paths

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"ohmem/sync/hint"
)

// Exists reports whether anything is at a path, be it a broken link.
func Exists(path string) bool {
	_, err := os.Readlink(path)
	return err == nil || errors.Is(err, syscall.EINVAL)
}

// Absolute cleans a path, and starts it from the working directory if it is relative.
func Absolute(path string) (string, error) {
	if filepath.IsAbs(path) {
		return filepath.Clean(path), nil
	}
	cwd, err := syscall.Getwd()
	if err != nil {
		return "", hint.With(fmt.Errorf("the current directory no longer exists: %w", err), "change to the project's directory again")
	}
	return filepath.Join(cwd, path), nil
}

// Resolve follows the links in an absolute path, whose end need not exist. It gives up on a loop.
func Resolve(path string) string {
	done, rest := "/", strings.Split(path, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(done, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil || links == 40 {
			done = next
			continue
		}
		links++
		rest = append(strings.Split(target, "/"), rest...)
		if filepath.IsAbs(target) {
			done = "/"
		}
	}
	return done
}

// Within reports whether path is dir or below it.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Upward lists dir and its parents as far as top, or the root.
func Upward(dir, top string) []string {
	dirs := []string{dir}
	for dir != top && dir != "/" {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}
