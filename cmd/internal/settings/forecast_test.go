package settings

import (
	"path/filepath"
	"strings"
	"testing"

	"ohmem/sync"
)

func notRunning(string) bool { return false }

func (w world) account(name string, r sync.Remote) Account {
	w.Helper()
	r.URL = "file://" + w.path(r.URL)
	a, _, err := NewAccount(name, r)
	w.ok(err)
	return a
}

// wantForecast takes the projects that start, each with a plus, and those that stop, each with a minus.
func (w world) wantForecast(a Account, want string) {
	w.Helper()
	f, err := w.home().ForecastLogin(w.Context(), a, notRunning)
	w.ok(err)
	equal(w, "the forecast", summary(f), want)
}

func summary(f Forecast) string {
	var words []string
	for _, e := range f.Starts {
		words = append(words, "+"+filepath.Base(e.Vault.Root))
	}
	for _, e := range f.Stops {
		words = append(words, "-"+filepath.Base(e.Vault.Root))
	}
	return strings.Join(words, " ")
}

// pinFully is pin with what a connection adds.
func (w world) pinFully(v *Vault) {
	s := w.settings(v)
	key, err := s.Remote.KeyFingerprint()
	w.ok(err)
	w.ok(v.setPin(sync.Pin{User: s.Remote.User, URL: s.Remote.URL, Project: s.Project, Destination: s.Remote.URL, Key: key}))
}

func TestAForecastNamesEveryVaultThatStartsOrStops(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir cleaned deleted off pinned picky; git init -q uncommitted")
	for _, name := range []string{"cleaned", "deleted", "uncommitted", "home/memory-global"} {
		w.vault(name)
	}
	w.ok(w.vault("off").SetOff(true))
	w.ok(w.vault("picky").Set(Pattern, "^s3:"))
	pinned := w.vault("pinned")
	w.sh("rm -r cleaned/.oharness deleted")
	own := w.account("own", sync.Remote{URL: "own", User: "ada"})
	w.wantForecast(own, "+cleaned +pinned +uncommitted")

	w.ok(w.home().Login(own))
	w.pinFully(pinned)
	t.Setenv("OHMEM_REMOTE", "file:///only/in/this/shell")
	w.wantForecast(own, "")
	w.wantForecast(w.account("own", sync.Remote{URL: "team", User: "ada"}), "+cleaned +uncommitted -pinned")
	w.wantForecast(w.account("own", sync.Remote{URL: "own", User: "ada", ReadOnly: true}), "-cleaned -pinned -uncommitted")
	team := w.account("team", sync.Remote{URL: "team", User: "ada"})
	w.wantForecast(team, "-cleaned -uncommitted")

	w.ok(w.home().Login(team))
	f, err := w.home().ForecastLogout(t.Context(), "own", notRunning)
	w.ok(err)
	equal(t, "the forecast of a logout", summary(f), "+cleaned +uncommitted -pinned")
}

func TestSignInsForOnePlaceAreToldApartByKeyOrByName(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir shop")
	w.ok(sync.GenerateKey(w.path("key")))
	w.ok(w.home().Login(w.account("plain", sync.Remote{URL: "store", User: "ada"})))
	v := w.vault("shop")
	w.pinFully(v)
	keyed := w.account("keyed", sync.Remote{URL: "store", User: "ada", KeyFile: w.path("key")})
	w.wantForecast(keyed, "")
	w.ok(w.home().Login(keyed))
	w.ok(w.settings(v).Admit(t.Context()))

	reader := w.account("reader", sync.Remote{URL: "store", User: "ada", ReadOnly: true})
	w.wantForecast(reader, "-shop")
	w.ok(w.home().Login(reader))
	w.ok(v.Set(AccountName, "reader"))
	equal(t, "read-only", w.settings(v).Remote.ReadOnly, true)

	w.detach("shop")
	v = w.vault("shop")
	w.ok(v.Set(AccountName, "keyed"))
	equal(t, "the new vault's key", w.settings(v).Remote.KeyFile, w.path("key"))
}

func TestDifferencesGiveNoSecret(t *testing.T) {
	old := sync.Remote{URL: "s3://a", User: "ada", AccessKeyID: "SECRET1", SecretAccessKey: "SECRET2", GitCredentials: "SECRET3"}
	next := sync.Remote{URL: "s3://a", Endpoint: "https://e", User: "bob", AccessKeyID: "SECRET1", SecretAccessKey: "SECRET4", KeyFile: "/key"}
	equal(t, "the differences", strings.Join(Differences(old, next), "\n"), `the store changes from s3://a to s3://a at https://e
the user changes from ada to bob
the stored access keys are replaced
the stored git credentials are forgotten
the encryption key changes from none to the one in /key`)
}

func TestThePinsHintsFitWhatHasChanged(t *testing.T) {
	w := newWorld(t)
	w.sh("mkdir shop")
	w.login("default", "ada")
	v := w.vault("shop")
	w.pinFully(v)
	pin, shop := w.settings(v).Pin, "`ohmem -C "+v.Root
	refusal := func() error { return w.settings(v).Admit(t.Context()) }

	t.Setenv("OHMEM_PROJECT_ID", "other")
	w.explains(refusal(), sync.ErrDecision, "`export OHMEM_PROJECT_ID="+pin.Project+"`", shop+" detach`, then "+shop+" sync on`")
	t.Setenv("OHMEM_PROJECT_ID", "")

	w.login("default", "bob")
	w.login("team", "eve")
	w.explains(refusal(), sync.ErrDecision, "`ohmem login "+pin.URL+" --user ada --name earlier`", shop+" config account NAME`")

	t.Setenv("OHMEM_REMOTE", pin.URL)
	t.Setenv("OHMEM_USER", "bob")
	w.explains(refusal(), sync.ErrDecision, "`export OHMEM_REMOTE="+pin.URL+" OHMEM_USER=ada ")
}
