package ops

import (
	"context"

	"ohmem/sync"
)

type agentKey struct{}

// WithAgent marks a request as an agent's.
func WithAgent(ctx context.Context, agent sync.Process) context.Context {
	return context.WithValue(ctx, agentKey{}, agent)
}

// AgentOf returns the agent that a request is for, or zero.
func AgentOf(ctx context.Context) sync.Process {
	agent, _ := ctx.Value(agentKey{}).(sync.Process)
	return agent
}
