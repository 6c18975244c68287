package plugin

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// The parameters to which the host and its clients give a meaning.
const (
	// ViewParam holds, as a query, the parameters of the view that offered an action. The host adds it
	// and takes it away again, so that no handler sees it.
	ViewParam = "_view"
	// ItemsParam lists, separated by spaces, the things to which an action applies.
	ItemsParam = "items"
	// ValueParam is what was typed in a Field.
	ValueParam = "value"
	// TextParam is what was typed in an Editor.
	TextParam = "text"
)

var (
	changed       = Outcome{Tone: Warning, Message: "Nothing was done, because this has changed since it was shown. This is the current state."}
	nothingTicked = Outcome{Tone: Warning, Message: "Nothing is ticked, so nothing was done."}
)

// stamped returns the view with each action marked as coming from it.
func stamped(v View, params Params) View {
	query := params.query()
	return v.withActions(func(a Action) Action {
		a.Params = a.Params.with(ViewParam, query)
		return a
	})
}

// actAsShown runs a handler only if the view that offered its action would offer it again. A call that
// names no view is not checked, since it comes from a program that has shown nobody anything.
func (p Page) actAsShown(ctx context.Context, name string, params Params) (Outcome, error) {
	query, shown := params[ViewParam]
	if !shown {
		return p.Actions[name](ctx, params)
	}
	params = params.Without(ViewParam)
	if items, listed := params[ItemsParam]; listed && strings.TrimSpace(items) == "" {
		return nothingTicked, nil
	}
	switch v, err := p.viewAgain(ctx, query); {
	case errors.Is(err, fs.ErrNotExist):
		return changed, nil
	case err != nil:
		return Outcome{}, err
	case !v.offers(name, params):
		return changed, nil
	}
	return p.Actions[name](ctx, params)
}

func (p Page) viewAgain(ctx context.Context, query string) (View, error) {
	fields, err := url.ParseQuery(query)
	if err != nil {
		return View{}, unreadable(err)
	}
	return p.View(unseen(ctx), ParamsOf(fields))
}

func (v View) offers(name string, params Params) (found bool) {
	v.withActions(func(a Action) Action {
		found = found || a.Name == name && !a.Disabled && covers(a.Params, params)
		return a
	})
	return found
}

// covers reports whether a call asks for what was offered, or for the same with fewer items.
func covers(offered, asked Params) bool {
	if _, fixed := offered[ValueParam]; !fixed {
		asked = asked.Without(ValueParam)
	}
	_, listed := asked[ItemsParam]
	if listed && subset(asked[ItemsParam], offered[ItemsParam]) {
		asked = asked.with(ItemsParam, offered[ItemsParam])
	}
	return maps.Equal(offered, asked)
}

func subset(some, all string) bool {
	words := slices.Sorted(strings.FieldsSeq(all))
	for word := range strings.FieldsSeq(some) {
		if _, found := slices.BinarySearch(words, word); !found {
			return false
		}
	}
	return true
}
