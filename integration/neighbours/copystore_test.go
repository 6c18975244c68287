//go:build linux

package neighbours

import (
	"encoding/json"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ohmem/integration/internal/rig"
)

type storedProject struct {
	ID, Name   string
	Notes      int
	LastChange time.Time `json:"last_change"`
}

func onlyProject(t *testing.T, m *rig.Machine, flags ...string) storedProject {
	t.Helper()
	var projects []storedProject
	rig.Check(t, json.Unmarshal([]byte(m.Must(append([]string{"projects", "--json"}, flags...)...)), &projects))
	if len(projects) != 1 {
		t.Fatalf("want one project, got %+v", projects)
	}
	return projects[0]
}

// copyTo copies to the sign-in called new.
func copyTo(m *rig.Machine, to rig.Store) rig.Result {
	cmd := m.Command("ohmem", "copy-store", "--to", "new")
	cmd.Stdin = strings.NewReader(to.URL + "\n")
	return rig.Finish(cmd)
}

func wantExit(t *testing.T, r rig.Result, code int, phrases ...string) {
	t.Helper()
	if r.Code != code {
		t.Fatalf("want exit %d, got %v", code, r)
	}
	mustSay(t, r.String(), phrases...)
}

// in returns the same machine, working in another directory of its home.
func in(m *rig.Machine, dir string) *rig.Machine {
	other := *m
	other.Dir = filepath.Join(m.Root, dir)
	return &other
}

// Each kind of store is a source and a destination, and a key is added, changed and dropped.
func TestAProjectMovesToAnotherStoreWithAllItsHistory(t *testing.T) {
	t.Parallel()
	for _, ends := range [][2]string{
		{"Folder", "Git+key"}, {"Git", "S3+key"}, {"S3+key", "Folder+key"}, {"Folder+key", "S3"},
	} {
		t.Run(ends[0]+" to "+ends[1], func(t *testing.T) {
			t.Parallel()
			var stores [2]rig.Store
			for i, end := range ends {
				kind, encrypted := strings.CutSuffix(end, "+key")
				if stores[i] = rig.Kinds[kind](t); encrypted {
					stores[i] = stores[i].Encrypted(t)
				}
			}
			moveProject(t, stores[0], stores[1])
		})
	}
}

func moveProject(t *testing.T, from, to rig.Store) {
	old := signedInCloneOf(rig.NewProject(t), from, "old", "git@git.invalid:ada/millinery.git")
	old.WriteAll(notes{"plan.md": "sell hats\n", "keys.md": "swordfish\n"})
	rig.Sync(old)
	old.Login(to, "--name", "new")
	wantExit(t, copyTo(old, to), 0, "2 log entries (2 new)")

	final := notes{"plan.md": "sell hats\nand caps\n", "keys.md": "none\n"}
	old.WriteAll(final)
	old.Sh("echo yes | ohmem forget keys.md")
	wantExit(t, copyTo(old, to), 0, "5 log entries (3 new) and 3 texts (2 new)", "removed 1 text", "account new\n  ohmem sync on")

	before := to.Objects(t)
	if to.KeyFile != "" && (before.Mention("millinery") || before.Mention("sell hats") || before.Mention("plan.md")) {
		t.Error("the encrypted store can be read")
	}
	if !strings.HasPrefix(to.URL, "git+") && (before.Mention("swordfish") || !before.Mention("origins/")) {
		t.Errorf("the destination has forgotten text, or no origin: %v", before.Names())
	}
	log := old.Log("plan.md")
	if p := onlyProject(t, old, "--account", "new"); p.Name != "millinery" || p.Notes != 2 || p.LastChange.Before(log[0].Time) {
		t.Errorf("the destination lists %+v", p)
	}
	fresh := in(old, "fresh")
	old.Must("clone", "millinery", fresh.Dir, "--account", "new")
	fresh.Want(final)
	for _, args := range [][]string{{"log"}, {"show", "plan.md@" + log[1].ID}, {"blame", "plan.md"}} {
		if got, want := fresh.Must(args...), old.Must(args...); got != want {
			t.Errorf("%s gives\n%swant\n%s", args, got, want)
		}
	}
	if !maps.Equal(to.Objects(t), before) {
		t.Error("listing or cloning wrote to the store")
	}
}

func TestTheFirstNameStaysAndAnIdleSyncAsksOnlyForTheManifest(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	p, shop := publishedShop(t, proxy.Store)
	fork := signedInCloneOf(p, proxy.Store, "fork", blogBySSH)
	fork.Write("posts.md", "weekly\n")
	rig.Sync(fork, shop)
	before := len(proxy.Requests())
	if rig.Sync(shop); len(proxy.Requests()) != before+1 {
		t.Errorf("an idle sync asked for %v", proxy.Requests()[before:])
	}
	if got := onlyProject(t, fork); got.Name != "shop" || got.Notes != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestAKilledCloneGoesOnWhenRepeated(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	_, shop := publishedShop(t, proxy.Store)
	clone, before := in(shop, "notes"), len(proxy.Requests())
	arrived, release := proxy.Hold(func(r rig.Request) bool { return strings.Contains(r.Path, "/objects/") })
	cmd := shop.Command("ohmem", "clone", "shop", clone.Dir)
	rig.Check(t, cmd.Start())
	rig.Until(t, "it asks for a text", arrived)
	rig.Check(t, cmd.Process.Kill())
	_ = cmd.Wait()
	release()

	clone.Write("early.md", "written meanwhile\n")
	shop.Must("clone", "shop", clone.Dir)
	clone.Want(notes{"plan.md": "sell hats\n", "early.md": "written meanwhile\n"})
	if since := proxy.Requests()[before:]; slices.ContainsFunc(since, func(r rig.Request) bool { return r.Method != http.MethodGet }) {
		t.Errorf("the clone wrote to the store: %v", since)
	}
}

func TestSwitchingOffStopsACopyBeforeItsSwap(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	_, shop := publishedShop(t, rig.Folder(t))
	shop.Login(proxy.Store, "--name", "new")
	arrived, release := proxy.Hold(rig.Request.IsUpload)
	ended := make(chan rig.Result, 1)
	go func() { ended <- copyTo(shop, proxy.Store) }()
	rig.Until(t, "it sends a text", arrived)
	shop.Must("sync", "off")
	release()
	wantExit(t, <-ended, exitOff)
	mustSay(t, shop.Must("projects", "--json", "--account", "new"), "[]")

	shop.Must("sync", "on")
	wantExit(t, copyTo(shop, proxy.Store), 0, "1 log entry (1 new) and 1 text (0 new)")
}

func TestACopyRefusesTheSourceUnderAnotherAddressAndAProjectUnderAnotherKey(t *testing.T) {
	t.Parallel()
	from := rig.Folder(t)
	_, shop := publishedShop(t, from)
	alias := rig.Folder(t)
	rig.Check(t, os.Symlink(from.Dir, alias.Dir))
	shop.Login(alias, "--name", "new")
	wantExit(t, copyTo(shop, alias), exitFailed, "under another address")

	to := rig.Folder(t)
	shop.Login(to.Encrypted(t), "--name", "locked")
	shop.Login(to, "--name", "new")
	shop.Sh(`echo "$1" | ohmem copy-store --to locked`, to.URL)
	before := to.Objects(t)
	if wantExit(t, copyTo(shop, to), exitFailed, "the destination", "encrypted"); !maps.Equal(to.Objects(t), before) {
		t.Error("the destination was written to")
	}
}
