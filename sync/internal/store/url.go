package store

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"unicode"

	"ohmem/sync/hint"
)

// CheckTLS refuses plain HTTP, unless it stays on this machine or the user has allowed it.
func CheckTLS(u *url.URL, insecure bool) error {
	addr, _ := netip.ParseAddr(u.Hostname())
	if u.Scheme != "http" || insecure || addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost") {
		return nil
	}
	err := fmt.Errorf("http://%s would carry notes over the network without TLS", u.Host)
	return hint.With(err, "use https, or pass --insecure-http if you trust that network")
}

// EscapePath spells a path for a URL. It escapes only what would not read back the same, so that
// people recognize their own folder names.
func EscapePath(path string) string { return pathEscapes.Replace(path) }

var pathEscapes = strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23")

// ParseLocalPath reads what follows "file://", and returns a clean absolute path.
func ParseLocalPath(text string) (string, error) {
	if rest, ok := strings.CutPrefix(text, "localhost/"); ok {
		text = "/" + rest
	}
	if !strings.HasPrefix(text, "/") {
		err := errors.New("a file URL needs an absolute path, and so three slashes")
		return "", hint.With(err, `write file:///PATH, or "file://$PWD/NAME" for a folder in this directory`)
	}
	if unescaped, err := url.PathUnescape(text); err == nil { // else a % stands for itself
		text = unescaped
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return "", fmt.Errorf("the path %q holds a control character", text)
	}
	return path.Clean(text), nil
}
