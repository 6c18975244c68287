//go:build linux

package released

import (
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

var stores = map[string]func(testing.TB) rig.Store{
	"MinIO":     func(t testing.TB) rig.Store { return rig.StartMinIO(t).Store },
	"Folder":    rig.Folder,
	"Git":       rig.Git,
	"Encrypted": func(t testing.TB) rig.Store { return rig.Folder(t).Encrypted(t) },
}

// A pair is two machines of one project on different versions. In each step a acts and b answers.
type pair struct {
	a, b  *rig.Machine
	store rig.Store
	files rig.Notes // what both have between steps
}

const (
	list       = "- milk\n- eggs\n- tea\n"
	listEdited = "- milk\n- eggs\n- tea\n- rice\n"
	secret     = "the password is swordfish"
)

// The steps share a project, since signing in and the first sync cost more than any of them.
var steps = []struct {
	name string
	run  func(*pair, *testing.T)
}{
	{"edits both ways", (*pair).editBothWays},
	{"a move", (*pair).move},
	{"an edit across a move", (*pair).editAcrossAMove},
	{"a deletion", (*pair).deleteAndRestore},
	{"conflicts", (*pair).disagree},
	{"automatic merges", (*pair).mergeAutomatically},
	{"forget", (*pair).forget},
}

func TestTheReleasedBinarySyncsBesideThisOne(t *testing.T) {
	t.Parallel()
	for kind, newStore := range stores {
		for _, first := range []string{"Released", "New"} {
			t.Run(kind+"/"+first+"Acts", func(t *testing.T) {
				t.Parallel()
				p := newPair(t, newStore(t), first == "Released")
				for _, step := range steps {
					t.Log(step.name)
					step.run(p, t)
					p.a.Want(p.files)
					p.b.Want(p.files)
				}
				p.wantAgreement(t)
			})
		}
	}
}

// newPair mounts the machine that acts, because a mount records the most about a change.
func newPair(t *testing.T, store rig.Store, releasedActs bool) *pair {
	project := rig.NewProject(t)
	p := &pair{a: onReleased(t, project), b: project.Machine("new"), store: store, files: rig.Notes{}}
	if !releasedActs {
		p.a, p.b = p.b, p.a
	}
	p.a.Login(store)
	p.b.Login(store)
	for _, stem := range []string{"plan", "moved", "crossed", "deleted", "mine", "theirs", "merged", "auto", "auto-crossed"} {
		p.files[stem+".md"] = "# " + stem + "\n" + list
	}
	p.files["keys.md"] = secret + "\n"
	p.a.WriteAll(p.files)
	rig.Sync(p.a, p.b)
	p.a.Must("config", "sync.auto_push", "false")
	p.a.Mount()
	return p
}

func onReleased(t *testing.T, project *rig.Project) *rig.Machine {
	t.Helper()
	m := project.Machine("released")
	m.Bin = rig.ReleasedBin(t)
	if version := m.Must("version"); !strings.Contains(version, "released") {
		t.Fatalf("the machine runs %s", version)
	}
	return m
}

// write saves a text that both machines should end the step with.
func (p *pair) write(m *rig.Machine, name, text string) {
	m.Write(name, text)
	p.files[name] = text
}

func (p *pair) rename(from, to string) {
	p.a.Sh(`cd "$M"; mkdir -p "$(dirname "$2")"; mv "$1" "$2"`, from, to)
	p.files[to] = p.files[from]
	delete(p.files, from)
}

func (p *pair) editBothWays(t *testing.T) {
	p.write(p.a, "plan.md", plans[1])
	rig.Sync(p.a, p.b)
	p.b.Want(p.files)
	p.write(p.b, "plan.md", plans[2])
	p.write(p.b, "new/näme.md", "\ufeffNew.\r\n")
	rig.Sync(p.b, p.a)
	wantTexts(t, p.b, "plan.md", plans[2], plans[1], "# plan\n"+list)
}

func (p *pair) move(t *testing.T) {
	p.rename("moved.md", "archive/moved.md")
	rig.Sync(p.a, p.b)
	if log := p.b.Log("archive/moved.md"); p.b.MovedFrom("archive/moved.md") != "moved.md" || log[len(log)-1].Path != "moved.md" {
		t.Errorf("%s does not follow the move: %+v", p.b.Name, log)
	}
}

func (p *pair) editAcrossAMove(t *testing.T) {
	p.rename("crossed.md", "archive/crossed.md")
	p.b.Write("crossed.md", "# crossed\n"+listEdited)
	rig.Sync(p.a, p.b)
	if notice := p.b.Read("crossed.conflict.md"); !strings.Contains(notice, "archive/crossed.md") {
		t.Errorf("%s is not told where the note went: %q", p.b.Name, notice)
	}
	p.b.Must("resolve", "crossed.md", "--merge")
	rig.Sync(p.b, p.a)
	p.files["archive/crossed.md"] = "# crossed\n" + listEdited
}

func (p *pair) deleteAndRestore(*testing.T) {
	text := p.files["deleted.md"]
	p.a.Remove("deleted.md")
	delete(p.files, "deleted.md")
	rig.Sync(p.a, p.b)
	p.b.Want(p.files)
	p.b.Must("restore", "deleted.md")
	rig.Sync(p.b, p.a)
	p.files["deleted.md"] = text
}

func (p *pair) disagree(*testing.T) {
	onA, onB := with(rig.Notes{}, p.files), with(rig.Notes{}, p.files)
	byA := func(stem string) string { return "# " + stem + "\n- eggs\n- tea\n" }
	byB := func(stem string) string { return "# " + stem + "\n" + listEdited }
	for _, stem := range []string{"mine", "theirs", "merged"} {
		p.a.Write(stem+".md", byA(stem))
		p.b.Write(stem+".md", byB(stem))
		onA[stem+".md"], onA[stem+".conflict.md"] = byA(stem), byB(stem)
		onB[stem+".md"], onB[stem+".conflict.md"] = byB(stem), byA(stem)
	}
	rig.Sync(p.a, p.b, p.a)
	p.a.Want(onA)
	p.b.Want(onB)

	p.a.Remove("mine.conflict.md")
	p.a.Sh(`cd "$M"; mv theirs.conflict.md theirs.md`)
	p.a.Must("resolve", "merged.md", "--merge")
	rig.Sync(p.a, p.b)
	with(p.files, rig.Notes{"mine.md": byA("mine"), "theirs.md": byB("theirs"), "merged.md": "# merged\n- eggs\n- tea\n- rice\n"})
}

func (p *pair) mergeAutomatically(*testing.T) {
	p.a.Must("config", "sync.merge", "auto")
	p.b.Must("config", "sync.merge", "auto")
	p.a.Write("auto.md", "# auto\n- eggs\n- tea\n")
	p.rename("auto-crossed.md", "archive/auto-crossed.md")
	p.b.WriteAll(rig.Notes{"auto.md": "# auto\n" + listEdited, "auto-crossed.md": "# auto-crossed\n" + listEdited})
	rig.Sync(p.a, p.b, p.a)
	with(p.files, rig.Notes{"auto.md": "# auto\n- eggs\n- tea\n- rice\n", "archive/auto-crossed.md": "# auto-crossed\n" + listEdited})
}

// forget has one version move the note and the other erase it, which must reach the old name's text.
func (p *pair) forget(t *testing.T) {
	p.rename("keys.md", "archive/keys.md")
	rig.Sync(p.a, p.b)
	p.write(p.b, "archive/keys.md", "rotated\n")
	p.b.Must("forget", "archive/keys.md", "--yes")
	rig.Sync(p.a)
	for _, m := range []*rig.Machine{p.a, p.b} {
		log := m.Log("archive/keys.md")
		if r := m.Run("show", "keys.md@"+log[len(log)-1].ID); r.Code != 1 || !strings.Contains(r.Stderr, "forg") {
			t.Errorf("%s: showing forgotten text: %v", m.Name, r)
		}
	}
	// Git's history keeps the text, in the store and in each machine's clone of it.
	if strings.HasPrefix(p.store.URL, "git+") {
		return
	}
	if p.store.Objects(t).Mention(secret) {
		t.Error("the store has the secret")
	}
	for _, m := range []*rig.Machine{p.a, p.b} {
		if found := m.Sh(`grep -rlaF "$1" "$HOME" || [ $? = 1 ]`, secret); found != "" {
			t.Errorf("%s has the secret in:\n%s", m.Name, found)
		}
	}
}

// wantAgreement checks that neither version has anything left to say, or finds fault with what the other wrote.
func (p *pair) wantAgreement(t *testing.T) {
	published := func(m *rig.Machine) (ids []string) {
		for _, rev := range m.Log() {
			if !rev.Draft {
				ids = append(ids, rev.ID)
			}
		}
		slices.Sort(ids)
		return ids
	}
	before := published(p.a)
	for _, m := range []*rig.Machine{p.b, p.a} {
		m.Must("sync")
		m.Must("doctor", "--deep")
		if now := published(m); !slices.Equal(now, before) {
			t.Errorf("%s has %d published revisions, want the same %d:\n%s", m.Name, len(now), len(before), m.Must("log"))
		}
	}
}
