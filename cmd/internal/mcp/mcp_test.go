package mcp_test

import (
	"context"
	"io"
	"regexp"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/mcp"
)

type args = map[string]any

// An agent is the SDK's client, joined to Serve by pipes.
type agent struct {
	t       *testing.T
	session *sdk.ClientSession
}

func connect(t *testing.T, m *builtintest.Machine) agent {
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- mcp.Serve(context.Background(), m.Client, "test", stdin, stdout) }()
	client := sdk.NewClient(&sdk.Implementation{Name: "test-agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		toServer.Close()
		if err := <-served; err != nil {
			t.Errorf("the agent hung up, and Serve returned %v", err)
		}
		session.Close()
	})
	return agent{t, session}
}

func (a agent) call(arguments args, refused bool, parts ...string) string {
	a.t.Helper()
	result, err := a.session.CallTool(a.t.Context(), &sdk.CallToolParams{Name: "memory", Arguments: arguments})
	if err != nil {
		a.t.Error(err)
		return ""
	}
	text := result.Content[0].(*sdk.TextContent).Text
	if result.IsError != refused {
		a.t.Errorf("%.200v: refused is %v: %s", arguments, result.IsError, text)
	}
	builtintest.Contains(a.t, text, parts...)
	return text
}

// does expects success, and an answer with these parts.
func (a agent) does(arguments args, parts ...string) string {
	a.t.Helper()
	return a.call(arguments, false, parts...)
}

func (a agent) cannot(arguments args, parts ...string) string {
	a.t.Helper()
	return a.call(arguments, true, parts...)
}

func revision(answer string) string {
	return regexp.MustCompile(`revision:? ([0-9a-f]{8})\s*(?:\n|$)`).FindStringSubmatch(answer)[1]
}

func TestTheToolFollowsTheSwitchWithinASession(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	want := func(n int) {
		t.Helper()
		list, err := a.session.ListTools(t.Context(), nil)
		if err != nil || len(list.Tools) != n || n == 1 && list.Tools[0].Name != "memory" {
			t.Fatalf("got %+v, %v; want %d tools", list, err, n)
		}
	}
	want(1)
	m.SetPlugins(`{"id": "memory", "enabled": false}`)
	want(0)
	a.cannot(args{"action": "list"}, "switched off in plugins.json")
	m.SetPlugins(`[]`)
	a.does(args{"action": "list"}, "0 notes")
	want(1)
}

func TestTheServerSaysWhenToUseTheToolAndWhatItMayDo(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	builtintest.Contains(t, a.session.InitializeResult().Instructions, "`memory`", "before a task")
	list, err := a.session.ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if hints := list.Tools[0].Annotations; hints.ReadOnlyHint || hints.IdempotentHint || !*hints.DestructiveHint || *hints.OpenWorldHint {
		t.Errorf("the annotations are %+v", hints)
	}
	m.SetPlugins(`{"id": "memory", "enabled": false}`)
	if got := connect(t, m).session.InitializeResult().Instructions; got != "" {
		t.Errorf("a tool that is off has the instructions %q", got)
	}
}

func TestAClientsOwnArgumentIsAcceptedAndAMisspeltOneIsNot(t *testing.T) {
	m, _ := builtintest.Pair(t)
	a := connect(t, m)
	a.does(args{"action": "list", "wait_for_previous": true}, "0 notes")
	for given, meant := range map[string]string{"contnet": "content", "revison": "revision", "paht": "path", "old_string": "old", "endLine": "end_line"} {
		a.cannot(args{"action": "write", "path": "a.md", "content": "x", given: "x"}, given, `did you mean "`+meant+`"?`)
	}
	a.cannot(args{"action": "list", "recursive": true}, "recursive", "are strings")
	m.Want("a.md", builtintest.Missing)
}
