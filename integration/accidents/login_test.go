//go:build linux

package accidents

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestLoginAsksBeforeARunningProjectUploadsAndNoChangesNothing(t *testing.T) {
	t.Parallel()
	team, a := rig.Folder(t), rig.NewProject(t).Machine("a")
	a.Write("diary.md", "private\n")
	a.Mount()
	a.Must("--global", "config", "sync.merge", "auto")
	said := a.Answering("n", exitDecision, team.LoginArgs()...)
	wantMentions(t, said, a.Dir+", with "+team.URL, "uploads its notes at once", "[y/N]", "nothing was changed")
	if _, err := os.Stat(team.Dir); err == nil {
		t.Error("the store was made")
	}
	a.Exits(exitSignIn, "sync")

	followHint(t, a, said, "to keep it from syncing")
	said = a.Answering("n", 0, team.LoginArgs()...) // there is nothing left to ask
	a.Unmount()
	if team.Objects(t).Mention("private") {
		t.Error("the project was not kept out")
	}
	followHint(t, a, said, "your global notes stay")
	a.Must("--global", "sync")
}

func TestASecondSignInNeverTakesOverAProjectUnannounced(t *testing.T) {
	t.Parallel()
	own, team := rig.Folder(t), rig.Folder(t)
	a := rig.NewProject(t).Machine("a")
	a.Login(own)
	a.Must("status")
	said := a.Exits(0, append(team.LoginArgs(), "--name", "team")...).Stderr
	wantMentions(t, said, "will pause: "+a.Dir, "several sign-ins")
	wantMentions(t, a.Answering("n", exitDecision, "logout", "--name", "default"), a.Dir+", with "+team.URL)
	a.Exits(exitDecision, "sync")

	said = a.Answering("n", 0, append(own.Encrypted(t).LoginArgs(), "--yes")...)
	wantMentions(t, said, "the sign-in default", "the encryption key changes from none", "signed in")
}

func TestLoginSuggestsANearUserName(t *testing.T) {
	overEveryStore(t, func(t *testing.T, store rig.Store) {
		a := alone(t, store, notes{"plan.md": "one\n"})
		for range 2 { // the first login's probe must not make the name known
			said := a.Exits(0, append(store.LoginArgs(), "--user", rig.User+"a", "--name", "slip")...).Stderr
			wantMentions(t, said, "is new in this store; did you mean --user "+rig.User+"?")
		}
		if said := a.Exits(0, store.LoginArgs()...).Stderr; strings.Contains(said, "is new") || strings.Contains(said, "will ") {
			t.Errorf("the same sign-in again drew: %s", said)
		}
	})
}

func TestCredentialsThatMayNotListUsersStillSignIn(t *testing.T) {
	t.Parallel()
	proxy := rig.NewProxy(t, rig.FakeS3(t))
	a := alone(t, proxy.Store, notes{"plan.md": "one\n"})
	proxy.SetHook(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.URL.Query().Get("prefix") == "users/" {
			rig.Fail(http.StatusForbidden, "AccessDenied")(w, r, store)
			return
		}
		store.ServeHTTP(w, r)
	})
	a.Env = append(a.Env, "AWS_SECRET_ACCESS_KEY=another-secret")
	said := a.Exits(0, append(proxy.LoginArgs(), "--user", rig.User+"a")...).Stderr
	wantMentions(t, said, "is new in this store; use the same", "the stored access keys are replaced")
	if strings.Contains(said, "another-secret") || strings.Contains(said, rig.SecretKey) {
		t.Errorf("a secret was printed: %s", said)
	}
}

func TestLoginListsWhatWillSyncWhileTheMachineIsOff(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Sh("ohmem config sync.merge auto; ohmem sync off --all")
	wantMentions(t, a.Exits(0, rig.Folder(t).LoginArgs()...).Stderr, "will sync: "+a.Dir, "once sync is on again")
}

func TestMountingAllRefusesOneIDForTwoProjects(t *testing.T) {
	t.Parallel()
	a := rig.NewProject(t).Machine("a")
	a.Sh("mkdir ../blog")
	for _, m := range []*rig.Machine{a, in(a, a.Root+"/blog")} {
		m.Mount()
		m.Kill()
	}
	a.Env = []string{"OHMEM_PROJECT_ID=shop"}
	wantMentions(t, a.Exits(2, "mount", "--all").Stderr, "env -u OHMEM_PROJECT_ID ohmem mount --all")
}
