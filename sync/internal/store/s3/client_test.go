package s3

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"

	"ohmem/sync/internal/store"
	st "ohmem/sync/internal/store/storetest"
)

func TestCredentialsComeFromTheChainButTheEndpointDoesNot(t *testing.T) {
	var signature atomic.Value
	elsewhere, f := serve(t, faithful), serve(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		signature.Store(r.Header.Get("Authorization"))
		next.ServeHTTP(w, r)
	})
	f.AccessKeyID, f.SecretAccessKey = "", ""
	st.WantHint(t, st.ManifestErr(t, connect(t, f.Config).Open("p"), ""), store.ErrAuth, "AWS_ACCESS_KEY_ID")
	f.Profile = "work"
	_, err := New(t.Context(), f.Config)
	st.WantHint(t, err, store.ErrAuth, "profile")
	f.wantRequests(t, 0)

	file := filepath.Join(t.TempDir(), "config")
	st.Want(t, os.WriteFile(file, []byte("[profile work]\naws_access_key_id=WORK\naws_secret_access_key=s\nregion=eu-west-1\n"), 0o600), nil)
	t.Setenv("AWS_CONFIG_FILE", file)
	t.Setenv("AWS_ENDPOINT_URL", elsewhere.Endpoint)
	st.Want(t, st.ManifestErr(t, connect(t, f.Config).Open("p"), ""), store.ErrNotFound)
	if got := signature.Load().(string); !strings.Contains(got, "=WORK/") || !strings.Contains(got, "/eu-west-1/") {
		t.Errorf("signed as %s", got)
	}
	elsewhere.wantRequests(t, 0)
}

// A recorder answers nothing, and keeps what it was asked.
type recorder struct{ requests []*http.Request }

func (r *recorder) Do(request *http.Request) (*http.Response, error) {
	r.requests = append(r.requests, request)
	return nil, io.EOF
}

func TestReadsAndWritesGoToOneAddressWithOneScope(t *testing.T) {
	for c, want := range map[Config]string{
		{Place: Place{"notes", ""}}:                                                 "https://notes.s3.us-east-1.amazonaws.com/ us-east-1",
		{Place: Place{"my.notes", "a b"}, Region: "eu-west-1"}:                      "https://s3.eu-west-1.amazonaws.com/my.notes/a%20b/ eu-west-1",
		{Place: Place{"notes", ""}, Region: "cn-north-1"}:                           "https://notes.s3.cn-north-1.amazonaws.com.cn/ cn-north-1",
		{Place: Place{"notes", ""}, Endpoint: "https://1.r2.cloudflarestorage.com"}: "https://1.r2.cloudflarestorage.com/notes/ auto",
		{Place: Place{"notes", ""}, Endpoint: "https://nas.invalid:9000/s3"}:        "https://nas.invalid:9000/s3/notes/ us-east-1",
	} {
		c.User, c.AccessKeyID, c.SecretAccessKey = "ada", "id", "secret"
		h, sent := connect(t, c), &recorder{}
		h.direct.options.HTTPClient = sent
		h.client = s3.New(h.direct.options)
		st.Want(t, st.GetErr(t, h.Open("p"), "log/x"), io.EOF)
		st.Want(t, h.Open("p").Put(t.Context(), "log/x", nil), io.EOF)
		st.Want(t, h.Open("p").Delete(t.Context(), "log/x"), io.EOF)
		for _, r := range sent.requests {
			base, _, _ := strings.Cut(r.URL.String(), "users/ada/projects/p/memory/log/x")
			if got := base + " " + strings.Split(r.Header.Get("Authorization"), "/")[2]; got != want {
				t.Errorf("%s went to %s, want %s", r.Method, got, want)
			}
		}
	}
}

func TestAStaticKeyNeedsNothingFromTheShell(t *testing.T) {
	t.Setenv("AWS_PROFILE", "long-gone")
	st.Want(t, st.ManifestErr(t, connect(t, serve(t, faithful).Config).Open("p"), ""), store.ErrNotFound)
}

func TestAPrivateAuthorityIsTrustedOnlyWhenNamed(t *testing.T) {
	f := serve(t, faithful)
	server := httptest.NewUnstartedServer(gofakes3.New(f.backend).Server())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	f.Endpoint = server.URL
	st.Want(t, st.ManifestErr(t, connect(t, f.Config).Open("p"), ""), store.ErrUnreachable)

	bundle := filepath.Join(t.TempDir(), "ca.pem")
	t.Setenv("AWS_CA_BUNDLE", bundle)
	_, err := New(t.Context(), f.Config)
	st.WantHint(t, err, store.ErrAuth, "AWS_CA_BUNDLE")

	st.Want(t, os.WriteFile(bundle, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600), nil)
	st.Swap(t, connect(t, f.Config).Open("p"), "", "by a static key")
	t.Setenv("AWS_ACCESS_KEY_ID", f.AccessKeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", f.SecretAccessKey)
	f.AccessKeyID, f.SecretAccessKey = "", ""
	st.WantManifest(t, connect(t, f.Config).Open("p"), "", "by a static key")
}
