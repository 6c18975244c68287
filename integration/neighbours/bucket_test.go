//go:build linux

package neighbours

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestAMountGetsPastOneRefusalUnaided(t *testing.T) {
	t.Parallel()
	for code, status := range map[string]int{
		"ExpiredToken": http.StatusBadRequest, "InvalidAccessKeyId": http.StatusForbidden, "NoSuchKey": http.StatusNotFound,
	} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			bucket := rig.FakeS3(t)
			proxy := rig.NewProxy(t, bucket)
			a, _ := inSync(t, proxy.Store, notes{"plan.md": "one\n"})
			a.Mount()
			var refused atomic.Bool
			proxy.SetHook(rig.Fail(status, code).Only(func(r rig.Request) bool { return r.Method == http.MethodGet && !refused.Swap(true) }))
			rig.Until(t, "a poll is refused", refused.Load)
			a.Write("plan.md", "two\n")
			a.AwaitStatus(func(s rig.Status) bool { return s.State == "idle" && bucket.Objects(t).Mention("two\n") })
		})
	}
}

// withAWSProfile returns a machine whose only credentials are those of the profile "work".
func withAWSProfile(t *testing.T, profile string) *rig.Machine {
	m := rig.NewProject(t).Machine("a")
	const nowhere = "http://127.0.0.1:0"
	m.Env = []string{
		"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=",
		"AWS_ENDPOINT_URL_STS=" + nowhere, "AWS_ENDPOINT_URL_SSO=" + nowhere, "AWS_ENDPOINT_URL_SSO_OIDC=" + nowhere,
	}
	m.Sh(`mkdir "$HOME/.aws" && printf '[profile work]\n%s\n' "$1" >"$HOME/.aws/config"`, profile)
	return m
}

func TestAMountOutlastsACredentialProcessThatFailsOffline(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	a := withAWSProfile(t, `credential_process = test ! -e "$HOME/offline" && echo '{"Version":1,"AccessKeyId":"id","SecretAccessKey":"s"}'`)
	a.Login(bucket, "--profile", "work")
	offline := filepath.Join(a.Root, "offline")
	rig.Check(t, os.WriteFile(offline, nil, 0o600))
	a.Mount()
	a.Write("plan.md", "saved offline\n")
	a.AwaitStatus(func(s rig.Status) bool {
		return s.State == "committed_not_pushed" && strings.Contains(s.Cause, "credential_process")
	})
	rig.Check(t, os.Remove(offline))
	rig.Until(t, "the save is sent", func() bool { return bucket.Objects(t).Mention("saved offline\n") })
}

func TestAMissingSSOSignInNamesTheCommandThatMakesOne(t *testing.T) {
	t.Parallel()
	a := withAWSProfile(t, "sso_start_url = https://work.invalid/start\nsso_region = us-east-1\nsso_account_id = 1\nsso_role_name = notes")
	said := a.Exits(exitSignIn, append(rig.FakeS3(t).LoginArgs(), "--profile", "work")...).Stderr
	if !strings.Contains(said, "`aws sso login --profile work`") {
		t.Errorf("login said %s", said)
	}
}

func TestASmallNotePassesALargeOneOnItsWayOutAndIn(t *testing.T) {
	t.Parallel()
	bucket := rig.FakeS3(t)
	up, down, project := rig.NewProxy(t, bucket), rig.NewProxy(t, bucket), rig.NewProject(t)
	a, b := project.Machine("a"), project.Machine("b")
	a.Login(up.Store)
	b.Login(down.Store)
	a.Mount()
	b.Mount()
	large := strings.Repeat("a line of a long note\n", 20_000)

	var largeKey atomic.Value
	uploading, letUp := up.Hold(func(r rig.Request) bool {
		if r.Size == len(large) {
			largeKey.Store(r.Path)
		}
		return r.Size == len(large)
	})
	downloading, letDown := down.Hold(func(r rig.Request) bool { return r.Path == largeKey.Load() })
	a.Write("large.md", large)
	rig.Until(t, "the large note is on its way out", uploading)
	a.Write("first.md", "first\n")
	b.Await(notes{"first.md": "first\n"})

	letUp()
	rig.Until(t, "the large note is on its way in", downloading)
	a.Write("second.md", "second\n")
	b.Await(notes{"first.md": "first\n", "second.md": "second\n"})
	letDown()
	b.Await(notes{"first.md": "first\n", "second.md": "second\n", "large.md": large})
}
