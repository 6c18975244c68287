package builtintest

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"ohmem/sync"
)

// Sync syncs the machines in turn.
func Sync(machines ...*Machine) {
	for _, m := range machines {
		m.t.Helper()
		_, err := m.Vault.Sync(m.t.Context(), sync.SyncOptions{})
		check(m.t, err)
	}
}

// Disagree has the machines change one note at once, and syncs them.
func Disagree(a, b *Machine, path, base, ofA, ofB string) {
	a.t.Helper()
	a.Save(path, base)
	Sync(a, b)
	a.Save(path, ofA)
	b.Save(path, ofB)
	Sync(b, a, b)
}

// Drop has b give a note a text, and a then save another without having read that.
func Drop(a, b *Machine, path, ofB, ofA string) {
	a.t.Helper()
	Sync(a, b)
	b.Save(path, ofB)
	Sync(b, a)
	a.Save(path, ofA)
}

// Contains fails the test unless text has every part, in that order.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

// UnpackRealNotes puts the notes of the archive that OHMEM_NOTES names in dir, or skips.
func UnpackRealNotes(t testing.TB, dir string) {
	if os.Getenv("OHMEM_NOTES") == "" {
		t.Skip("OHMEM_NOTES names no archive of notes")
	}
	file, err := os.Open(os.Getenv("OHMEM_NOTES"))
	check(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	check(t, err)
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if err == io.EOF {
			return
		}
		check(t, err)
		if name := strings.TrimPrefix(header.Name, "notes/"); header.Typeflag == tar.TypeReg && filepath.IsLocal(name) {
			body, err := io.ReadAll(archive)
			check(t, err)
			check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
			check(t, os.WriteFile(filepath.Join(dir, name), body, 0o600))
		}
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// DisagreeInPart gives m three versions of a note: two that merge, and one that is another note altogether.
func DisagreeInPart(m, other *Machine, path string) {
	Disagree(m, other, path, "# List\n\n- a\n", "# List\n\n- a\n- b\n", "# List\n\n- a\n- c\n")
	if _, err := m.Vault.Import(m.t.Context(), fstest.MapFS{path: {Data: []byte("# Guests\n\nNobody yet.\n")}}, "test"); err != nil {
		m.t.Fatal(err)
	}
}
