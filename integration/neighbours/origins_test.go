//go:build linux

package neighbours

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// Nothing fetches from these addresses: they are only what a clone calls its origin.
const (
	shopBySSH   = "git@git.invalid:ada/shop.git"
	shopByHTTPS = "https://ada:hunter2@git.invalid/ada/shop"
	blogBySSH   = "git@git.invalid:ada/blog.git"

	otherOrigin = "another origin"
	sameOrigin  = "from this repository's origin"
)

var shopNotes = notes{"plan.md": "sell hats\n"}

// cloneOf returns a machine whose clone of p has an origin, and is signed out.
func cloneOf(p *rig.Project, name, origin string) *rig.Machine {
	m := p.Machine(name)
	m.Sh(`git remote set-url origin "$1"`, origin)
	return m
}

func signedInCloneOf(p *rig.Project, s rig.Store, name, origin string) *rig.Machine {
	m := cloneOf(p, name, origin)
	m.Login(s)
	return m
}

// publishedShop returns a project, and a clone of it that has published shopNotes.
func publishedShop(t *testing.T, s rig.Store) (*rig.Project, *rig.Machine) {
	p := rig.NewProject(t)
	shop := signedInCloneOf(p, s, "shop", shopBySSH)
	shop.WriteAll(shopNotes)
	syncsQuietly(t, shop)
	return p, shop
}

func syncsQuietly(t *testing.T, m *rig.Machine) {
	t.Helper()
	if said := m.Exits(0, "sync").Stderr; said != "" {
		t.Fatalf("%s: sync said %q", m.Name, said)
	}
}

func mustSay(t *testing.T, said string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			t.Fatalf("%q does not say %q", said, phrase)
		}
	}
}

// doctorsWarning returns what doctor warns of in one probe, with the remedy, or "".
func doctorsWarning(t *testing.T, m *rig.Machine, probe string) string {
	t.Helper()
	var report struct {
		Findings []struct{ Probe, Level, Message, Remedy string }
	}
	rig.Check(t, json.Unmarshal([]byte(m.Must("doctor", "--json")), &report))
	for _, f := range report.Findings {
		if f.Probe == probe && f.Level == "WARN" {
			return f.Message + "\n" + f.Remedy
		}
	}
	return ""
}

// offeredCommands returns the commands of a remedy: the one for another id, then the one that keeps it.
func offeredCommands(t *testing.T, remedy string) (change, keep string) {
	t.Helper()
	found := regexp.MustCompile("`(ohmem -C [^`]*)`").FindAllStringSubmatch(remedy, -1)
	if len(found) != 2 {
		t.Fatalf("%q does not offer two commands", remedy)
	}
	return found[0][1], found[1][1]
}

// changeIDAfterSyncing follows a warning's first remedy, and brings the notes over as detach says.
func changeIDAfterSyncing(t *testing.T, m *rig.Machine, remedy string) {
	t.Helper()
	steps := regexp.MustCompile("`(ohmem -C [^`]* detach)`, then `([^`]*)`, then `([^`]*)`").FindStringSubmatch(remedy)
	if steps == nil {
		t.Fatalf("%q does not offer to detach", remedy)
	}
	_, bringOver, found := strings.Cut(m.Sh(steps[1]+" --yes"), "to bring the notes over, after that: ")
	if !found {
		t.Fatal("detach does not say how to import the notes")
	}
	m.Sh(steps[2] + "; " + steps[3] + "; ohmem sync; " + bringOver)
}

func onEveryKindOfStore(t *testing.T, test func(*testing.T, rig.Store)) {
	kinds := maps.Clone(rig.Kinds)
	kinds["Encrypted"] = func(t testing.TB) rig.Store { return rig.Folder(t).Encrypted(t) }
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, kind(t))
		})
	}
}

func TestTwoProjectsFromOneTemplateAreWarnedAndCanPart(t *testing.T) {
	t.Parallel()
	onEveryKindOfStore(t, func(t *testing.T, store rig.Store) {
		p, shop := publishedShop(t, store)
		blog := signedInCloneOf(p, store, "blog", blogBySSH)
		blog.Write("posts.md", "weekly\n")
		mustSay(t, blog.Exits(0, "sync").Stderr, "warning:", otherOrigin)
		blog.Want(notes{"plan.md": "sell hats\n", "posts.md": "weekly\n"})
		warning := doctorsWarning(t, blog, "origin")
		mustSay(t, warning, otherOrigin)

		changeIDAfterSyncing(t, blog, warning)
		blog.Sh(`rm "$M/plan.md"`)
		syncsQuietly(t, blog)
		syncsQuietly(t, shop)
		shop.Want(notes{"plan.md": "sell hats\n", "posts.md": "weekly\n"})
		if left := doctorsWarning(t, blog, "origin"); left != "" {
			t.Errorf("doctor still warns: %s", left)
		}
		if objects := store.Objects(t); objects.Mention("git.invalid") || objects.Mention("ada/shop") {
			t.Error("the store has an origin's address")
		}
	})
}

