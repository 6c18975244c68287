//go:build linux

package integration

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestTwoMachinesOverEveryStore(t *testing.T) {
	t.Parallel()
	for kind, newStore := range rig.Kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			store := newStore(t)
			workTogether(t, store)
			// The search below must be one that would find the notes.
			if objects := store.Objects(t); !objects.Mention("ship on Monday") || !objects.Mention("plan.md") {
				t.Errorf("a plain store has no trace of the notes in %q", objects.Names())
			}
		})
		t.Run(kind+"Encrypted", func(t *testing.T) {
			t.Parallel()
			store := newStore(t).Encrypted(t)
			secrets := workTogether(t, store)
			objects := store.Objects(t)
			for _, secret := range secrets {
				if objects.Mention(secret) {
					t.Errorf("the store shows %q", secret)
				}
			}
		})
	}
}

// workTogether takes a mounted machine and a plain one through all that sync does. It returns the
// names, phrases and hashes that passed between them.
func workTogether(t *testing.T, store rig.Store) (secrets []string) {
	files := notes{"plan.md": "ship on Monday\n", "shopping.md": "- oat milk\n", "draft.md": "a first draft\n", "obsolete.md": "no longer true\n"}
	maps.Copy(files, awkwardNotes)
	for name, text := range files {
		secrets = append(secrets, name, fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
		if len(text) > 8 { // ciphertext has shorter strings by chance
			secrets = append(secrets, text)
		}
	}
	a, b := inSync(t, store, files)
	b.Want(files)
	mountQuietly(a)

	a.Sh(`cd "$M"; echo ship on Friday >plan.md; echo '- green tea' >>shopping.md; mv draft.md final.md`)
	b.Sh(`cd "$M"; echo ship on Sunday >plan.md; echo '- wild rice' >>shopping.md; rm obsolete.md`)
	pushAtOnce(t, a, b)
	wantMentions(t, a.Read("plan.conflict.md"), "Sunday")
	wantMentions(t, b.Read("plan.conflict.md"), "Friday")

	a.Exits(3, "resolve", "shopping.md", "--merge")
	b.Remove("plan.conflict.md")
	rig.Sync(a, b, a)
	files["plan.md"], files["shopping.md"], files["final.md"] = "ship on Sunday\n", "- oat milk\n- green tea\n- wild rice\n", files["draft.md"]
	delete(files, "draft.md")
	delete(files, "obsolete.md")
	wantOnBoth(t, a, b, files)

	log := b.Log("plan.md")
	wantMentions(t, b.Must("show", "plan.md@"+log[len(log)-1].ID), "ship on Monday")
	a.Unmount()
	a.Want(files)
	return append(secrets, "ship on", "green tea", "wild rice", "final.md", `"`+log[0].Machine+`"`)
}

// pushAtOnce has two machines race for the manifest, and then catch up with each other.
func pushAtOnce(t *testing.T, a, b *rig.Machine) {
	results := make(chan rig.Result)
	for _, m := range []*rig.Machine{a, b} {
		go func() { results <- m.Run("sync") }()
	}
	for _, r := range []rig.Result{<-results, <-results} {
		if r.Code != 0 && r.Code != 3 {
			t.Fatalf("ohmem sync: %v", r)
		}
	}
	rig.Sync(a, b)
}

func TestAWrongOrMissingKeyIsAnErrorAndNeverAnEmptyStore(t *testing.T) {
	t.Parallel()
	for kind, newStore := range rig.Kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			plain, project := newStore(t), rig.NewProject(t)
			a, early, late := project.Machine("a"), project.Machine("early"), project.Machine("late")
			early.Login(plain) // while the store is empty, any key or none fits
			a.Login(plain.Encrypted(t))
			a.WriteAll(onePlan)
			rig.Sync(a)
			before := plain.Objects(t)
			early.Write("mine.md", "not to be sent in the clear\n")
			for _, r := range []rig.Result{early.Run("sync"), late.Run(plain.LoginArgs()...), late.Run(plain.Encrypted(t).LoginArgs()...)} {
				wantRefusal(t, r, r.Code, "key")
			}
			if !maps.Equal(plain.Objects(t), before) {
				t.Error("the store was changed")
			}
		})
	}
}
