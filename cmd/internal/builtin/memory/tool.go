package memory

import (
	"context"
	_ "embed"

	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
)

//go:embed tool.json
var toolSchema []byte

const toolDescription = `Read and keep this project's long-term notes: Markdown files shared with other agents, people and machines. Every change is recorded and can be undone.
- list [path]: notes, with what each is about
- search query [path]: the notes that best match a question or words, best first; quote a phrase
- read path [revision] [line end_line]: a note's revision and text
- write path content [revision]: create a note, or rewrite one at the revision you read
- append path content: add lines, creating the note if need be
- insert path line content revision: add lines before that line
- replace path old new: change one passage
- move path to: a note or a folder
- delete path
- history [path]: revisions, newest first
- restore path [to revision]: bring back a deleted note, or an earlier revision
- resolve path choice | path content revision: settle a conflict, or dropped lines
Prefer append and replace, which are safe while others edit. Begin a new note with a heading, or front matter with a description: the index shows it.`

// ToolName is what agents call the tool.
const ToolName = "memory"

// toolInstructions are all that a model knows of the tool, besides its name, until it asks for the rest.
const toolInstructions = "The `memory` tool holds this project's long-term notes, shared across sessions and machines. " +
	"Search it before a task or when stuck, and save what a later session should know: decisions, fixes, the user's preferences."

type tool struct{ notes }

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
	"insert":  {tool.insert, []string{"path", "line", "content", "revision"}},
	"replace": {tool.replace, []string{"path", "old", "new"}},
	"move":    {tool.move, []string{"path", "to"}},
	"delete":  {tool.delete, []string{"path"}},
	"history": {tool.history, nil},
	"restore": {tool.restore, []string{"path"}},
	"resolve": {tool.resolve, []string{"path"}},
}

func (t tool) register() plugin.Tool {
	return plugin.Tool{
		Name: ToolName, Description: toolDescription, InputSchema: toolSchema, Call: t.call,
		Instructions: toolInstructions,
		// History can undo a deletion or a rewrite, but to a client only additions are not destructive.
		Effects: &plugin.Effects{Destructive: true},
	}
}

func (t tool) call(ctx context.Context, c plugin.Call) (string, error) {
	r, err := parse(c)
	if err != nil {
		return "", err
	}
	r.agent = ops.AgentOf(ctx)
	t.Vault.Touch()
	if err := t.Vault.Settle(ctx); err != nil {
		return "", err
	}
	if err := r.locate(t.Site.Place().Dir, t.finder(r.Action)); err != nil {
		return "", err
	}
	text, err := actions[r.Action].run(t, ctx, r)
	return text, t.explain(ctx, r, err)
}
