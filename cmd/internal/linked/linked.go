// Package linked shows a project's agents its global and linked vaults beside its own. It runs in the
// command, hook or tool server, and asks each vault by itself as any client would. So no holder waits
// for another, and no note passes through a vault that is not its own. Links of links are not followed.
package linked

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"ohmem/cmd/internal/abandon"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// patience is how long a linked vault may keep the project's own notes waiting.
const patience = 3 * time.Second

// Vaults are a project's own vault and those that it links. The links are read anew for each request.
type Vaults struct {
	Own daemon.Client
	Via func(daemon.Client) http.RoundTripper // the way to a vault's plugin host
}

func (v Vaults) host(c daemon.Client) *plugin.Client { return plugin.NewClient(v.Via(c)) }

// An Answer is what one linked vault said, or why it did not.
type Answer[T any] struct {
	settings.Link
	Value T
	Err   error
}

// Warning says in one line why the vault did not answer.
func (a Answer[T]) Warning() string {
	return oneLine(fmt.Errorf("the linked vault %s cannot be used: %w", a.Name, a.Err))
}

func oneLine(err error) string {
	if next := hint.Of(err); next != "" {
		return err.Error() + "; " + next
	}
	return err.Error()
}

// Ask puts a question to all the linked vaults at once.
func Ask[T any](ctx context.Context, home *settings.Home, links []settings.Link, ask func(context.Context, settings.Link, daemon.Client) (T, error)) []Answer[T] {
	answers := make([]Answer[T], len(links))
	var all sync.WaitGroup
	for i, l := range links {
		all.Go(func() { answers[i] = askOne(ctx, home, l, ask) })
	}
	all.Wait()
	return answers
}

func askOne[T any](ctx context.Context, home *settings.Home, l settings.Link, ask func(context.Context, settings.Link, daemon.Client) (T, error)) Answer[T] {
	late := hint.With(fmt.Errorf("it did not answer within %v", patience), "see `%s`; a large vault answers quickly after `%s`", l.Command("status"), l.Command("init"))
	ctx, cancel := context.WithTimeoutCause(ctx, patience, late)
	defer cancel()
	value, err := abandon.Start(func() (none T, err error) {
		c, err := follow(home, l)
		if err != nil {
			return none, err
		}
		return ask(ctx, l, c)
	}).Await(ctx)
	return Answer[T]{l, value, err}
}

func follow(home *settings.Home, l settings.Link) (daemon.Client, error) {
	project, err := home.Follow(l)
	if err == nil {
		err = project.CheckHome() // a link must not give another home's vault a second cache
	}
	return daemon.Client{Home: home, Project: project}, err
}

// linksOf turns a broken list of links into a warning, since that must not break the project's own memory.
func linksOf(own daemon.Client) (links []settings.Link, warnings []string) {
	links, err := own.Project.Links()
	if err != nil {
		warnings = []string{oneLine(fmt.Errorf("no linked vault can be used: %w", err))}
	}
	return links, warnings
}
