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
