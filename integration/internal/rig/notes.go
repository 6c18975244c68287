package rig

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// RealNotes returns the notes in the tar.gz archive that $OHMEM_NOTES names, without its top
// folder. If that is not set it generates 1,026.
func RealNotes(t testing.TB) Notes {
	t.Helper()
	archive := os.Getenv("OHMEM_NOTES")
	if archive == "" {
		t.Log("OHMEM_NOTES is not set: using generated notes")
		return Generate(1026)
	}
	dir := t.TempDir()
	succeed(t, exec.Command("tar", "-xzf", archive, "-C", dir, "--strip-components=1"))
	notes, err := ReadTree(dir)
	Check(t, err)
	return notes
}

// Generate returns n different notes of about 2 KB, fifty to a folder, and the same each time.
func Generate(n int) Notes {
	words := strings.Fields("the build cache retry queue test deploy schema index token parser fails when after before every slow release branch and never")
	random, notes := rand.New(rand.NewPCG(1, 2)), Notes{}
	for i := range n {
		var text strings.Builder
		fmt.Fprintf(&text, "---\nname: note %d\ndescription: finding number %d\n---\n\n# Note %d\n\n", i, i, i)
		for range 5 + random.IntN(50) {
			text.WriteString("-")
			for range 6 + random.IntN(10) {
				text.WriteString(" " + words[random.IntN(len(words))])
			}
			text.WriteString("\n")
		}
		notes[fmt.Sprintf("topic-%03d/note-%05d.md", i/50, i)] = text.String()
	}
	return notes
}

// Dir writes the notes into a new temporary directory.
func (n Notes) Dir(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range n {
		writeFile(t, filepath.Join(dir, name), text)
	}
	return dir
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Check(t, os.WriteFile(path, []byte(text), 0o644))
}
