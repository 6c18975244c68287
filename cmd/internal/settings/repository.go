package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ohmem/cmd/internal/lazy"
	"ohmem/cmd/internal/paths"
)

// A repository is a git checkout, or a git directory that stands by itself. It is found without
// running git, which may be missing or refuse to work there. The zero value is none.
type repository struct {
	top    string // the top of the work tree, or else the git directory
	dir    string // its git directory
	common string // the git directory that worktrees share
	bare   bool   // git has no work tree at top
}

func findRepository(dir string) repository {
	for _, top := range paths.Upward(dir, "") {
		if r, ok := checkoutAt(top); ok {
			return r
		}
		if filepath.Base(top) != ".git" && isGitDir(top) {
			return repository{top: top, dir: top, common: top, bare: true}
		}
	}
	return repository{}
}

func checkoutAt(top string) (repository, bool) {
	dotGit := filepath.Join(top, ".git")
	dir, linked := pointer(dotGit, "gitdir:")
	if !linked {
		dir = paths.Resolve(dotGit)
		if !paths.Exists(filepath.Join(dir, "HEAD")) {
			return repository{}, false
		}
	}
	if common, ok := pointer(filepath.Join(dir, "commondir"), ""); ok {
		return repository{top: top, dir: dir, common: common}, true
	}
	bare, _ := parseBool(coreSetting(dir, "bare"))
	return repository{top: top, dir: dir, common: dir, bare: bare}, true
}

func isGitDir(dir string) bool {
	has := func(name string) bool { return paths.Exists(filepath.Join(dir, name)) }
	return has("HEAD") && has("objects") && has("refs")
}

// pointer reads one of the files in which git names another directory.
func pointer(file, prefix string) (string, bool) {
	text, _ := read(file)
	path, ok := strings.CutPrefix(string(text), prefix)
	path = strings.TrimSpace(path)
	if !ok || path == "" {
		return "", false
	}
	return resolveFrom(filepath.Dir(file), path), true
}

func resolveFrom(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return paths.Resolve(path)
}

var gitSetting = lazy.Regexp(`(?m)^[ \t]*(\w+)[ \t]*=[ \t]*"?(.*?)"?\s*?$`)

// gitValues returns a key's values in any section of a configuration file, as git itself writes them.
func gitValues(file, key string) (values []string) {
	text, _ := read(file)
	for _, line := range gitSetting().FindAllStringSubmatch(string(text), -1) {
		if strings.EqualFold(line[1], key) {
			values = append(values, line[2])
		}
	}
	return values
}

// coreSetting returns core.bare or core.worktree. A sparse checkout moves both to a second file.
func coreSetting(gitDir, key string) string {
	for _, file := range []string{"config.worktree", "config"} {
		if values := gitValues(filepath.Join(gitDir, file), key); len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// holds reports whether a path is in the work tree and not among git's own files.
func (r repository) holds(path string) bool {
	return paths.Within(path, r.top) && !slices.Contains(strings.Split(strings.ToLower(strings.TrimPrefix(path, r.top)), "/"), ".git")
}

// lost reports whether a checkout names a git directory that is not there.
func (r repository) lost() bool { return r.top != "" && !paths.Exists(filepath.Join(r.dir, "HEAD")) }

var inSuperWorktree = lazy.Regexp(`/worktrees/[^/]+/modules/`)

// family returns the git directory that stands for all the checkouts that share one memory. Git
// clones a submodule anew for each worktree of its superproject, and those clones count as the first.
func (r repository) family() string {
	if first := inSuperWorktree().ReplaceAllString(r.common, "/modules/"); isGitDir(first) {
		return first
	}
	return r.common
}

// isMain reports whether r is a work tree that `git worktree remove` cannot take away.
func (r repository) isMain() bool { return !r.bare && r.dir == r.family() }

// anchor returns the place that outlasts every linked worktree: the main checkout if git records
// where that is, else the folder whose .git leads to a bare repository, else the git directory.
func (r repository) anchor() repository {
	family := r.family()
	for _, top := range []string{resolveFrom(family, coreSetting(family, "worktree")), filepath.Dir(family)} {
		if main, ok := checkoutAt(top); ok && main.dir == family {
			return main
		}
	}
	return repository{top: family, dir: family, common: family, bare: true}
}

// worktrees returns the tops of the linked worktrees that are still where git last saw them.
func (r repository) worktrees() (tops []string) {
	family := r.family()
	entries, _ := os.ReadDir(filepath.Join(family, "worktrees")) // most repositories have none
	for _, entry := range entries {
		dotGit, ok := pointer(filepath.Join(family, "worktrees", entry.Name(), "gitdir"), "")
		if linked, _ := checkoutAt(filepath.Dir(dotGit)); ok && linked.common == family {
			tops = append(tops, linked.top)
		}
	}
	return tops
}

// enclosing returns the repository that r lies inside, if any.
func (r repository) enclosing() repository {
	if r.top == "" || r.top == "/" {
		return repository{}
	}
	return findRepository(filepath.Dir(r.top))
}

// isSubmodule tells a part of the enclosing repository from a clone that merely lies inside it.
func (r repository) isSubmodule() bool {
	super := r.enclosing()
	return super.top != "" && slices.ContainsFunc(gitValues(filepath.Join(super.top, ".gitmodules"), "path"),
		func(path string) bool { return filepath.Join(super.top, path) == r.top })
}
