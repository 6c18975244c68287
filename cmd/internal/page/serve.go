// Package page shows a plugin host's pages in a browser. It renders their
// descriptors as HTML that needs no script, and serves it on loopback to
// whoever has this run's token. It holds nothing of the host between requests,
// and writes only the text that was typed and not yet saved.
package page

import (
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"ohmem/cmd/internal/plugin"
)

// Options say where to serve and whom to tell.
type Options struct {
	Port    int     // on 127.0.0.1; 0 takes a free one
	Machine Machine // nil offers no other vault
	// Ready is called once the page answers. The address holds the token: print
	// it, but never pass it to a program, since anyone can read a command line.
	// Pass launcher instead, a file of this user's that leads a browser there.
	Ready func(address, launcher string)
}

// Serve serves the pages of a vault's host until ctx ends, which is no error. It fails at
// once if the host does not answer or offers no page.
func Serve(ctx context.Context, first Vault, o Options) error {
	if _, err := offeredPages(ctx, first.Host); err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: o.Port})
	if err != nil {
		return err
	}
	defer listener.Close()
	g := guard{port: listener.Addr().(*net.TCPAddr).Port, token: rand.Text()}
	address := fmt.Sprintf("http://%s/%s/", listener.Addr(), g.token)
	launcher, err := writeLauncher(address)
	if err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Dir(launcher))

	server := &http.Server{
		Handler:           g.protect(newSites(ctx, "/"+g.token+"/", first, o.Machine)),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	o.Ready(address, launcher)
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}

// Open shows a launcher in the user's browser, without waiting for it.
func Open(launcher string) error {
	cmd := exec.Command("xdg-open", launcher)
	if runtime.GOOS == "darwin" {
		cmd = exec.Command("open", launcher)
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // reaps it; the printed address serves if no browser came
	return nil
}

func writeLauncher(address string) (string, error) {
	dir, err := os.MkdirTemp("", "ohmem-page-")
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "memory.html")
	const page = `<!doctype html><meta http-equiv="refresh" content="0;url=%[1]s"><a href="%[1]s">Open the Memory page</a>`
	return file, os.WriteFile(file, fmt.Appendf(nil, page, html.EscapeString(address)), 0o600)
}

func offeredPages(ctx context.Context, host *plugin.Client) ([]plugin.Page, error) {
	pages, err := host.Pages(ctx)
	if err == nil && len(pages) == 0 {
		err = &plugin.Error{
			Status:  http.StatusNotFound,
			Message: "there is no page: every plugin that has one is switched off",
			Next:    "enable the memory plugin in plugins.json",
		}
	}
	return pages, err
}
