package page

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
)

func TestOnlyThisRunsBrowserIsAdmitted(t *testing.T) {
	m, _ := builtintest.Pair(t)
	address, launcher := serve(t, m)
	earlier, _ := serve(t, m)
	u, _ := url.Parse(address)
	old, _ := url.Parse(earlier)
	own, off := "http://"+u.Host, u.Path+"memory/switch?on=false"
	for _, c := range []struct {
		method, path, host, origin string
		want                       int
	}{
		{"GET", u.Path + "memory", u.Host, "", 200},
		{"GET", u.Path + "memory", "localhost:" + u.Port(), "", 200},
		{"GET", u.Path + "assets/page.css", u.Host, "", 200},
		{"GET", u.Path + "templates/layout.html", u.Host, "", 404},
		{"GET", "/", u.Host, "", 403},
		{"GET", "/memory", u.Host, "", 403},
		{"GET", old.Path + "memory", u.Host, "", 403},
		{"GET", u.Path + "memory", "rebound.example:" + u.Port(), "", 403},
		{"GET", u.Path + "memory", u.Host, "http://other.example", 403},
		{"GET", off, u.Host, own, 404},
		{"POST", off, u.Host, "", 403},
		{"POST", off, u.Host, "null", 403},
		{"POST", off, u.Host, "http://" + old.Host, 403},
		{"POST", "/memory/switch?on=false", u.Host, own, 403},
		{"POST", u.Path + "memory/switch?on=true", u.Host, own, 303},
	} {
		req, _ := http.NewRequestWithContext(t.Context(), c.method, own+c.path, nil)
		req.Host = c.host
		req.Header.Set("Origin", c.origin)
		resp, err := http.DefaultTransport.RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if resp.StatusCode != c.want || m.Place().Off || !strings.HasPrefix(resp.Header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") {
			t.Errorf("%+v: got %s, off %v, headers %v", c, resp.Status, m.Place().Off, resp.Header)
		}
		if len(resp.Cookies()) > 0 || c.want == http.StatusForbidden && strings.Contains(string(body), u.Path) {
			t.Errorf("%+v: the token leaks", c)
		}
	}
	for _, name := range []string{launcher, filepath.Dir(launcher)} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 || strings.Contains(name, strings.Trim(u.Path, "/")) {
			t.Errorf("another user can learn the token from %s: %v", name, err)
		}
	}
}

func TestWithNoPageServeSaysWhy(t *testing.T) {
	m, _ := builtintest.Pair(t)
	m.SetPlugins(`[{"id": "memory", "enabled": false}, {"id": "history", "enabled": false}]`)
	if err := Serve(t.Context(), Vault{Host: m.Client}, Options{}); err == nil || !strings.Contains(err.Error(), "switched off") {
		t.Errorf("got %v", err)
	}
}
