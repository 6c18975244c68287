package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"syscall"

	"ohmem/cmd/internal/builtin/memory"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// OutOfReach reports whether err says that this process may not use the vault, as in a sandbox or a
// container. It may still read the notes as files.
func OutOfReach(err error) bool {
	return errors.Is(err, errForbidden) || errors.Is(err, errMounted) ||
		errors.Is(err, settings.ErrReadOnlyHome) || errors.Is(err, settings.ErrOtherHome)
}

// PlainFiles returns the memory directory, unless it is a mount whose daemon does not run.
func (c Client) PlainFiles(ctx context.Context) (fs.FS, error) {
	dir := c.Project.Memory
	ctx, answered := context.WithCancel(ctx)
	defer answered()
	ask := func(context.Context) bool {
		_ = syscall.Statfs(dir, new(syscall.Statfs_t)) // which no cache answers, unlike stat
		answered()
		return true
	}
	go ask(ctx)
	if (pulse{ask, func() bool { return false }}).stops(ctx) {
		return nil, hint.With(fmt.Errorf("the mount at %s %w within %v: its process may be suspended", dir, ErrSilent, silenceLimit),
			"run `ohmem status` where it was mounted, outside any sandbox or container, which names the process")
	}
	return os.DirFS(dir), nil
}

// OrPlainFiles returns a way to the plugin host for an agent, who sees no warning. So it never gives a
// vault a new cache, and where the vault is out of reach it answers from the files and says so.
func (c Client) OrPlainFiles(vault http.RoundTripper) http.RoundTripper { return fallback{c, vault} }

type fallback struct {
	client Client
	vault  http.RoundTripper
}

func (f fallback) RoundTrip(r *http.Request) (response *http.Response, err error) {
	if err = f.client.Project.CheckHome(); err == nil {
		response, err = f.vault.RoundTrip(r)
	}
	// An agent asks for its tools once, and would have none for the rest of its session.
	if OutOfReach(err) || errors.Is(err, ErrSilent) && plugin.ListsTools(r) {
		return f.fromFiles(r, err)
	}
	return response, err
}

func (f fallback) fromFiles(r *http.Request, why error) (*http.Response, error) {
	files := memory.Files{Dir: f.client.Project.Memory, Open: f.client.PlainFiles, Why: why}
	host := plugin.NewHost([]plugin.Plugin{files.Plugin()}, enabledIn(f.client.Home))
	return exchangeWithin(&http.Server{Handler: host.Handler()}, r, func() {})
}
