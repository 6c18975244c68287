package storetest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"ohmem/sync/internal/store"
)

var cases = []struct {
	name  string
	check func(*testing.T, Machine)
}{
	{"AnEmptyRemoteHasNothing", emptyRemote},
	{"TheManifestIsReadOnlyWhenChanged", conditionalRead},
	{"SwapNeedsTheCurrentTag", swapNeedsTag},
	{"ObjectsArriveByteForByte", objectsArrive},
	{"ALostRaceKeepsPutsAndDeletes", lostRaceKeepsChanges},
	{"ListAndDelete", listAndDelete},
	{"LimitsHold", limits},
	{"KeysStayInside", keysStayInside},
	{"CancelledCallsDoNothing", cancelled},
	{"ObjectsTravelInParallel", parallelObjects},
	{"RacingWritersLoseNothing", racingWriters},
}

// absentTag is well formed for every back end, and names no manifest.
const absentTag store.ETag = "1111111111111111111111111111111111111111"

func wantKeys(t *testing.T, s store.Store, folder store.Key, want ...store.Key) {
	t.Helper()
	objects, err := s.List(t.Context(), folder)
	Want(t, err, nil)
	var got []store.Key
	for _, object := range objects {
		got = append(got, object.Key)
		if object.Size == 0 {
			t.Errorf("%s is listed with no size", object.Key)
		}
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Fatalf("%s holds %q, want %q", folder, got, want)
	}
}

func emptyRemote(t *testing.T, machine Machine) {
	s := machine()
	Want(t, ManifestErr(t, s, ""), store.ErrNotFound)
	Want(t, ManifestErr(t, s, absentTag), store.ErrNotFound)
	Want(t, GetErr(t, s, "objects/n/r.md"), store.ErrNotFound)
	Want(t, s.Delete(t.Context(), "objects/n/r.md"), nil)
	wantKeys(t, s, "objects/")
	if url, err := s.Destination(t.Context()); url == "" || err != nil {
		t.Errorf("the destination is %q, %v", url, err)
	}
	Swap(t, s, "", "one")
}

func conditionalRead(t *testing.T, machine Machine) {
	a, b := machine(), machine()
	first := Swap(t, a, "", "one")
	if tag := WantManifest(t, b, "", "one"); tag != first {
		t.Fatalf("read the tag %q, and wrote %q", tag, first)
	}
	Want(t, ManifestErr(t, b, first), store.ErrNotModified)
	Swap(t, a, first, "two")
	WantManifest(t, b, first, "two")
}

func swapNeedsTag(t *testing.T, machine Machine) {
	a, b := machine(), machine()
	Want(t, SwapErr(t, a, absentTag, "none"), store.ErrRace)
	Want(t, ManifestErr(t, b, ""), store.ErrNotFound)
	first := Swap(t, a, "", "one")
	Want(t, SwapErr(t, b, "", "created twice"), store.ErrRace)
	second := Swap(t, machine(), first, "two") // as after a restart
	Want(t, SwapErr(t, a, first, "stale"), store.ErrRace)
	Want(t, SwapErr(t, machine(), "", "created again"), store.ErrRace)
	Want(t, ManifestErr(t, b, second), store.ErrNotModified)
}

func objectsArrive(t *testing.T, machine Machine) {
	bodies := map[store.Key]string{
		"objects/a/empty.md": "",
		"objects/a/crlf.md":  "\ufeffone\r\ntwo",
		"objects/b/large.md": strings.Repeat("\x00\xff\ndone\n", 1<<17),
		"log/0123.json.gz":   "\x1f\x8b not really gzip",
	}
	a, b := machine(), machine()
	for key, body := range bodies {
		Put(t, a, key, "replaced")
		Put(t, a, key, body)
	}
	tag := Swap(t, a, "", "one")
	Want(t, ManifestErr(t, b, tag), store.ErrNotModified) // objects must be readable all the same
	for key, body := range bodies {
		WantObject(t, a, key, body)
		WantObject(t, b, key, body)
	}
	Want(t, GetErr(t, b, "objects/a/other.md"), store.ErrNotFound)
}

func lostRaceKeepsChanges(t *testing.T, machine Machine) {
	a, b := machine(), machine()
	Put(t, a, "objects/n/old.md", "old")
	first := Swap(t, a, "", "one")
	Put(t, a, "objects/n/a.md", "from a")
	Want(t, a.Delete(t.Context(), "objects/n/old.md"), nil)
	Put(t, b, "objects/n/b.md", "from b")
	second := Swap(t, b, first, "two")
	Want(t, SwapErr(t, a, first, "lost"), store.ErrRace)
	Swap(t, a, WantManifest(t, a, first, "two"), "three")
	WantManifest(t, b, second, "three")
	wantKeys(t, b, "objects/", "objects/n/a.md", "objects/n/b.md")
}

