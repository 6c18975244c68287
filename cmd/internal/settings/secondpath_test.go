package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/sync/hint"
)

func TestAFolderInPlaceOfTheSecondPathIsReplacedOnlyIfEmpty(t *testing.T) {
	home, memory := &Home{Dir: t.TempDir()}, t.TempDir()
	path := home.secondPath("abc")
	stray := filepath.Join(path.Memory(), "a.md")
	if err := os.MkdirAll(path.Memory(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(stray, []byte("text"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{path.Add(memory), path.Remove()} {
		if !strings.Contains(hint.Of(err), "ohmem import") {
			t.Errorf("a folder with a note gives %v", err)
		}
	}
	if err := os.Remove(stray); err != nil {
		t.Fatal(err)
	}
	if err := path.Add(memory); err != nil || InProject(stray) != filepath.Join(memory, "a.md") {
		t.Errorf("%s is %s (%v)", stray, InProject(stray), err)
	}
	err := path.Remove()
	if left, _ := os.ReadDir(home.Dir); err != nil || len(left) > 0 {
		t.Errorf("the home is left with %v (%v)", left, err)
	}
}
