package plugin

import (
	"context"
	"net/http"
)

// UnseenHeader marks a request for a view that may be shown to nobody, such as one that only looks for changes.
const UnseenHeader = "Ohmem-Unseen"

type unseenKey struct{}

func unseen(ctx context.Context) context.Context { return context.WithValue(ctx, unseenKey{}, true) }

// Unseen reports whether the view that is being described may be shown to nobody.
func Unseen(ctx context.Context) bool { return ctx.Value(unseenKey{}) != nil }

// ViewContext returns the context of a request for a view, in which Unseen says what its header does.
func ViewContext(r *http.Request) context.Context {
	if r.Header.Get(UnseenHeader) == "" {
		return r.Context()
	}
	return unseen(r.Context())
}
