package daemon

import (
	"net/http"
	"regexp"
)

// sessionHeader marks a request from a hook or a tool server that an agent has started. Its value is
// the agent's id for the session, or empty.
const sessionHeader = "Ohmem-Session"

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
	return a.client.RoundTrip(r)
}
