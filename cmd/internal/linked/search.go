package linked

import (
	"context"
	"slices"

	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/search"
	"ohmem/cmd/internal/settings"
)

// Search returns the project's hits and then each link's, with a warning for each link that is broken.
func Search(ctx context.Context, own daemon.Client, r search.Request) (hits []search.Hit, warnings []string, err error) {
	hits, err = own.Search(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	others, warnings := searchLinks(ctx, own, r)
	return share(append([][]search.Hit{hits}, others...), r.Limit), warnings, nil
}

// searchLinks returns a list of hits for each link that has any.
func searchLinks(ctx context.Context, own daemon.Client, r search.Request) (found [][]search.Hit, warnings []string) {
	links, warnings := linksOf(own)
	for _, a := range Ask(ctx, own.Home, links, func(ctx context.Context, _ settings.Link, c daemon.Client) ([]search.Hit, error) {
		return c.Search(ctx, r)
	}) {
		for i := range a.Value {
			a.Value[i].Vault = string(a.Name)
		}
		if a.Err != nil {
			warnings = append(warnings, a.Warning())
		} else if len(a.Value) > 0 {
			found = append(found, a.Value)
		}
	}
	return found, warnings
}

// share fills a limit, unless that is 0, by taking each vault's next best in turn. Scores cannot
// decide, since each is relative to its own vault's notes.
func share(lists [][]search.Hit, limit int) []search.Hit {
	for size := len(slices.Concat(lists...)); limit > 0 && size > limit; size-- {
		longest := 0
		for i, list := range lists {
			if len(list) >= len(lists[longest]) {
				longest = i
			}
		}
		lists[longest] = lists[longest][:len(lists[longest])-1]
	}
	return append([]search.Hit{}, slices.Concat(lists...)...)
}
