package settings

import (
	"errors"
	"strings"
	"testing"

	"ohmem/sync"
)

func TestSigningInAndOutReachesARunningVault(t *testing.T) {
	w := newWorld(t)
	w.sh("repo p")
	v := w.vault("p")
	w.explains(w.settings(v).Blocked, sync.ErrSignedOut, "ohmem login")
	for _, user := range []string{"ada", "bob"} {
		w.login("", user)
		equal(t, "the remote", w.settings(v).Remote, sync.Remote{URL: "file://" + w.path("store"), User: user})
	}
	name, err := w.home().Logout("")
	w.ok(err)
	equal(t, "the name", name, DefaultAccount)
	w.explains(w.settings(v).Blocked, sync.ErrSignedOut)
	equal(t, "the file", w.read("home/accounts.yaml"), "version: 1\n")
	if _, err := w.home().Logout(""); !errors.Is(err, sync.ErrSignedOut) {
		t.Errorf("signing out twice: %v", err)
	}
}

func TestWhatASignInTakesFromTheEnvironment(t *testing.T) {
	const keys = "AWS_ACCESS_KEY_ID=id AWS_SECRET_ACCESS_KEY=se#cr:et/+ "
	for name, c := range map[string]struct {
		env, profile string
		want         sync.Remote
		warns        bool
	}{
		"static keys":          {env: keys + "AWS_PROFILE=x", want: sync.Remote{AccessKeyID: "id", SecretAccessKey: "se#cr:et/+"}},
		"a profile":            {env: "AWS_PROFILE=work AWS_REGION=eu-west-1", want: sync.Remote{Profile: "work", Region: "eu-west-1"}},
		"--profile":            {env: keys, profile: "given", want: sync.Remote{Profile: "given"}},
		"a token":              {env: keys + "AWS_SESSION_TOKEN=t", warns: true},
		"a token and profile":  {env: keys + "AWS_SESSION_TOKEN=t AWS_PROFILE=sso", want: sync.Remote{Profile: "sso"}},
		"an endpoint":          {env: "AWS_ENDPOINT_URL=https://s3.example.com", want: sync.Remote{Endpoint: "https://s3.example.com"}},
		"a credentials' place": {env: "AWS_SHARED_CREDENTIALS_FILE=/x", warns: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for _, variable := range strings.Fields(c.env) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			a, warning, err := NewAccount("", sync.Remote{URL: "s3://notes", User: "ada", Profile: c.profile})
			w.ok(err)
			w.ok(w.home().Login(a))
			equal(t, "whether it warns", warning != "", c.warns)

			stored, err := w.home().Accounts()
			w.ok(err)
			c.want.URL, c.want.User = "s3://notes", "ada"
			equal(t, "the stored sign-in", stored[0].Remote, c.want)
		})
	}
}

func TestASignInReplacesAllOfTheLast(t *testing.T) {
	w := newWorld(t)
	all := sync.Remote{URL: "file:///a", User: "007", KeyFile: "/k", ReadOnly: true}
	for _, r := range []sync.Remote{all, {URL: "file:///b", User: "null"}} {
		w.ok(w.home().Login(Account{"work", r}))
		a, err := w.home().accountNamed("work")
		w.ok(err)
		equal(t, "the sign-in", a.Remote, r)
	}
}

func TestChoosingBetweenSignIns(t *testing.T) {
	w := newWorld(t)
	w.sh("repo old; repo a; git clone -q a b; repo other")
	w.login("home", "ada")
	w.pin(w.vault("old"))
	w.login("Work", "lovelace")
	a, b := w.vault("a"), w.vault("b")
	equal(t, "the user of a vault that has synced", w.settings(w.vault("old")).Remote.User, "ada")
	w.explains(w.settings(b).Blocked, sync.ErrDecision, "home, work", "config account")
	w.explains(a.Set(AccountName, "office"), sync.ErrSignedOut, "home, work")

	w.ok(a.Set(AccountName, "WORK"))
	equal(t, "the user of the project's other clone", w.settings(b).Remote.User, "lovelace")
	w.explains(w.settings(w.vault("other")).Blocked, sync.ErrDecision)

	_, err := w.home().Logout("")
	w.explains(err, sync.ErrSignedOut, "--name")
	_, err = w.home().Logout("work")
	w.ok(err)
	w.explains(w.settings(a).Blocked, sync.ErrSignedOut, "work")
}

func TestSignInByEnvironment(t *testing.T) {
	w := newWorld(t)
	w.login("", "stored")
	w.sh("git init -q p")
	v := w.vault("p")
	t.Setenv("OHMEM_REMOTE", "file:///store")
	w.explains(w.settings(v).Blocked, sync.ErrSignedOut, "OHMEM_USER")
	t.Setenv("OHMEM_USER", "ci")
	t.Setenv("OHMEM_PROJECT_ID", "../x")
	w.explains(w.settings(v).Blocked, sync.ErrDecision, "OHMEM_PROJECT_ID")
	t.Setenv("OHMEM_PROJECT_ID", "site")
	equal(t, "the pin", w.pin(v), sync.Pin{User: "ci", URL: "file:///store", Project: "site"})
}

func TestTheMachinesSwitchOutlastsSignInsAndVaults(t *testing.T) {
	w := newWorld(t)
	w.ok(w.home().SetOff(true))
	w.login("", "ada")
	w.sh("mkdir p q")
	w.ok(w.vault("q").SetOff(true))
	w.sh("rm -r home/memory-sync")
	v := w.vault("p")
	w.ok(v.SetOff(false))
	w.explains(w.settings(v).Blocked, sync.ErrOff, "sync on --all")

	w.ok(w.home().SetOff(false))
	w.ok(w.settings(v).Blocked)
	w.explains(w.settings(w.vault("q")).Blocked, sync.ErrOff, "this vault")
}
