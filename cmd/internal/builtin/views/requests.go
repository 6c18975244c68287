package views

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ohmem/cmd/internal/lazy"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/shell"
	"ohmem/sync/hint"
)

// fetchPatience is how long a view waits for earlier text that it can do without.
const fetchPatience = 5 * time.Second

// Served returns the page with what every request needs. The latest saves are recorded first, an error's hint
// is put in the page's words, and an action that worked says what has not been sent.
func Served(m *ops.Memory, p plugin.Page) plugin.Page {
	p.View = served(m, p.View)
	for name, handle := range p.Actions {
		p.Actions[name] = served(m, func(ctx context.Context, params plugin.Params) (plugin.Outcome, error) {
			out, err := handle(ctx, params)
			if s := m.Status(); out.Tone == plugin.Good && s.Pending > 0 && WhyUnsent(m, s) != "" {
				out.Hint = strings.TrimSpace(fmt.Sprintf("%s Not sent yet: %s. %s", out.Hint, Count(s.Pending, "change"), WhyUnsent(m, s)))
			}
			return out, err
		})
	}
	return p
}

func served[T any](m *ops.Memory, f func(context.Context, plugin.Params) (T, error)) func(context.Context, plugin.Params) (T, error) {
	return func(ctx context.Context, p plugin.Params) (result T, err error) {
		m.Vault.Touch()
		if err = m.Vault.Settle(ctx); err == nil {
			result, err = f(ctx, p)
		}
		if next := hint.Of(err); next != "" {
			err = hint.With(err, "%s", Hint(next, p["path"]))
		}
		return result, err
	}
}

// WhyUnsent says why changes stay on this machine, or nothing if they are about to be sent.
func WhyUnsent(m *ops.Memory, s ops.Status) string {
	switch {
	case s.Off:
		return "Sync is off."
	case s.Remote == "":
		return "This machine is not signed in to a store."
	case s.ReadOnly:
		return "This machine may only read from the store."
	case s.Cause != "":
		return "Sync is not working, and the Overview says why."
	case !m.Site.SendsUnasked():
		return "Nothing is sent until you choose Sync now, or run `ohmem sync`."
	}
	return ""
}

var (
	notePlaceholder  = lazy.Regexp(`\bNOTE(@REV)?([ ,;@` + "`" + `]|$)`)
	otherPlaceholder = lazy.Regexp(` (URL --user NAME|(NAME|DIR|FILE)(` + "`" + `))`)
)

// Hint rewrites a hint that was made for the terminal, about the note at path, without its placeholders.
func Hint(text, path string) string {
	if path == "" && notePlaceholder().MatchString(text) {
		return ""
	}
	text = otherPlaceholder().ReplaceAllString(text, "$3")
	return notePlaceholder().ReplaceAllString(text, strings.ReplaceAll(shell.Quote(path), "$", "$$")+"$2")
}

// Briefly returns a context for fetching earlier text that a view can do without.
func Briefly(ctx context.Context, m *ops.Memory) (context.Context, context.CancelFunc) {
	if cause := m.Vault.Status().Cause; cause != "" {
		return context.WithTimeoutCause(ctx, 0, errors.New(cause))
	}
	return context.WithTimeoutCause(ctx, fetchPatience, errors.New("the store is slow to answer"))
}
