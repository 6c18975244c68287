package memory

import (
	"context"
	"errors"
	"slices"

	"ohmem/cmd/internal/builtin/index"
	"ohmem/cmd/internal/builtin/told"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/search"
	"ohmem/sync"
)

const (
	suggestionsPerPrompt = 3
	suggestionsPerLink   = 1
)

// errNoRoom keeps news from counting as told.
var errNoRoom = errors.New("there is no room for the news")

// A teller tells each of an agent's sessions each thing once.
type teller struct {
	notes
	book   *told.Book
	needed chan struct{} // has a value when a search is to be expected
}

func newTeller(n notes) teller { return teller{n, told.In(n.State, n.Vault), make(chan struct{}, 1)} }

func (t teller) tell(ctx context.Context, turn plugin.Turn) (string, error) {
	switch {
	case turn.Moment == plugin.Forgetting:
		t.book.Forget(turn.Session)
		return "", nil
	case turn.Moment == plugin.Delegating || turn.Session == "":
		return t.indexFor(ctx, turn)
	}
	if err := t.settle(ctx); err != nil {
		return "", err
	}
	if turn.Moment == plugin.Starting || !t.book.Knows(turn.Session) {
		return t.tellIndex(ctx, turn)
	}
	return t.tellNews(ctx, turn)
}

// The two ways of telling fail if the hook has gone, since then the session was told nothing.

func (t teller) tellIndex(ctx context.Context, turn plugin.Turn) (text string, err error) {
	defer t.expectSearch()
	err = t.book.Tell(turn.Session, true, func(s *told.Session, now told.Notes) error {
		v := t.condition().For(turn)
		t.untold(s, v, now)
		text = t.render(v)
		return ctx.Err()
	})
	return text, err
}

func (t teller) tellNews(ctx context.Context, turn plugin.Turn) (text string, err error) {
	limit := suggestionsPerPrompt
	if turn.Link != nil {
		limit = suggestionsPerLink
	}
	hits, err := t.Index.Suggest(ctx, t.Vault, turn.Prompt, limit)
	if errors.Is(err, search.ErrBehind) {
		t.expectSearch()
	}
	err = t.book.Tell(turn.Session, false, func(s *told.Session, now told.Notes) error {
		news := comparison{t.Vault, ops.AgentOf(ctx), s.Behind, now}.news()
		news.Vault, news.Countless = t.untold(s, t.condition().For(turn), now), s.FarBehind
		news.Suggestions = slices.DeleteFunc(hits, func(h search.Hit) bool { return slices.Contains(s.Suggested, told.KeyOf(h.Path)) })
		text, hits = index.RenderNews(news)
		if text != "" && turn.Link != nil && turn.Link.NewsRoom == 0 {
			return errNoRoom
		}
		for _, h := range hits {
			s.Suggested = append(s.Suggested, told.KeyOf(h.Path))
		}
		return ctx.Err()
	})
	if errors.Is(err, errNoRoom) {
		return index.NewsWaits, nil
	}
	return text, err
}

// untold leaves out the concerns that a session knows, and counts the rest as told.
func (t teller) untold(s *told.Session, v index.Vault, now told.Notes) index.Vault {
	known := map[told.Key]bool{}
	for _, key := range s.Concerns {
		known[key] = true
	}
	v, all := v.Untold(func(c index.Concern) bool { return known[told.KeyOf(string(c))] },
		func(path string) string { return t.rivals(path, now[path]) })
	s.Concerns = nil
	for _, warning := range v.Warnings {
		all = append(all, index.Concern(warning))
	}
	v.Warnings = slices.DeleteFunc(slices.Clone(v.Warnings), func(warning string) bool { return known[told.KeyOf(warning)] })
	for _, c := range all {
		s.Concerns = append(s.Concerns, told.KeyOf(string(c)))
	}
	return v
}

// rivals names the versions that are in conflict with the one in a note's own file.
func (t teller) rivals(path string, own sync.RevisionID) (ids string) {
	log, _ := t.Vault.Log(path, 0) // without it, the conflict is known by its path
	for _, r := range log {
		if r.Conflict && r.ID != own {
			ids += string(r.ID)
		}
	}
	return ids
}

func (t teller) expectSearch() {
	select {
	case t.needed <- struct{}{}:
	default:
	}
}

// prepareSearches builds the search index while the user is still typing. A vault that no agent uses has none.
func (t teller) prepareSearches(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.needed:
			_ = t.Index.Update(ctx, t.Vault) // the next search reports what is wrong
		}
	}
}
