//go:build linux

package accidents

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestUnderAnotherSignInNotOneRequestIsMade(t *testing.T) {
	t.Parallel()
	first := rig.NewProxy(t, rig.FakeS3(t))
	other := rig.NewProxy(t, rig.FakeS3(t))
	for name, login := range map[string][]string{
		"User":     append(first.LoginArgs(), "--user", "bob"),
		"Prefix":   {"login", first.URL + "/elsewhere", "--user", rig.User, "--endpoint", first.Endpoint},
		"Endpoint": other.LoginArgs(),
	} {
		t.Run(name, func(t *testing.T) { // in turn, for they count one proxy's requests
			a := alone(t, first.Store, notes{"plan.md": "one\n"})
			a.Mount()
			a.Must(login...)
			wantNoneToFirst, wantNoneToOther := watchRequests(t, first), watchRequests(t, other)
			a.Write("plan.md", "private to "+name)
			wantMentions(t, a.Exits(exitDecision, "sync").Stderr, "first synced", " detach`")
			a.Exits(exitDecision, "sync", "--resume")
			a.Exits(exitDecision, "forget", "plan.md", "--yes")
			a.Exits(exitFailed, "doctor", "--deep")
			a.Unmount()
			rig.Check(t, os.RemoveAll(a.StateDir()))
			a.Exits(exitDecision, "sync")
			wantNoneToFirst()
			wantNoneToOther()

			a.Login(first.Store)
			rig.Sync(a)
			awaitStored(t, first.Store, "private to "+name)
		})
	}
}

func TestThePinOutlastsACleanAndGoesWithACopy(t *testing.T) {
	t.Parallel()
	a, other := alone(t, rig.Folder(t), notes{"plan.md": "private\n"}), rig.Folder(t)
	a.Login(other)
	wantUnchanged := watchStore(t, other)
	a.Sh(`cp -r . ../copy; rm .oharness/identity.local`)
	a.Exits(exitDecision, "sync")
	in(a, filepath.Join(a.Root, "copy")).Exits(exitDecision, "sync")
	wantUnchanged()
}

func TestThePatternIsCheckedAgainBeforeAPushEnds(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	proxy := rig.NewProxy(t, bucket)
	a := alone(t, proxy.Store, notes{"plan.md": "one\n"})
	a.Mount()
	uploading, release := proxy.Hold(rig.Request.IsUpload)
	a.Write("second.md", "two\n")
	rig.Until(t, "the upload has begun", uploading)
	a.Sh(`echo 'expected_remote_pattern: ^s3://work$' >>.oharness/identity.local`)
	release()
	wantMentions(t, awaitState(a, "manual_resolution_required").Cause, "s3://notes", "^s3://work$")
	if bucket.Objects(t).Mention("second.md") {
		t.Fatal("the push went on")
	}
	a.Must("config", "expected_remote_pattern", "^s3://notes$")
	awaitStored(t, bucket, "second.md")
}

func TestGitCannotRedirectAPush(t *testing.T) {
	t.Parallel()
	for guard, prepare := range map[string]func(*rig.Machine, rig.Store){
		"pushInsteadOf": func(a *rig.Machine, _ rig.Store) { rig.Sync(a) },
		"expected_remote_pattern": func(a *rig.Machine, s rig.Store) {
			a.Must("config", "expected_remote_pattern", regexp.QuoteMeta(s.Dir)+"$")
		},
	} {
		t.Run(guard, func(t *testing.T) {
			t.Parallel()
			store, other := rig.Git(t), rig.Git(t)
			a := rig.NewProject(t).Machine("a")
			a.Login(store)
			prepare(a, store)
			wantUnchanged := watchStore(t, other)
			a.Sh(`git config --global "url.file://$2.pushInsteadOf" "file://$1"`, store.Dir, other.Dir)
			a.Write("plan.md", "private\n")
			wantMentions(t, a.Exits(exitDecision, "sync").Stderr, other.Dir, guard)
			wantUnchanged()

			a.Sh(`rm ~/.gitconfig`)
			wantMentions(t, a.Must("sync"), "pushed plan.md")
		})
	}
}

