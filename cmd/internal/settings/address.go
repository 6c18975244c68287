package settings

import (
	"net/url"
	"path"
	"strings"

	"ohmem/cmd/internal/lazy"
)

// originName says which repository the project was cloned from, and where in it the project is. It is
// "" if git cannot say. Stores keep its hash, so docs/maintainers/formats.md defines it and it must not change.
func (p *Project) originName() string {
	if p.repo.top == "" {
		return ""
	}
	remote := "origin"
	if names, _ := git(p.Root, "remote"); names != "" && !strings.Contains(names, "\n") {
		remote = names
	}
	address, err := git(p.Root, "remote", "get-url", "--", remote)
	if err != nil || address == "" {
		return ""
	}
	return plainAddress(address, p.repo.anchor().top) + "\n" + p.below()
}

var (
	scpAddress = lazy.Regexp(`^(?:[^/]*@)?(\[[^/]+\]|[^/:@]+):(.*)$`)
	// What GitHub, GitLab, Azure DevOps and Bitbucket put in only one form of an address.
	hostExtras = lazy.Regexp(`^(www|ssh|altssh)\.`)
	pathExtras = lazy.Regexp(`^/(v3|scm)/|/_git/`)
)

// plainAddress spells a repository's address in one way, whatever the protocol, user, password or
// port. A relative path starts at dir.
func plainAddress(address, dir string) string {
	host, place := "", address
	if u, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		host, place = u.Hostname(), u.Path
	} else if parts := scpAddress().FindStringSubmatch(address); parts != nil {
		host, place = strings.Trim(parts[1], "[]"), parts[2]
	}
	if host == "" {
		place = resolveFrom(dir, place)
	} else {
		host = hostExtras().ReplaceAllString(strings.ToLower(host), "")
		place = pathExtras().ReplaceAllString(strings.ToLower(path.Clean("/"+place)), "/")
	}
	return host + path.Clean(strings.TrimSuffix(place, ".git"))
}
