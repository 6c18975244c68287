// Package mcp offers a plugin host's tools to an agent over the Model Context
// Protocol. It holds nothing between calls, so a vault can be mounted and
// unmounted under a session.
package mcp

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/cmd/internal/hook"
	"ohmem/cmd/internal/plugin"
)

// A Host offers tools, as a plugin.Client does.
type Host interface {
	Tools(context.Context) ([]plugin.Tool, error)
	Call(ctx context.Context, tool string, call plugin.Call) (plugin.Result, error)
}

// Serve speaks the protocol on in and out, usually stdin and stdout, until the
// agent closes in or ctx ends, neither of which is an error. version is ohmem's.
func Serve(ctx context.Context, host Host, version string, in io.ReadCloser, out io.WriteCloser) error {
	b := &bridge{host: host, server: sdk.NewServer(
		&sdk.Implementation{Name: "ohmem", Version: version},
		&sdk.ServerOptions{Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}},
	)}
	b.server.AddReceivingMiddleware(b.forward, b.instruct)
	err := b.server.Run(ctx, &sdk.IOTransport{Reader: in, Writer: out})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// A bridge keeps the server's tools equal to the host's.
type bridge struct {
	host   Host
	server *sdk.Server

	mu    sync.Mutex
	names []string // of the server's tools
}

// forward asks the host whenever the agent does, so a switch needs no restart.
func (b *bridge) forward(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		switch req := req.(type) {
		case *sdk.CallToolRequest:
			return b.call(ctx, req)
		case *sdk.ListToolsRequest:
			b.mu.Lock()
			defer b.mu.Unlock()
			if err := b.refresh(forClient(ctx, req.ClientInfo())); err != nil {
				return nil, err
			}
		}
		return next(ctx, method, req)
	}
}

// forClient has the vault learn the name of an agent that has no hook.
func forClient(ctx context.Context, client *sdk.Implementation) context.Context {
	if client == nil {
		return ctx
	}
	return hook.For(ctx, hook.AgentCalled(client.Name))
}

func (b *bridge) refresh(ctx context.Context) error {
	tools, err := b.host.Tools(ctx)
	if err != nil {
		return err
	}
	b.server.RemoveTools(b.names...)
	b.names = nil
	for _, t := range tools {
		b.server.AddTool(&sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: t.InputSchema, Annotations: annotations(t.Effects)}, b.call)
		b.names = append(b.names, t.Name)
	}
	return nil
}

func annotations(e *plugin.Effects) *sdk.ToolAnnotations {
	if e == nil {
		return nil
	}
	return &sdk.ToolAnnotations{ReadOnlyHint: e.ReadOnly, DestructiveHint: &e.Destructive, IdempotentHint: e.Idempotent, OpenWorldHint: &e.OpenWorld}
}

// instruct puts the instructions of the tools that are switched on in the server's greeting.
func (b *bridge) instruct(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil {
			return result, err
		}
		switch greeting := result.(type) {
		case *sdk.InitializeResult:
			greeting.Instructions = b.instructions(ctx)
		case *sdk.DiscoverResult:
			greeting.Instructions = b.instructions(ctx)
		}
		return result, nil
	}
}

// greetingPatience is short because an agent gives up on a server that is slow to start.
const greetingPatience = 2 * time.Second

func (b *bridge) instructions(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, greetingPatience)
	defer cancel()
	tools, _ := b.host.Tools(ctx) // the agent's request for the tools reports what is wrong
	var all strings.Builder
	for _, t := range tools {
		if t.Instructions != "" {
			all.WriteString(t.Instructions + "\n")
		}
	}
	return strings.TrimSpace(all.String())
}

// call reports every failure as a result, because only those reach the model.
func (b *bridge) call(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	call := plugin.Call{Arguments: req.Params.Arguments}
	if client := req.ClientInfo(); client != nil {
		call.Caller = client.Name
	}
	result, err := b.host.Call(forClient(ctx, req.ClientInfo()), req.Params.Name, call)
	if err != nil {
		result = plugin.Refusal(err)
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}, IsError: result.IsError}, nil
}