func TestWithSeveralSignInsEachProjectWaitsForAChoice(t *testing.T) {
	t.Parallel()
	work, personal := rig.Folder(t), rig.Folder(t)
	a := rig.NewProject(t).Machine("a")
	a.Login(work, "--name", "work")
	a.Login(personal, "--name", "personal")
	wantPersonalUnchanged, wantWorkUnchanged := watchStore(t, personal), watchStore(t, work)
	a.Mount()
	a.Write("plan.md", "for work\n")
	wantMentions(t, a.Exits(exitDecision, "sync").Stderr, "personal, work", "config account NAME")
	wantWorkUnchanged()

	a.Must("config", "account", "work")
	awaitStored(t, work, "plan.md")
	a.Sh(`git clone -q . ../second`)
	wantMentions(t, in(a, filepath.Join(a.Root, "second")).Must("sync"), "joined", "pulled plan.md")

	a.Must("logout", "--name", "work")
	a.Write("plan.md", "still for work\n")
	a.Exits(exitSignIn, "sync")
	in(a, filepath.Join(a.Root, "second")).Exits(exitDecision, "sync")
	wantPersonalUnchanged()
}

func TestAContainerSignsInByItsEnvironmentAlone(t *testing.T) {
	t.Parallel()
	store := rig.FakeS3(t)
	a := alone(t, store, notes{"plan.md": "plan\n"})
	container := rig.NewProject(t).Machine("container")
	container.Sh(`rm -rf .git .oharness`)
	container.Env = []string{
		"OHMEM_REMOTE=" + store.URL, "OHMEM_ENDPOINT=" + store.Endpoint, "OHMEM_USER=" + rig.User, "OHMEM_PROJECT_ID=" + a.Status().Project,
	}
	wantMentions(t, container.Must("sync"), "joined", "pulled plan.md")
	if home, err := rig.ReadTree(container.Root); err != nil || home.Mention(rig.SecretKey) {
		t.Errorf("the secret key was written down, or %v", err)
	}
	container.Env = append(container.Env, "OHMEM_PROJECT_ID=another")
	wantMentions(t, container.Exits(exitDecision, "sync").Stderr, "another")
}

func TestAReadOnlyVaultPullsAndWritesNothing(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	proxy, project := rig.NewProxy(t, bucket), rig.NewProject(t)
	a, reader := project.Machine("a"), project.Machine("reader")
	reader.Login(proxy.Store, "--read-only")
	reader.Must("sync") // before the project exists, which a first sync would otherwise create
	reader.Mount()
	reader.Write("mine.md", "stays here\n")
	a.Login(bucket)
	publish(a, "plan.md", "one\n")
	publish(a, "plan.md", "two\n")
	reader.Await(notes{"plan.md": "two\n", "mine.md": "stays here\n"})

	key, _ := objectWith(t, bucket, "two\n")
	bucket.Delete(t, key)
	reader.Exits(exitReadOnly, "sync", "--push")
	reader.Exits(exitReadOnly, "forget", "plan.md", "--yes")
	reader.Exits(exitFailed, "doctor", "--deep")
	reader.Must("sync", "--resume")
	wantMentions(t, reader.Must("gc", "--keep", "0s"), "left the store alone")
	reader.Must("config", "sync.role", "read-write") // the sign-in's role prevails
	reader.Exits(exitReadOnly, "sync", "--push")
	publish(a, "plan.md", "three\n") // the mount can pull this only in a round that follows all of the above
	reader.Await(notes{"plan.md": "three\n", "mine.md": "stays here\n"})
	wantMentions(t, reader.Unmount().Stdout, "1 note pending")
	wantNoWrite(t, proxy)
}
