package main

import (
	"cmp"
	"context"
	"net/http"
	"os"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/linked"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// A vault is the way to the notes that a command works on.
type vault struct {
	daemon.Client
}

// vault finds the working directory's project. Requests fail if it has no memory.
func (c *cli) vault() (vault, error) { return c.vaultAt(c.here, false) }

// startVault is vault for the commands that give a project its memory if it has none.
func (c *cli) startVault() (vault, error) { return c.vaultAt(c.here, true) }

func (c *cli) vaultAt(dir string, create bool) (vault, error) {
	v, err := findVault(dir)
	if err == nil && (create || v.Project.AwaitsVault()) {
		c.stderr.warning(cmp.Or(v.Project.SecondVault(), v.Project.NestedVault()))
	}
	v.Create, v.Warn = create, c.stderr.warning
	v.Waiting = func() { c.stderr.line("waiting for another ohmem process to finish with these notes") }
	return v, err
}

// findVault is vaultAt for a caller that prints nothing.
func findVault(dir string) (vault, error) {
	home, err := settings.FindHome()
	if err != nil {
		return vault{}, err
	}
	project, err := home.Project(dir)
	return vault{daemon.Client{Home: home, Project: project}}, err
}

// linked returns the vault with those that its project links. via gives the way to each one's plugin host.
func (v vault) linked(via func(daemon.Client) http.RoundTripper) linked.Vaults {
	return linked.Vaults{Own: v.Client, Via: via}
}

// call carries out an operation whose request names no note.
func call[Request, Result any](ctx context.Context, c *cli, op daemon.Operation[Request, Result], r Request) (none Result, err error) {
	vault, err := c.vault()
	if err != nil {
		return none, err
	}
	return daemon.Call(ctx, vault.Client, op, r)
}

// note reads a NOTE argument.
func (v vault) note(arg string) (string, error) {
	if err := v.CheckAnswering(context.Background()); err != nil {
		return "", err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return notePath(v.Project.Memory, settings.InProject(cwd), settings.InProject(arg))
}

func (v vault) notes(args []string) (paths []string, err error) {
	paths = make([]string, len(args))
	for i, arg := range args {
		paths[i], err = v.note(arg)
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// noteAt reads a NOTE[@REV] argument.
func (v vault) noteAt(arg string) (string, sync.RevisionID, error) {
	name, id, err := splitRevision(arg)
	if err != nil {
		return "", "", err
	}
	path, err := v.note(name)
	return path, id, err
}

// settings returns those of the project's vault, which it starts if there is none.
func (c *cli) settings() (*settings.Vault, error) {
	vault, err := c.startVault()
	if err != nil {
		return nil, err
	}
	c.stderr.warning(vault.Project.WarnOfNewCache())
	return vault.Project.Vault()
}

// hostedVault is for a client that stays, and so must not keep a mount busy by standing in it.
func (c *cli) hostedVault() (vault, error) {
	vault, err := c.startVault()
	if err != nil {
		return vault, err
	}
	return vault, os.Chdir("/")
}
