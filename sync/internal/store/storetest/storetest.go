// Package storetest is the conformance suite that every back end and wrapper must pass, and the
// few things that their own tests share.
package storetest

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

// A Machine opens one remote as another machine would: each call shares nothing but the remote.
type Machine func() store.Store

// Run checks the contract of store.Store. Each call of fresh must give an empty remote.
func Run(t *testing.T, fresh func(*testing.T) Machine) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			machine := fresh(t)
			c.check(t, func() store.Store {
				s := machine()
				t.Cleanup(func() { Want(t, s.Close(), nil) })
				return s
			})
		})
	}
}

// Want ends the test unless err wraps want, or both are nil.
func Want(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// WantHint is Want for an error whose next step must mention words.
func WantHint(t testing.TB, err, want error, words string) {
	t.Helper()
	Want(t, err, want)
	if next := hint.Of(err); next == "" || !strings.Contains(next, words) {
		t.Fatalf("%v has the hint %q, want one with %q", err, next, words)
	}
}

// Need skips the test if a program is missing, or fails it in CI.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
}

// Swap replaces the manifest, or ends the test.
func Swap(t testing.TB, s store.Store, old store.ETag, manifest string) store.ETag {
	t.Helper()
	tag, err := s.Swap(t.Context(), old, []byte(manifest))
	Want(t, err, nil)
	if tag == "" || tag == old {
		t.Fatalf("swapping %q gave the tag %q", old, tag)
	}
	return tag
}

// Put stores an object, or ends the test.
func Put(t testing.TB, s store.Store, key store.Key, data string) {
	t.Helper()
	Want(t, s.Put(t.Context(), key, []byte(data)), nil)
}

// WantManifest reads the manifest, which must be want, and returns its tag.
func WantManifest(t testing.TB, s store.Store, known store.ETag, want string) store.ETag {
	t.Helper()
	got, tag, err := s.Manifest(t.Context(), known)
	Want(t, err, nil)
	if string(got) != want {
		t.Fatalf("the manifest is %.80q, want %.80q", got, want)
	}
	return tag
}

// WantObject reads an object, which must be want, with a limit that it only just meets.
func WantObject(t testing.TB, s store.Store, key store.Key, want string) {
	t.Helper()
	got, err := s.Get(t.Context(), key, int64(len(want)))
	Want(t, err, nil)
	if string(got) != want {
		t.Fatalf("%s is %.80q, want %.80q", key, got, want)
	}
}

// ManifestErr returns only the error of reading the manifest.
func ManifestErr(t testing.TB, s store.Store, known store.ETag) error {
	_, _, err := s.Manifest(t.Context(), known)
	return err
}

// SwapErr returns only the error of a swap.
func SwapErr(t testing.TB, s store.Store, old store.ETag, manifest string) error {
	_, err := s.Swap(t.Context(), old, []byte(manifest))
	return err
}

// GetErr returns only the error of reading an object of up to 1 MiB.
func GetErr(t testing.TB, s store.Store, key store.Key) error {
	_, err := s.Get(t.Context(), key, 1<<20)
	return err
}
