package git

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func TestTheHostsRefusalIsPolicyAndLosesNothing(t *testing.T) {
	h := newHost(t)
	hook := script(t, filepath.Join(h.dir, "hooks/pre-receive"), "echo not today >&2; exit 1")
	s := h.machine()
	st.Put(t, s, "log/x", "x")
	err := st.SwapErr(t, s, "", "one")
	if st.Want(t, err, store.ErrPolicy); !strings.Contains(err.Error(), "not today") {
		t.Errorf("%v does not give the host's reason", err)
	}
	st.Want(t, os.Remove(hook), nil)
	first := st.Swap(t, s, "", "one")
	st.WantObject(t, h.machine(), "log/x", "x")

	h.git("update-ref", "-d", testRef)
	h.git("update-ref", "refs/heads/ohmem", string(first))
	st.WantHint(t, st.SwapErr(t, h.machine(), "", "one"), store.ErrPolicy, "rename")
}

func TestHTTPFailuresAreClassified(t *testing.T) {
	h := newHost(t)
	server := h.overHTTP()
	st.Want(t, h.config().ProbeWrites(t.Context()), nil)
	want(t, h.git("for-each-ref"), "")

	h.credentials = "ada:hunter2"
	err := st.ManifestErr(t, h.machine(), "")
	if st.WantHint(t, err, store.ErrAuth, "credential helper"); strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%v shows the password", err)
	}
	h.credentials = strings.Replace(signIn, "ada", "reader", 1)
	st.Want(t, st.ManifestErr(t, h.machine(), ""), store.ErrNotFound)
	st.Want(t, h.config().ProbeWrites(t.Context()), store.ErrAuth)

	h.credentials = "ada"
	h.configure("credential.helper", script(t, filepath.Join(t.TempDir(), "helper"), "echo 'password="+password+"'"))
	st.Swap(t, h.machine(), "", "by the user's own helper")

	h.url += ".missing"
	st.WantHint(t, st.ManifestErr(t, h.machine(), ""), store.ErrUnreachable, "create the repository")
	server.Close()
	st.WantHint(t, st.ManifestErr(t, h.machine(), ""), store.ErrUnreachable, "network")
}

func TestSSHRunsInBatchModeAndItsFailuresAreClassified(t *testing.T) {
	h := newHost(t)
	h.overSSH(`case "$*" in *BatchMode=yes*) ` + runLocally + `;; esac; exit 1`)
	st.Swap(t, h.machine(), "", "one")
	for said, kind := range map[string]error{
		"git@host: Permission denied (publickey).":                        store.ErrAuth,
		"Host key verification failed.":                                   store.ErrAuth,
		"ERROR: Repository not found.":                                    store.ErrUnreachable,
		"ssh: Could not resolve hostname host: Name or service not known": store.ErrUnreachable,
		"ssh: connect to host host port 22: Permission denied":            store.ErrUnreachable,
	} {
		h.overSSH("echo '" + said + "' >&2; exit 255")
		st.Want(t, st.ManifestErr(t, h.machine(), ""), kind)
	}
}

func TestAnSSHCommandSetAfterARefusalIsUsed(t *testing.T) {
	h := newHost(t)
	h.overSSH("echo 'Permission denied (publickey).' >&2; exit 255")
	s := h.machine()
	st.Want(t, st.ManifestErr(t, s, ""), store.ErrAuth)
	h.configure("core.sshCommand", script(t, filepath.Join(t.TempDir(), "ssh"), runLocally))
	st.Swap(t, s, "", "one")
}

func TestCancellingEndsARequestInFlight(t *testing.T) {
	h := newHost(t)
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	}))
	defer server.Close() // waits for git's connection to end
	h.url = "git+" + server.URL + "/notes.git"
	_, _, err := h.machine().Manifest(ctx, "")
	st.Want(t, err, context.Canceled)
}

func TestTheDestinationFollowsTheUsersRewrites(t *testing.T) {
	h := newHost(t)
	s := h.machine()
	url, err := s.Destination(t.Context())
	want(t, fmt.Sprint(url, err), h.url+"<nil>")
	h.configure("url.https://ada:hunter2@Elsewhere.invalid/.pushInsteadOf", "file://"+filepath.Dir(h.dir)+"/")
	url, err = s.Destination(t.Context())
	want(t, fmt.Sprint(url, err), "git+https://elsewhere.invalid/my%20notes.git<nil>")
	h.configure("remote."+remoteName+".pushurl", "/one")
	h.git("config", "--global", "--add", "remote."+remoteName+".pushurl", "/two")
	_, err = s.Destination(t.Context())
	st.Want(t, err, store.ErrPolicy)
}

func TestAHostThatIsReadOnlyOrBusyForNowIsTriedAgain(t *testing.T) {
	h := newHost(t)
	h.overHTTP()
	s, open := h.machine(), *h.front.Load()
	st.Put(t, s, "log/x", "x")
	for said, status := range map[string]int{
		"The repository is temporarily read-only. Please try again later.":                                     http.StatusForbidden,
		"Git push is not allowed because this GitLab instance is currently in (read-only) maintenance mode.":   http.StatusForbidden,
		"You can't push code to a read-only GitLab instance.":                                                  http.StatusForbidden,
		"The git server, Gitaly, is not available at this time.":                                               http.StatusServiceUnavailable,
		"Rate limit for this resource has been exceeded":                                                       http.StatusTooManyRequests,
		"TF400733: The request has been canceled: Request was blocked due to exceeding usage of resource 'A'.": http.StatusTooManyRequests,
	} {
		h.behind(func(w http.ResponseWriter, r *http.Request, git http.Handler) {
			if strings.Contains(r.URL.String(), "receive-pack") {
				http.Error(w, said, status)
			} else {
				git.ServeHTTP(w, r)
			}
		})
		err := st.SwapErr(t, s, "", "one")
		if st.WantHint(t, err, store.ErrUnreachable, "try again later"); !strings.Contains(err.Error(), said) {
			t.Errorf("%v does not give the host's reason", err)
		}
		overSSH := &failure{command: "push", said: "remote: " + said + "\nfatal: Could not read from remote repository."}
		st.WantHint(t, classify(overSSH), store.ErrUnreachable, "try again later")
	}
	h.behind(open)
	st.Swap(t, s, "", "one")
	st.WantObject(t, h.machine(), "log/x", "x")
}

func TestATokenInTheURLWorksWithAnOldGitAndIsOnNoCommandLine(t *testing.T) {
	h := newHost(t)
	h.overHTTP()
	h.credentials = token
	git := run(t, "sh", "-c", "command -v git")
	bin := filepath.Dir(script(t, filepath.Join(t.TempDir(), "git"),
		`case "$*" in *--config-env*|*s-a-token*) echo "unknown option" >&2; exit 129;; esac; exec `+git+` "$@"`))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	st.Swap(t, h.machine(), "", "one")
}
