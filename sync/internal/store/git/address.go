package git

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"ohmem/sync/hint"
	"ohmem/sync/internal/store"
)

var (
	// Neither user nor host may start with a dash, which ssh would take for an option.
	scpLike = regexp.MustCompile(`^(\w[\w.+-]*@)(\w[\w.-]*|\[[0-9A-Fa-f:]+\]):([^-:@[:cntrl:]][^:[:cntrl:]]*)$`)

	defaultPort = map[string]string{"http": ":80", "https": ":443"}

	// It does not quote the URL, which may hold a password.
	errURL = hint.With(errors.New("this is not the URL of a git repository"),
		"write git@HOST:PATH, git+ssh://HOST/PATH, git+https://HOST/PATH or git+file:///PATH")
)

// IsURL reports whether text is meant as the URL of a git store.
func IsURL(text string) bool {
	return strings.HasPrefix(strings.ToLower(text), "git+") || scpLike.MatchString(text)
}

// ParseURL returns the one spelling of a git store's URL, and apart from it any NAME:PASSWORD
// that was in it. A name alone goes too, since hosts take tokens there.
func ParseURL(text string, insecure bool) (canonical, credentials string, err error) {
	if m := scpLike.FindStringSubmatch(text); m != nil {
		return m[1] + strings.ToLower(m[2]) + ":" + strings.TrimRight(m[3], "/"), "", nil
	}
	scheme, rest, _ := strings.Cut(text, "://")
	scheme = strings.TrimPrefix(strings.ToLower(scheme), "git+")
	if scheme == "file" {
		dir, err := store.ParseLocalPath(rest)
		return "git+file://" + store.EscapePath(dir), "", err
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || !namesRepository(u) || strings.ContainsAny(rest, "?#") {
		return "", "", errURL
	}
	if err := store.CheckTLS(u, insecure); err != nil {
		return "", "", err
	}
	host := strings.ToLower(u.Host)
	switch {
	case scheme != "ssh": // ssh's own configuration may give another default port
		host, credentials = strings.TrimSuffix(host, defaultPort[scheme]), u.User.String()
	case u.User != nil:
		host = url.User(u.User.Username()).String() + "@" + host
	}
	return "git+" + scheme + "://" + host + strings.TrimRight(u.EscapedPath(), "/"), credentials, nil
}

func namesRepository(u *url.URL) bool {
	_, hasPassword := u.User.Password()
	if u.Scheme == "ssh" && (hasPassword || strings.HasPrefix(u.User.Username(), "-")) {
		return false
	}
	return (u.Scheme == "ssh" || defaultPort[u.Scheme] != "") && u.Hostname() != "" && u.Host[0] != '-'
}

// storeURL spells a URL that git printed the way ParseURL would.
func storeURL(gitURL string) string {
	switch {
	case strings.HasPrefix(gitURL, "/"):
		gitURL = "git+file://" + store.EscapePath(gitURL)
	case strings.Contains(gitURL, "://"):
		gitURL = "git+" + strings.TrimPrefix(gitURL, "git+")
	}
	if canonical, _, err := ParseURL(gitURL, true); err == nil {
		return canonical
	}
	return withoutPasswords(gitURL)
}

var userinfo = regexp.MustCompile(`://[^/\s]*@`)

func withoutPasswords(text string) string { return userinfo.ReplaceAllString(text, "://") }

// refPart makes a user or project name legal in a branch name and in a tree. Only dots can offend.
func refPart(name string) string {
	if strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".") || strings.HasSuffix(name, ".lock") || strings.Contains(name, "..") {
		return strings.ReplaceAll(name, ".", "%2E")
	}
	return name
}
