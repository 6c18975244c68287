package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"ohmem/sync/internal/store"
)

const remoteName = "ohmem-store"

// A commit is the full id of one, or "" for none.
type commit = store.ETag

// repo is the bare scratch repository. It is only a cache of the branch, and may be deleted.
type repo struct {
	runner
	config Config
	ssh    ssh

	unreached   error // why ssh last failed to connect
	unreachedAt time.Time
}

// openRepo makes the scratch repository if need be. It makes no request. The caller must hang up.
func openRepo(ctx context.Context, c Config) (*repo, error) {
	r := &repo{runner: newRunner(c), config: c}
	if err := r.create(); err != nil {
		return nil, fmt.Errorf("%w: preparing %s: %w", store.ErrUnreachable, r.dir, err)
	}
	var err error
	if r.ssh, err = r.chooseSSH(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *repo) hangUp() { r.ssh.hangUp(r.runner) }

// create lays out what `git init --bare` would, with none of the user's templates or defaults, and
// fixes whatever a crash left undone.
func (r *repo) create() error {
	for _, dir := range []string{"objects", "refs/heads"} {
		if err := os.MkdirAll(filepath.Join(r.dir, dir), 0o700); err != nil {
			return err
		}
	}
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(r.config.gitURL())
	config := fmt.Sprintf("[core]\n\trepositoryformatversion = 0\n\tbare = true\n[remote %q]\n\turl = \"%s\"\n", remoteName, escaped)
	return errors.Join(r.setFile("HEAD", "ref: "+keptRef+"\n"), r.setFile("config", config))
}

func (r *repo) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(r.dir, name)) // a missing file is an empty one
	return string(text)
}

func (r *repo) setFile(name, text string) error {
	if r.file(name) == text {
		return nil
	}
	return renameio.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600, renameio.WithTempDir(r.dir))
}

// keptRef names the newest commit known to be whole here, so that a fetch brings only what is new.
// It is written as a file because a killed `git update-ref` leaves a lock behind.
const keptRef = "refs/heads/kept"

func (r *repo) kept() commit { return commit(strings.TrimSpace(r.file(keptRef))) }

func (r *repo) keep(c commit) error { return r.setFile(keptRef, string(c)+"\n") }

// clear empties a repository that may be damaged.
func (r *repo) clear() error {
	r.hangUp()
	return errors.Join(os.RemoveAll(r.dir), r.create())
}

// tidy packs loose objects once there are thousands. A failure costs only space.
func (r *repo) tidy(ctx context.Context) {
	_, _ = r.with("gc.packRefs=false").run(ctx, "gc", "--auto", "--quiet")
}
