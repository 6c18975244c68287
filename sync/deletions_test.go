package sync_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ohmem/sync"
)

// joining returns a store's folder, and a function that opens another machine's vault on it.
func joining(t *testing.T) (folder string, join func() *sync.Vault) {
	folder = filepath.Join(t.TempDir(), "store")
	remote := sync.Remote{URL: "file://" + folder, User: "ada"}
	must(sync.Prepare(remote))
	return folder, func() *sync.Vault {
		root, settings := t.TempDir(), sync.Settings{Remote: remote, Project: "shop"}
		v := must(sync.Open(sync.Options{
			Dir: filepath.Join(root, "memory"), State: filepath.Join(root, "state"), Backups: filepath.Join(root, "backups"), Machine: "desk",
			Settings: func() (sync.Settings, error) { return settings, nil },
			SetPin:   func(pin sync.Pin) error { settings.Pin = pin; return nil },
		}))
		t.Cleanup(func() { _ = v.Close() })
		must(v.Sync(t.Context(), sync.SyncOptions{}))
		return v
	}
}

func pathsOf(revisions []sync.Revision) (paths []string) {
	for _, r := range revisions {
		paths = append(paths, r.Path)
	}
	return slices.Sorted(slices.Values(paths))
}

func listed(v *sync.Vault) (shown []sync.Revision) {
	for _, d := range v.Deletions() {
		shown = append(shown, d.Revision)
	}
	return shown
}

func TestANoteWhoseTextIsGoneDoesNotKeepTheOthersFromComingBack(t *testing.T) {
	ctx := t.Context()
	_, join := joining(t)
	first := join()
	must(first.Write(sync.Edit{Path: "stays.md"}, []byte("so that the rest are no wipe")))
	for _, paths := range [][]string{{"gone.md"}, {"a.md", "z.md"}} {
		must(first.GC(ctx, 0, false))
		for _, path := range paths {
			must(first.Write(sync.Edit{Path: path}, []byte(path)))
		}
		must(first.Sync(ctx, sync.SyncOptions{}))
		for _, path := range paths {
			must(first.Delete(sync.Edit{Path: path}))
		}
		must(first.Sync(ctx, sync.SyncOptions{}))
	}
	for name, bringBack := range map[string]func(*sync.Vault) ([]sync.Revision, error){
		"RestoreDeleted": func(v *sync.Vault) ([]sync.Revision, error) { return v.RestoreDeleted(ctx, "") },
		"Undelete":       func(v *sync.Vault) ([]sync.Revision, error) { return v.Undelete(ctx, listed(v), "") },
	} {
		v := join()
		back, err := bringBack(v)
		if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "bring back gone.md:") {
			t.Errorf("%s fails with %v", name, err)
		}
		if !slices.Equal(pathsOf(back), []string{"a.md", "z.md"}) || len(v.Notes()) != 3 {
			t.Errorf("%s returns %q and leaves %q", name, pathsOf(back), pathsOf(v.Notes()))
		}
	}
}

func TestPlanRestoreAtSaysWhatRestoreAtDoesWithoutTheStore(t *testing.T) {
	ctx := t.Context()
	folder, join := joining(t)
	first := join()
	var then time.Time
	for _, path := range []string{"edited.md", "same.md"} {
		then = must(first.Write(sync.Edit{Path: path}, []byte(path))).Time
	}
	must(first.Sync(ctx, sync.SyncOptions{}))
	time.Sleep(time.Until(then.Add(time.Millisecond))) // revisions are dated to the millisecond
	for _, path := range []string{"edited.md", "added.md"} {
		must(first.Write(sync.Edit{Path: path}, []byte("later")))
	}
	must(first.Sync(ctx, sync.SyncOptions{}))

	v := join()
	must(0, os.Rename(folder, folder+".away"))
	plan, want := must(v.PlanRestoreAt(then)), []sync.Change{{Path: "added.md", Deleted: true}, {Path: "edited.md"}}
	if !slices.Equal(plan, want) || len(must(v.Log("", 0))) != 4 {
		t.Errorf("the plan is %v, want %v and no new revision", plan, want)
	}
	must(0, os.Rename(folder+".away", folder))
	if got := pathsOf(must(v.RestoreAt(ctx, then, ""))); !slices.Equal(got, []string{"added.md", "edited.md"}) {
		t.Errorf("RestoreAt changes %q", got)
	}
	if _, err := v.PlanRestoreAt(then.Add(-time.Hour)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a time before the history began gives %v", err)
	}
}
