//go:build linux

package released

import (
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"ohmem/cache"
	"ohmem/integration/internal/rig"
)

var newArchive = flag.String("record", "", "first write testdata/`NAME`.tar.gz with this version")

// Settings hold absolute paths, so an archive has a placeholder for the folder that it was made in.
const placeholder = "/fixture"

func record(t *testing.T, archive string) {
	if _, err := os.Stat(archive); err == nil {
		t.Fatalf("%s exists, and must never be replaced", archive)
	}
	root := t.TempDir()
	for _, s := range sites(root) {
		s.live(t)
	}
	replaceInText(t, root, root, placeholder)
	// An unpacked directory has a new birth time, and would be taken for a copy that has no baselines.
	replaceInText(t, root, "^born: .*", "born: 0")
	forgetBirthsInCaches(t, root)
	run(t, "tar", "-czf", archive, "--owner=0", "--group=0", "--numeric-owner", "--exclude=*/memory-sync/*/log", "-C", root, ".")
}

func forgetBirthsInCaches(t *testing.T, root string) {
	var caches []string
	rig.Check(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Base(path) == "FORMAT" {
			caches = append(caches, filepath.Dir(path))
		}
		return err
	}))
	for _, dir := range caches {
		c, err := cache.Open(dir)
		rig.Check(t, err)
		meta, err := c.Get(cache.Meta, "vault")
		rig.Check(t, err)
		rig.Check(t, c.Commit(cache.Write{Table: cache.Meta, Key: "vault", Value: regexp.MustCompile(`"born":\d+,`).ReplaceAll(meta, nil)}))
		rig.Check(t, c.Close())
	}
}

func unpack(t *testing.T, archive string) (root string) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	rig.Check(t, err)
	run(t, "tar", "-xzf", archive, "--no-same-owner", "-C", root)
	replaceInText(t, root, placeholder, root)
	return root
}

func replaceInText(t *testing.T, root, pattern, text string) {
	run(t, "sh", "-ec", `grep -rlIZ "$2" "$1" | xargs -0 sed -i "s|$2|$3|g"`, "sh", root, pattern, text)
}

func run(t *testing.T, command ...string) {
	t.Helper()
	if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", command, err, out)
	}
}
