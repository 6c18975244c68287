package page

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"
)

// policy admits the page's own script, and does not let even that turn a string into HTML or code.
const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

var headers = map[string]string{
	"Content-Security-Policy":      policy,
	"Cache-Control":                "no-store",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin", // no-referrer would blank the Origin of our own forms
	"X-Content-Type-Options":       "nosniff",
	"X-DNS-Prefetch-Control":       "off",
}

// A guard admits only this run's own browser. The token is the first part of
// every path and not a cookie, because browsers send a cookie to every port of
// a host, and so to any other user's server on this machine.
type guard struct {
	port  int
	token string
}

func (g guard) protect(site http.Handler) http.Handler {
	site = http.StripPrefix("/"+g.token, site)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range headers {
			w.Header().Set(name, value)
		}
		switch token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); {
		case !g.admits(r) || subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) != 1:
			http.Error(w, `Refused. Open the address that "ohmem page" printed; it changes with every run.`, http.StatusForbidden)
		case r.URL.Path == "/"+g.token:
			http.Redirect(w, r, r.URL.Path+"/", http.StatusSeeOther)
		default:
			site.ServeHTTP(w, r)
		}
	})
}

// admits refuses a name rebound to this machine, and another site's request.
func (g guard) admits(r *http.Request) bool {
	if r.Host != fmt.Sprintf("127.0.0.1:%d", g.port) && r.Host != fmt.Sprintf("localhost:%d", g.port) {
		return false
	}
	origin := r.Header.Get("Origin")
	return origin == "http://"+r.Host || origin == "" && r.Method == http.MethodGet
}
