package sync

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func TestEachPlaceHasOneSpelling(t *testing.T) {
	for typed, want := range map[Remote]Remote{
		{URL: " FILE:///mnt//nas/./notes/ "}:         {URL: "file:///mnt/nas/notes"},
		{URL: "file://localhost/My%20Notes"}:         {URL: "file:///My Notes"},
		{URL: "file:///100% c#"}:                     {URL: "file:///100%25 c%23"},
		{URL: "S3://notes/"}:                         {URL: "s3://notes"},
		{URL: "s3://notes//Team/a/"}:                 {URL: "s3://notes/Team/a"},
		{URL: "git@Host.example:ada/notes.git/"}:     {URL: "git@host.example:ada/notes.git"},
		{URL: "GIT+SSH://git@Host:2222/notes.git/"}:  {URL: "git+ssh://git@host:2222/notes.git"},
		{URL: "git+file:///srv/notes.git/"}:          {URL: "git+file:///srv/notes.git"},
		{URL: "git+http://[::1]:8080/n"}:             {URL: "git+http://[::1]:8080/n"},
		{URL: "git+https://ada:hunter2@Host:443/n/"}: {URL: "git+https://host/n", GitCredentials: "ada:hunter2"},
		{URL: "git+https://hunter2@host/n"}:          {URL: "git+https://host/n", GitCredentials: "hunter2"},

		{URL: "s3://n", Endpoint: "HTTPS://S3.Example:443/"}:        {URL: "s3://n", Endpoint: "https://s3.example"},
		{URL: "s3://n", Endpoint: "nas:9000"}:                       {URL: "s3://n", Endpoint: "https://nas:9000"},
		{URL: "s3://n", Endpoint: "http://localhost:9000"}:          {URL: "s3://n", Endpoint: "http://localhost:9000"},
		{URL: "s3://n", Endpoint: "http://nas", InsecureHTTP: true}: {URL: "s3://n", Endpoint: "http://nas", InsecureHTTP: true},
	} {
		typed.User, want.User = "ada", "ada"
		for _, r := range []Remote{typed, want} {
			if got, err := r.Canonical(); got != want || err != nil {
				t.Errorf("%+v became %+v, %v", r, got, err)
			}
		}
		if want.slowPoll() != strings.HasPrefix(want.URL, "git") {
			t.Errorf("%s is polled at the wrong pace", want.URL)
		}
	}
}

func TestABadRemoteGetsANextStepAndShowsNoPassword(t *testing.T) {
	for r, next := range map[Remote]string{
		{URL: ""}:                               "file:///PATH",
		{URL: "/mnt/notes"}:                     "file:///PATH",
		{URL: "file://notes"}:                   "file:///PATH",
		{URL: "https://ada:hunter2@host/n.git"}: "git+",
		{URL: "s3://"}:                          "--endpoint",
		{URL: "s3://id:hunter2@notes"}:          "AWS_ACCESS_KEY_ID",
		{URL: "s3://id:hunter2/x@notes"}:        "AWS_ACCESS_KEY_ID",
		{URL: "git+http://ada:hunter2@host/n"}:  "--insecure-http",
		{URL: "git+https://ada:hunter2/@h/n"}:   "git+https://HOST/PATH",
		{URL: "git+ssh://ada:hunter2@host/n"}:   "git+ssh://HOST/PATH",
		{URL: "git+ssh://-option/n"}:            "git+ssh://HOST/PATH",
		{URL: "git+ext://host/n"}:               "git+ssh://HOST/PATH",

		{URL: "file:///n", User: "../bob"}:                                    "--user",
		{URL: "file:///n", User: " "}:                                         "--user",
		{URL: "file:///n", Endpoint: "https://host"}:                          "--endpoint",
		{URL: "s3://n", AccessKeyID: "id"}:                                    "both",
		{URL: "s3://n", Endpoint: "http://127.0.0.1.example"}:                 "--insecure-http",
		{URL: "s3://n", Endpoint: "https://id:hunter2@host"}:                  "--endpoint",
		{URL: "s3://n", Endpoint: "https://1.r2.cloudflarestorage.com/notes"}: "s3://notes with --endpoint https://1.r2.cloudflarestorage.com",
	} {
		if r.User == "" {
			r.User = "ada"
		}
		_, err := r.Canonical()
		var hinted interface{ Hint() string }
		if !errors.As(err, &hinted) || !strings.Contains(hinted.Hint(), next) || strings.Contains(err.Error()+hinted.Hint(), "hunter2") {
			t.Errorf("%+v gave %#v, want the hint %q", r, err, next)
		}
	}
}

func TestOnlyAWritingSignInMakesAFolderStore(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "50% of c#")
	r := Remote{URL: "file://" + dir, User: "ada", ReadOnly: true}
	_, err := Prepare(r)
	st.Want(t, err, nil)
	st.Want(t, Probe(t.Context(), r), store.ErrUnreachable)
	_, err = Prepare(Remote{URL: r.URL, User: r.User})
	st.Want(t, err, nil)
	st.Want(t, Probe(t.Context(), r), nil)
	if entries, err := os.ReadDir(filepath.Join(dir, "users")); err != nil || len(entries) != 0 {
		t.Errorf("a read-only probe left %v, %v", entries, err)
	}
}

func TestTheProbeChecksTheKeyAgainstWhatIsStored(t *testing.T) {
	st.Need(t, "git")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Chdir(t.TempDir())
	repository := filepath.Join(t.TempDir(), "50% of c#")
	st.Want(t, exec.Command("git", "init", "--bare", repository).Run(), nil)
	st.Want(t, errors.Join(GenerateKey("right"), GenerateKey("wrong")), nil)
	for _, url := range []string{"file://" + t.TempDir(), "git+file://" + repository} {
		r, err := Remote{URL: url, User: "ada", KeyFile: "right"}.Canonical()
		_, unprepared := Prepare(r)
		if st.Want(t, errors.Join(err, unprepared, Probe(t.Context(), r)), nil); !filepath.IsAbs(r.KeyFile) {
			t.Errorf("the key file is %s", r.KeyFile)
		}
		s, err := r.open(t.Context(), "p", t.TempDir())
		st.Want(t, err, nil)
		st.Swap(t, s, "", "{}")
		if destination, err := s.Destination(t.Context()); destination != r.URL {
			t.Errorf("%s leads to %s, %v", r.URL, destination, err)
		}
		st.Want(t, errors.Join(s.Close(), Probe(t.Context(), r)), nil)
		for _, r.KeyFile = range []string{"wrong", "missing", ""} {
			st.Want(t, Probe(t.Context(), r), store.ErrKey)
		}
	}
}
