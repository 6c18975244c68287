//go:build linux

package accidents

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// backUp copies a store as it is now, and returns a function that puts the copy in its place.
func backUp(t *testing.T, s rig.Store) (restore func()) {
	t.Helper()
	if s.Endpoint != "" {
		return backUpBucket(t, s)
	}
	saved := t.TempDir()
	rig.Check(t, os.CopyFS(saved, os.DirFS(s.Dir)))
	return func() {
		rig.Check(t, os.RemoveAll(s.Dir))
		rig.Check(t, os.CopyFS(s.Dir, os.DirFS(saved)))
	}
}

func backUpBucket(t *testing.T, s rig.Store) (restore func()) {
	saved := s.Objects(t)
	return func() {
		for key := range s.Objects(t) {
			s.Delete(t, key)
		}
		for key, body := range saved {
			s.Put(t, key, body)
		}
	}
}

// objectWith returns the key and the body of the one object that mentions a phrase.
func objectWith(t *testing.T, s rig.Store, phrase string) (key, body string) {
	t.Helper()
	objects := s.Objects(t)
	maps.DeleteFunc(objects, func(_, body string) bool { return !strings.Contains(body, phrase) })
	if len(objects) != 1 {
		t.Fatalf("%q is in %q, want one object", phrase, objects.Names())
	}
	key = objects.Names()[0]
	return key, objects[key]
}

// present returns what the store holds now, which for git leaves out the branch's history.
func present(t *testing.T, m *rig.Machine, s rig.Store) notes {
	t.Helper()
	if !strings.HasPrefix(s.URL, "git+") {
		return s.Objects(t)
	}
	return notes{"tip": m.Sh(`cd "$1"; git archive "$(git for-each-ref --format='%(refname)')"`, s.Dir)}
}

// watchStore returns a check that the store still holds exactly what it holds now.
func watchStore(t *testing.T, s rig.Store) (wantUnchanged func()) {
	before := s.Objects(t)
	return func() {
		t.Helper()
		if now := s.Objects(t); !maps.Equal(now, before) {
			t.Fatalf("the store was written to: it had %q, and has %q", before.Names(), now.Names())
		}
	}
}

// watchRequests returns a check that no request arrives from now on.
func watchRequests(t *testing.T, p *rig.Proxy) (wantNone func()) {
	before := len(p.Requests())
	return func() {
		t.Helper()
		if since := p.Requests()[before:]; len(since) > 0 {
			t.Fatalf("the store was asked: %v", since)
		}
	}
}

func isWrite(r rig.Request) bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }

func wantNoWrite(t *testing.T, p *rig.Proxy) {
	t.Helper()
	if i := slices.IndexFunc(p.Requests(), isWrite); i >= 0 {
		t.Fatalf("the store was written to: %v", p.Requests()[i])
	}
}

func awaitStored(t *testing.T, s rig.Store, phrase string) {
	t.Helper()
	rig.Until(t, "the store has "+phrase, func() bool { return s.Objects(t).Mention(phrase) })
}
