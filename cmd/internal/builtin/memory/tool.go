package memory

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"io"
	"path"
	"strings"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

//go:embed tool.json
var toolSchema []byte

const toolDescription = `Read and keep this project's long-term notes: Markdown files shared with other agents, people and machines. Every change is recorded and can be undone.
- list [path]: notes, with what each is about
- search query [path]: notes that contain every word
- read path [revision]: a note's revision and text
- write path content [revision]: create a note, or rewrite one at the revision you read
- append path content: add lines, creating the note if need be
- replace path old new: change one passage
- move path to
- delete path
- history [path]: revisions, newest first
- resolve path choice | path content revision: settle a conflict, or dropped lines
Prefer append and replace, which are safe while others edit. Begin a new note with a heading, or front matter with a description: the index shows it.`

type tool struct{ notes }

// A request is the tool's arguments. A pointer tells what is missing from what is empty.
type request struct {
	Action   string          `json:"action"`
	Path     string          `json:"path"`
	Content  *string         `json:"content"`
	Revision sync.RevisionID `json:"revision"`
	Query    string          `json:"query"`
	Old      string          `json:"old"`
	New      *string         `json:"new"`
	To       string          `json:"to"`
	Choice   sync.Choice     `json:"choice"`
	Offset   uint            `json:"offset"`

	program string
	agent   sync.Process
}

func (r request) edit() sync.Edit {
	return sync.Edit{Path: r.Path, Program: r.program, Base: r.Revision, By: r.agent, Whole: r.Action == "write"}
}

// An action runs once the arguments that it needs are there.
type action struct {
	run   func(tool, context.Context, request) (string, error)
	needs []string
}

var actions = map[string]action{
	"list":    {tool.list, nil},
	"search":  {tool.find, []string{"query"}},
	"read":    {tool.read, []string{"path"}},
	"write":   {tool.write, []string{"path", "content"}},
	"append":  {tool.append, []string{"path", "content"}},
	"replace": {tool.replace, []string{"path", "old", "new"}},
	"move":    {tool.move, []string{"path", "to"}},
	"delete":  {tool.delete, []string{"path"}},
	"history": {tool.history, nil},
	"resolve": {tool.resolve, []string{"path"}},
}

func (t tool) register() plugin.Tool {
	return plugin.Tool{Name: "memory", Description: toolDescription, InputSchema: toolSchema, Call: t.call}
}

func (t tool) call(ctx context.Context, c plugin.Call) (string, error) {
	r, err := parse(c)
	if err != nil {
		return "", err
	}
	r.agent = ops.AgentOf(ctx)
	dir := t.Site.Place().Dir
	r.Path, r.To = relative(dir, r.Path), relative(dir, r.To)
	t.Vault.Touch()
	if err := t.Vault.Settle(ctx); err != nil {
		return "", err
	}
	text, err := actions[r.Action].run(t, ctx, r)
	return text, t.explain(ctx, r, err)
}

// parse refuses an unknown argument, since ignoring a misspelt one could empty a note.
func parse(c plugin.Call) (request, error) {
	r := request{program: cmp.Or(note.Line(c.Caller, 40), "agent")}
	decoder := json.NewDecoder(bytes.NewReader(c.Arguments))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil && err != io.EOF {
		return r, ops.WithHint(ops.Invalid("bad arguments: %v", err),
			"offset is a number, and action, path, content, revision, query, old, new, to and choice are strings")
	}
	a, ok := actions[r.Action]
	if !ok {
		return r, ops.WithHint(ops.Invalid("there is no action %q", r.Action),
			"use list, search, read, write, append, replace, move, delete, history or resolve")
	}
	given := map[string]bool{
		"path": r.Path != "", "content": r.Content != nil, "query": strings.TrimSpace(r.Query) != "",
		"old": r.Old != "", "new": r.New != nil, "to": r.To != "",
	}
	for _, name := range a.needs {
		if !given[name] {
			return r, ops.Invalid("%s needs %q", r.Action, name)
		}
	}
	return r, nil
}

// relative accepts the paths that an agent's other tools use for the same file.
func relative(dir, name string) string {
	name = path.Clean(name) + "/"
	for _, prefix := range []string{dir, ".oharness/memory", "."} {
		if rest, ok := strings.CutPrefix(name, prefix+"/"); ok {
			return strings.TrimSuffix(rest, "/")
		}
	}
	return strings.TrimSuffix(name, "/")
}
