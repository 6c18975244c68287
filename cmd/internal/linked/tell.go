package linked

import (
	"context"
	"errors"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/daemon"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/sync/hint"
)

// Index returns the project's index, followed by those of its links.
func (v Vaults) Index(ctx context.Context) (string, error) {
	return v.Tell(ctx, plugin.Turn{Moment: plugin.Starting})
}

// Tell returns what a session has not been told of any of the vaults. Each remembers that for itself.
// The project's own is asked last, because it has the room that the others leave, and tells of those
// that are broken once, as it does of its own troubles.
func (v Vaults) Tell(ctx context.Context, turn plugin.Turn) (string, error) {
	links, warnings := linksOf(v.Own)
	var linked string
	for _, a := range v.tellLinks(ctx, turn, links) {
		linked += a.Value
		if a.Err != nil {
			warnings = append(warnings, a.Warning())
		}
	}
	turn.Taken, turn.Warnings = len(linked), warnings
	own, err := v.host(v.Own).Tell(ctx, turn)
	return index.WithLinked(own, linked), err
}

// tellLinks asks all at once, with no room for news, which usually none has. Those that have some then take
// turns with the room. A link that it does not reach keeps its news for the next prompt.
func (v Vaults) tellLinks(ctx context.Context, turn plugin.Turn, links []settings.Link) []Answer[string] {
	answers, used := Ask(ctx, v.Own.Home, links, v.tellAsLink(turn, len(links), 0)), 0
	for i, a := range answers {
		if a.Value != index.NewsWaits {
			continue
		}
		answers[i].Value = ""
		if room := index.NewsRoom(used); room > 0 {
			answers[i] = askOne(ctx, v.Own.Home, a.Link, v.tellAsLink(turn, len(links), room))
			used += len(answers[i].Value)
		}
	}
	return answers
}

func (v Vaults) tellAsLink(turn plugin.Turn, among, newsRoom int) func(context.Context, settings.Link, daemon.Client) (string, error) {
	return func(ctx context.Context, l settings.Link, c daemon.Client) (string, error) {
		turn := turn
		turn.Link = &plugin.VaultLink{Name: string(l.Name), ReadOnly: l.ReadOnly, Command: l.Command(), Among: among, NewsRoom: newsRoom}
		text, err := v.host(c).Tell(ctx, turn)
		if err == nil && !index.IsLinked(text) {
			return "", hint.With(errors.New("it is mounted by an earlier version of ohmem"), "run `%s`, then `%s`", l.Command("unmount"), l.Command("mount"))
		}
		return text, err
	}
}
