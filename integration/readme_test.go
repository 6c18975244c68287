//go:build linux

package integration

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// codeBlocks returns the blocks of code in a page of the manual, in order. It ends the test unless
// there are as many as the caller knows how to run.
func codeBlocks(t *testing.T, page string, known int, substitutes *strings.Replacer) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", page))
	rig.Check(t, err)
	for _, block := range regexp.MustCompile("(?s)```\\w*\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, substitutes.Replace(block[1]))
	}
	if len(blocks) != known {
		t.Fatalf("%s has %d blocks of code, and this test knows %d", page, len(blocks), known)
	}
	return blocks
}

// The guide's commands are run in integration/agents, with a real agent.
func TestTwoMachinesFollowTheREADME(t *testing.T) {
	t.Parallel()
	rig.NeedFUSE(t)
	blocks := codeBlocks(t, "README.md", 2, strings.NewReplacer("file:///mnt/nas/ohmem", rig.Folder(t).URL, "your-project", "shop"))
	project := rig.NewProject(t)
	a, b := project.Machine("a"), project.Machine("b")
	for _, m := range []*rig.Machine{a, b} {
		m.Sh("rm -r .oharness") // a fresh clone has none
		wantMentions(t, m.Sh("cd\n"+blocks[1]), m.Path("")+" (mounted)")
	}
	a.Write("plan.md", "ship\n")
	rig.Until(t, "the note has reached the other machine", func() bool { return b.Files()["plan.md"] == "ship\n" })
}

// This only asks make what it would do. integration/install builds, installs and runs the demo, and
// `make test` is what runs this test.
func TestTheREADMEsMakeCommandsBuildTestAndInstall(t *testing.T) {
	t.Parallel()
	rig.Need(t, "make")
	checkout, err := filepath.Abs("..")
	rig.Check(t, err)
	blocks := codeBlocks(t, "README.md", 2, strings.NewReplacer("sudo ", "", "make", "make --dry-run --always-make"))
	planned := rig.NewProject(t).Machine("a").Sh(`cd "$1"`+"\n"+blocks[0], checkout)
	wantMentions(t, planned, "scripts/install-fuse", "scripts/demo", "go test", "scripts/build", "scripts/lay-out bin/ohmem /usr/local")
}
