package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestTheFirstPatchRaisesTheFormatForGoodAndLeavesItsDate(t *testing.T) {
	dir := closedWith(t, sample...)
	want := func(f format) os.FileInfo {
		t.Helper()
		if got, err := readFormat(dir); got != f || err != nil {
			t.Fatalf("the format is %d (%v), want %d", got, err, f)
		}
		info, err := os.Stat(filepath.Join(dir, formatFile))
		must(t, err)
		return info
	}
	c := opened(t, dir)
	must(t, c.Scrub())
	before := want(firstFormat)
	patch := Write{Patches, "plan", []byte("differences")}
	must(t, c.Commit(patch))
	if after := want(patchesFormat); !after.ModTime().Equal(before.ModTime()) {
		t.Errorf("the date went from %v to %v", before.ModTime(), after.ModTime())
	}
	must(t, errors.Join(c.Scrub(), c.Close()))
	want(patchesFormat)
	wantStored(t, opened(t, dir), append([]Write{patch}, sample...)...)
}
