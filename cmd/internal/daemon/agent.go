package daemon

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"regexp"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/ops"
)

// sessionHeader marks a request from a hook or a tool server that an agent has started. Its value is
// the agent's id for the session, or empty.
const sessionHeader = "Ohmem-Session"

// agentHeader gives the agent's name, beside sessionHeader.
const agentHeader = "Ohmem-Agent"

const longestAgentName = 40

var sessionID = regexp.MustCompile(`^[!-~]{1,128}$`)

// usableSession returns "" for an id that is not short and plain. Cutting it could make two sessions one.
func usableSession(id string) string { return sessionID.FindString(id) }

// ForAgent is [Client.RoundTrip] for a process that an agent has started. session may be empty.
func (c Client) ForAgent(session string) http.RoundTripper {
	return agentClient{c, usableSession(session)}
}

type agentClient struct {
	client  Client
	session string
}

func (a agentClient) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(sessionHeader, a.session)
	r.Header.Set(agentHeader, url.QueryEscape(string(hook.AgentOf(r.Context()))))
	return a.client.RoundTrip(r)
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// introducing tells the vault of the agent behind a request, if there is one.
func (h *holder) introducing(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx := r.Context()
		conn := ctx.Value(connKey{}).(net.Conn)
		if session := r.Header.Values(sessionHeader); len(session) > 0 {
			name, _ := url.QueryUnescape(r.Header.Get(agentHeader)) // one that is malformed is none
			ctx = ops.WithAgent(ctx, h.Vault.IntroduceAs(peerPID(conn), note.Line(name, longestAgentName), usableSession(session[0])))
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	}
}
