package hook

import (
	"cmp"
	"context"
)

// clientNames are what the agents call themselves to a tool server, where that is not their name here.
var clientNames = map[string]Agent{"codex-mcp-client": Codex, "gemini-cli-mcp-client": Gemini}

// AgentCalled returns the agent that greets a tool server by a name, so that each has one name in history.
func AgentCalled(client string) Agent { return cmp.Or(clientNames[client], Agent(client)) }

type agentKey struct{}

// For marks the requests that are made on behalf of an agent.
func For(ctx context.Context, a Agent) context.Context { return context.WithValue(ctx, agentKey{}, a) }

// AgentOf returns the agent that a request is made for, or "".
func AgentOf(ctx context.Context) Agent {
	a, _ := ctx.Value(agentKey{}).(Agent)
	return a
}
