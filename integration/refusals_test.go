//go:build linux

package integration

import (
	"os"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

const (
	exitFailed      = 1
	exitSignIn      = 5
	exitDecision    = 6
	exitUnreachable = 8
)

// wantRefusal checks that a command failed, named the cause and gave a next step.
func wantRefusal(t *testing.T, r rig.Result, code int, causes ...string) {
	t.Helper()
	if r.Code != code || code <= 0 {
		t.Errorf("want a refusal with exit %d, got %v", code, r)
	}
	wantMentions(t, r.Stderr, append(causes, "hint: ")...)
}

func TestARealServersRefusalsNameTheCauseAndLoseNothing(t *testing.T) {
	t.Parallel()
	server := rig.StartMinIO(t)
	a, b := inSync(t, server.Store, onePlan)

	stranger := rig.NewProject(t).Machine("stranger")
	missing := server.Store
	missing.URL = "s3://no-such-bucket"
	wantRefusal(t, stranger.Run(missing.LoginArgs()...), exitUnreachable, "no-such-bucket")
	stranger.Env = []string{"AWS_SECRET_ACCESS_KEY=mistyped"}
	wantRefusal(t, stranger.Run(server.LoginArgs()...), exitSignIn, "credentials")
	wantRefusal(t, stranger.Run("sync"), exitSignIn, "not signed in")

	a.Env = []string{"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY="} // a later shell
	a.Mount()
	server.Stop()
	a.Write("plan.md", "written offline\n")
	wantRefusal(t, a.Run("sync"), exitUnreachable, strings.TrimPrefix(server.Endpoint, "http://"))
	if s := a.Status(); s.Pending != 1 || s.Cause == "" {
		t.Errorf("the status is %+v", s)
	}
	server.Start()
	a.AwaitStatus(func(s rig.Status) bool { return s.Pending == 0 })
	rig.Sync(b)
	wantOnBoth(t, a, b, notes{"plan.md": "written offline\n"})
}

func TestAStoreThatIsAwayIsUnreachableAndNotEmpty(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"Folder", "Git"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			store := rig.Kinds[kind](t)
			a, b := inSync(t, store, onePlan)
			rig.Check(t, os.Rename(store.Dir, store.Dir+".away"))
			a.Write("new.md", "new\n")
			wantRefusal(t, a.Run("sync"), exitUnreachable, store.Dir)
			rig.Check(t, os.Rename(store.Dir+".away", store.Dir))
			rig.Sync(a, b)
			wantOnBoth(t, a, b, notes{"plan.md": onePlan["plan.md"], "new.md": "new\n"})
		})
	}
}

func TestANoteOverTheLimitStaysHereAndStopsNoOther(t *testing.T) {
	mountedOrNot(t, onePlan, func(t *testing.T, a, b *rig.Machine) {
		largest := strings.Repeat("fifteen letters\n", 1<<20/16)
		files := notes{"plan.md": largest + "!", "largest.md": largest}
		a.WriteAll(files)
		wantRefusal(t, a.Run("sync"), exitDecision, "plan.md", "1 MiB")
		rig.Sync(b)
		a.Want(files)
		b.Want(notes{"plan.md": onePlan["plan.md"], "largest.md": largest})

		b.Write("plan.md", "from b\n")
		rig.Sync(b)
		a.Exits(exitDecision, "sync")
		a.Want(files)
		a.Write("plan.md", "shortened\n")
		rig.Sync(a)
		a.Want(notes{"plan.md": "shortened\n", "plan.conflict.md": "from b\n", "largest.md": largest})
	})
}

func TestASecondMountAndABusyUnmountChangeNothing(t *testing.T) {
	t.Parallel()
	a, b := inSync(t, rig.Folder(t), onePlan)
	a.Mount()
	saving, err := os.Create(a.Path("plan.md"))
	rig.Check(t, err)
	defer saving.Close()
	wantRefusal(t, a.Run("mount"), exitFailed, "already mounted")
	wantRefusal(t, a.Run("unmount"), exitFailed, "in use", "--lazy")
	_, err = saving.WriteString("finished\n")
	rig.Check(t, err)
	rig.Check(t, saving.Close())
	a.Unmount()
	rig.Sync(b)
	wantOnBoth(t, a, b, notes{"plan.md": "finished\n"})
	wantPlainHistory(t, a, "plan.md", 2)
}

func TestWithoutFUSEMountSaysWhatToDoAndSyncWorks(t *testing.T) {
	a, b := inSync(t, rig.Folder(t), onePlan)
	a.Write("plan.md", "from a container\n")
	r := inNamespaces(t, a, `mkdir dev; touch dev/null; ln -s /proc/self/fd dev/fd
		mount --bind /dev/null dev/null; mount --rbind dev /dev
		ohmem sync; ohmem mount`)
	wantRefusal(t, r, exitFailed, "/dev/fuse", "ohmem sync --watch")
	rig.Sync(b)
	wantOnBoth(t, a, b, notes{"plan.md": "from a container\n"})
}

// inNamespaces runs a script with mounts and process ids of its own. It first drops its copies of other
// tests' mounts, which would keep their daemons waiting.
func inNamespaces(t *testing.T, m *rig.Machine, script string) rig.Result {
	t.Helper()
	rig.Need(t, "unshare")
	flags := []string{"--pid", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		flags = append(flags, "--map-root-user")
	}
	if r := rig.Finish(m.Command("unshare", append(flags, "true")...)); r.Code != 0 && os.Getenv("CI") != "true" {
		t.Skip(r)
	}
	return rig.Finish(m.Command("unshare", append(flags, "sh", "-ec", "umount -ailc -t fuse.ohmem 2>/dev/null || true\n"+script)...))
}