func TestARewrittenHistoryIsToldOfItsNotes(t *testing.T) {
	t.Parallel()
	onEveryKindOfStore(t, func(t *testing.T, store rig.Store) {
		_, shop := publishedShop(t, store)
		fresh := signedInCloneOf(rig.NewProject(t), store, "fresh", shopByHTTPS)
		id := shop.Status().Project
		mustSay(t, fresh.Exits(0, "sync").Stderr, "warning:", sameOrigin, id)
		warning := doctorsWarning(t, fresh, "origin")
		mustSay(t, warning, sameOrigin, id)

		changeIDAfterSyncing(t, fresh, warning)
		syncsQuietly(t, fresh)
		fresh.Want(shopNotes)
	})
}

func TestAnotherFormOfTheSameOriginJoinsUnasked(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	p, _ := publishedShop(t, store)
	laptop := signedInCloneOf(p, store, "laptop", shopByHTTPS)
	if said := laptop.Answering("n", 0, "sync"); strings.Contains(said, "[y/N]") || doctorsWarning(t, laptop, "origin") != "" {
		t.Errorf("it was asked or warned: %s", said)
	}
	laptop.Want(shopNotes)
}

func TestATerminalThatDeclinesKeepsTheProjectsApart(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	p, shop := publishedShop(t, store)
	blog, posts := signedInCloneOf(p, store, "blog", blogBySSH), notes{"posts.md": "weekly\n"}
	blog.WriteAll(posts)
	before := store.Objects(t)
	var said string
	for _, command := range [][]string{{"mount"}, {"sync", "--watch"}, {"sync"}} {
		said = blog.Answering("", exitDecision, command...)
		mustSay(t, said, otherOrigin, "[y/N]")
	}
	if blog.Want(posts); !maps.Equal(store.Objects(t), before) {
		t.Error("the store was written to")
	}

	apart, _ := offeredCommands(t, said)
	blog.Sh(apart)
	syncsQuietly(t, blog)
	syncsQuietly(t, shop)
	shop.Want(shopNotes)

	second := signedInCloneOf(p, store, "second", blogBySSH)
	mustSay(t, second.Answering("y", 0, "sync"), sameOrigin, blog.Status().Project)
	second.Want(posts)
}

func TestAForkThatAgreesToShareIsNotAskedAgain(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	p, _ := publishedShop(t, store)
	fork := signedInCloneOf(p, store, "fork", blogBySSH)
	fork.Write("fork.md", "ours\n")
	mustSay(t, fork.Answering("y", 0, "sync"), otherOrigin, "joined")
	if left := doctorsWarning(t, fork, "origin"); left != "" {
		t.Errorf("doctor warns: %s", left)
	}
	syncsQuietly(t, signedInCloneOf(p, store, "second", blogBySSH))
}

func TestWhatLetsARunningMountSyncAsksFirst(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	p, _ := publishedShop(t, store)
	blog := cloneOf(p, "blog", blogBySSH)
	blog.Mount()
	declines := func(args ...string) {
		t.Helper()
		mustSay(t, blog.Answering("n", exitDecision, args...), otherOrigin)
		if s := blog.Status(); s.State != "disabled" || s.Notes != 0 {
			t.Fatalf("after declining %q: %+v", args, s)
		}
	}
	declines(append(store.LoginArgs(), "--yes")...)
	blog.Must("sync", "off")
	blog.Login(store)
	declines("sync", "on")
	blog.Must("sync", "off", "--all")
	blog.Must("sync", "on")
	declines("sync", "on", "--all")
	blog.Login(store, "--name", "work")
	blog.Must("sync", "on", "--all")
	declines("config", "account", "work")
	blog.Answering("y", 0, "config", "account", "work")
	blog.Await(shopNotes)
}

func TestTheOriginIsNeitherWrittenWhenReadOnlyNorReadWhenOff(t *testing.T) {
	t.Parallel()
	store := rig.Folder(t)
	p, _ := publishedShop(t, store)
	before := store.Objects(t)
	reader := cloneOf(p, "reader", blogBySSH)
	reader.Login(store, "--read-only")
	reader.Must("sync", "off")
	if said := reader.Exits(exitOff, "sync").Stderr + doctorsWarning(t, reader, "origin"); strings.Contains(said, "origin") {
		t.Errorf("with sync off, the store was asked: %s", said)
	}
	reader.Must("sync", "on")
	reader.Write("mine.md", "stays here\n")
	mustSay(t, reader.Answering("y", 0, "sync"), otherOrigin)
	if !maps.Equal(store.Objects(t), before) {
		t.Error("the store was written to")
	}
}

func TestTheReleasedVersionLeavesOriginsAlone(t *testing.T) {
	t.Parallel()
	onEveryKindOfStore(t, func(t *testing.T, store rig.Store) {
		p := rig.NewProject(t)
		old := cloneOf(p, "old", shopBySSH)
		old.Bin = rig.ReleasedBin(t)
		old.Login(store)
		old.WriteAll(shopNotes)
		old.Must("sync")
		shop := signedInCloneOf(p, store, "shop", shopByHTTPS)
		syncsQuietly(t, shop)
		shop.Write("plan.md", "sell hats\nand caps\n")
		syncsQuietly(t, shop)

		old.Sh("ohmem sync; ohmem gc --keep 0s; ohmem forget --yes plan.md; ohmem doctor --deep")
		old.Want(notes{"plan.md": "sell hats\nand caps\n"})
		mustSay(t, signedInCloneOf(p, store, "blog", blogBySSH).Exits(0, "sync", "--dry-run").Stderr, otherOrigin)
	})
}
