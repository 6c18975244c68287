package plugin

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// switchPoll is how soon a service follows its plugin's switch.
const switchPoll = 500 * time.Millisecond

// A Host offers what its enabled plugins registered. Making one costs nothing.
type Host struct {
	plugins []Plugin
	enabled func(id string) (bool, error)
}

// NewHost returns a host of the plugins. It asks enabled on every request, and
// twice a second while Run runs. An error from it fails the request and stops
// the plugin's services.
func NewHost(plugins []Plugin, enabled func(id string) (bool, error)) *Host {
	return &Host{plugins, enabled}
}

// Run keeps each service running for as long as its plugin is enabled. It
// returns once ctx has ended and every service has returned.
func (h *Host) Run(ctx context.Context) {
	var all sync.WaitGroup
	for _, p := range h.plugins {
		for _, s := range p.Services {
			all.Go(func() { h.follow(ctx, p.ID, s) })
		}
	}
	<-ctx.Done()
	all.Wait()
}

func (h *Host) follow(ctx context.Context, id string, s Service) {
	for h.await(ctx, id, true) {
		running, stop := context.WithCancel(ctx)
		var service sync.WaitGroup
		service.Go(func() { s.Run(running) })
		h.await(ctx, id, false)
		stop()
		service.Wait()
	}
}

// await reports whether the plugin's switch reached want before ctx ended.
func (h *Host) await(ctx context.Context, id string, want bool) bool {
	for ctx.Err() == nil {
		if on, err := h.enabled(id); (on && err == nil) == want {
			return true
		}
		select {
		case <-ctx.Done():
		case <-time.After(switchPoll):
		}
	}
	return false
}

// offered lists one kind of registration across the enabled plugins.
func offered[T any](h *Host, of func(Plugin) []T) ([]T, error) {
	all := []T{}
	for _, p := range h.plugins {
		on, err := h.enabled(p.ID)
		if err != nil {
			return nil, err
		}
		if on {
			all = append(all, of(p)...)
		}
	}
	return all, nil
}

// find returns the registration that matches, or says why there is none.
func find[T any](h *Host, of func(Plugin) []T, what string, match func(T) bool) (T, error) {
	var none T
	for _, p := range h.plugins {
		i := slices.IndexFunc(of(p), match)
		if i < 0 {
			continue
		}
		on, err := h.enabled(p.ID)
		if err == nil && !on {
			err = missing(fmt.Sprintf("%s is not available: the %s plugin is switched off in plugins.json", what, p.ID))
		}
		if err != nil {
			return none, err
		}
		return of(p)[i], nil
	}
	return none, missing("there is no " + what)
}

func tools(p Plugin) []Tool       { return p.Tools }
func sections(p Plugin) []Section { return p.Sections }
func pages(p Plugin) []Page       { return p.Pages }