func listAndDelete(t *testing.T, machine Machine) {
	a, b := machine(), machine()
	for _, key := range []store.Key{"objects/a/1.md", "objects/a/2.md", "objects/ab/1.md", "log/1.json.gz"} {
		Put(t, a, key, "x")
	}
	first := Swap(t, a, "", "one")
	wantKeys(t, b, "objects/", "objects/a/1.md", "objects/a/2.md", "objects/ab/1.md")
	wantKeys(t, b, "objects/a/", "objects/a/1.md", "objects/a/2.md")
	wantKeys(t, b, "log/", "log/1.json.gz")
	Want(t, a.Delete(t.Context(), "objects/a/1.md"), nil)
	Swap(t, a, first, "two")
	WantManifest(t, b, first, "two")
	wantKeys(t, b, "objects/a/", "objects/a/2.md")
	Want(t, GetErr(t, b, "objects/a/1.md"), store.ErrNotFound)
}

func limits(t *testing.T, machine Machine) {
	s := machine()
	Put(t, s, "log/large", strings.Repeat("x", 200_000))
	Put(t, s, "log/small", "small")
	Want(t, SwapErr(t, s, "", strings.Repeat("x", store.MaxManifest+1)), store.ErrTooLarge)
	full := strings.Repeat("x", store.MaxManifest-4096)
	Swap(t, s, "", full)
	for _, limit := range []int64{0, 199_999} {
		_, err := s.Get(t.Context(), "log/large", limit)
		Want(t, err, store.ErrTooLarge)
	}
	_, err := s.Get(t.Context(), "log/large", math.MaxInt64)
	Want(t, err, nil)
	WantObject(t, s, "log/small", "small")
	WantManifest(t, s, "", full)
}

func keysStayInside(t *testing.T, machine Machine) {
	s := machine()
	for _, key := range []store.Key{"", "../x/y", "/x/y", "a/../../x", "a//b", "a/.git/x", "a/b\nD c", store.ManifestKey} {
		Want(t, s.Put(t.Context(), key, nil), store.ErrPolicy)
		Want(t, GetErr(t, s, key), store.ErrPolicy)
		Want(t, s.Delete(t.Context(), key), store.ErrPolicy)
	}
	_, err := s.List(t.Context(), "../")
	Want(t, err, store.ErrPolicy)
}

func cancelled(t *testing.T, machine Machine) {
	s := machine()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := s.Manifest(ctx, "")
	Want(t, err, context.Canceled)
	Want(t, s.Put(ctx, "log/x", nil), context.Canceled)
	_, err = s.Swap(ctx, "", []byte("one"))
	Want(t, err, context.Canceled)
	Want(t, ManifestErr(t, s, ""), store.ErrNotFound)
}

// InParallel calls do for n objects of different notes, 32 at a time.
func InParallel(t testing.TB, n int, do func(store.Key) error) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(32)
	for i := range n {
		group.Go(func() error { return do(store.Key(fmt.Sprintf("objects/%032x/%032x.md", i, n))) })
	}
	Want(t, group.Wait(), nil)
}

func parallelObjects(t *testing.T, machine Machine) {
	a, b := machine(), machine()
	InParallel(t, 64, func(key store.Key) error { return a.Put(t.Context(), key, []byte(key)) })
	Swap(t, a, "", "one")
	InParallel(t, 64, func(key store.Key) error {
		got, err := b.Get(t.Context(), key, 1024)
		if err == nil && string(got) != string(key) {
			return fmt.Errorf("%s holds %q", key, got)
		}
		return err
	})
}

func racingWriters(t *testing.T, machine Machine) {
	const writers, turns = 4, 3
	var group errgroup.Group
	for writer := range writers {
		s := machine()
		group.Go(func() (err error) {
			for turn := 0; turn < turns && err == nil; turn++ {
				err = publish(t.Context(), s, store.Key(fmt.Sprintf("objects/%d/%d.md", writer, turn)))
			}
			return err
		})
	}
	Want(t, group.Wait(), nil)
	s := machine()
	manifest, _, err := s.Manifest(t.Context(), "")
	Want(t, err, nil)
	keys := strings.Fields(string(manifest))
	if len(keys) != writers*turns {
		t.Fatalf("%d swaps succeeded, and the manifest is %q", writers*turns, manifest)
	}
	for _, key := range keys {
		WantObject(t, s, store.Key(key), key)
	}
}

// publish puts an object and adds its key to the manifest, however many races that takes.
func publish(ctx context.Context, s store.Store, key store.Key) error {
	if err := s.Put(ctx, key, []byte(key)); err != nil {
		return err
	}
	for {
		manifest, tag, err := s.Manifest(ctx, "")
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if _, err := s.Swap(ctx, tag, fmt.Appendln(manifest, key)); !errors.Is(err, store.ErrRace) {
			return err
		}
	}
}
