package memory

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"path"
	"strconv"
	"strings"

	"ohmem/cmd/internal/builtin/links"
	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/cmd/internal/settings"
	"ohmem/sync"
)

// A request is the tool's arguments. A pointer tells what is missing from what is empty.
type request struct {
	Action   string            `json:"action"`
	Vault    settings.LinkName `json:"vault"` // whoever follows links takes any other than the project's own out
	Path     string            `json:"path"`
	Content  *string           `json:"content"`
	Revision sync.RevisionID   `json:"revision"`
	Query    string            `json:"query"`
	Old      string            `json:"old"`
	New      *string           `json:"new"`
	To       string            `json:"to"`
	Choice   sync.Choice       `json:"choice"`
	Offset   uint              `json:"offset"`
	Line     uint              `json:"line"`
	EndLine  uint              `json:"end_line"`
	clientArguments

	partial bool // Revision was given by a read of some lines
	program string
	agent   sync.Process
}

// clientArguments are those that a client adds to every tool's schema for its own use, and then passes on.
type clientArguments struct {
	WaitForPrevious ignored `json:"wait_for_previous"` // Gemini CLI
}

type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

func (r request) edit() sync.Edit {
	return sync.Edit{Path: r.Path, Program: r.program, Base: r.Revision, By: r.agent, Whole: r.Action == "write"}
}

// parse refuses an unknown argument, since ignoring a misspelt one could empty a note.
func parse(c plugin.Call) (request, error) {
	r := request{program: cmp.Or(note.Line(c.Caller, 40), "agent")}
	decoder := json.NewDecoder(bytes.NewReader(c.Arguments))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil && err != io.EOF {
		return r, ops.WithHint(ops.Invalid("bad arguments: %v", err), "%s", argumentHint(err))
	}
	if r.Vault != "" && r.Vault != settings.OwnVault {
		return r, ops.WithHint(ops.Invalid("only `ohmem mcp` can reach the linked vault %q, so nothing was done", r.Vault), "send the request to that vault's own socket")
	}
	r.Revision, r.partial = unmarkPartial(r.Revision)
	return r, cmp.Or(r.checkNeeds(), r.checkLines())
}

func argumentHint(err error) string {
	if quoted, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
		name, _ := strconv.Unquote(quoted)
		if meant := meantArgument(name); meant != "" {
			return "did you mean " + strconv.Quote(meant) + "?"
		}
	}
	return "offset, line and end_line are whole numbers, and action, vault, path, content, revision, query, old, new, to and choice are strings"
}

func (r request) checkNeeds() error {
	a, ok := actions[r.Action]
	if !ok {
		return ops.WithHint(ops.Invalid("there is no action %q", r.Action),
			"use list, search, read, write, append, insert, replace, move, delete, history, restore or resolve")
	}
	given := map[string]bool{
		"path": r.Path != "", "content": r.Content != nil, "query": strings.TrimSpace(r.Query) != "",
		"old": r.Old != "", "new": r.New != nil, "to": r.To != "", "line": r.Line > 0, "revision": r.Revision != "",
	}
	for _, name := range a.needs {
		if !given[name] {
			return ops.Invalid("%s needs %q", r.Action, name)
		}
	}
	return nil
}

// checkLines keeps an agent that has some lines in mind from changing all of a note.
func (r request) checkLines() error {
	switch {
	case r.Line > 0 && r.Action != "read" && r.Action != "insert", r.EndLine > 0 && r.Action != "read":
		return ops.WithHint(ops.Invalid("%s does not work on a range of lines, so nothing was done", r.Action),
			"read takes line and end_line, insert takes line, and replace changes a passage")
	case r.EndLine > 0 && r.EndLine < r.Line:
		return ops.Invalid("end_line %d is before line %d", r.EndLine, r.Line)
	case r.partial && (r.Action == "write" || r.Action == "resolve" && r.Content != nil):
		return ops.WithHint(ops.Invalid("that revision is from a read of only some lines, and %s would replace the whole note, so nothing was done", r.Action),
			"use replace or insert, or read the whole note first")
	}
	return nil
}

// locate makes the request's paths relative to the memory directory, and has find look up a [[name]].
func (r *request) locate(dir string, find finder) (err error) {
	if _, isLink := links.ParseWiki(r.To); isLink {
		return ops.Invalid(`only "path" can be a [[name]], and "to" cannot`)
	}
	r.To = relative(dir, r.To)
	if link, isLink := links.ParseWiki(r.Path); isLink {
		r.Path, err = find(link)
		return err
	}
	r.Path = relative(dir, r.Path)
	if (r.Action == "list" || r.Action == "search") && !canHoldNotes(r.Path) {
		return ops.WithHint(ops.Invalid("%s is hidden, or outside the memory directory", note.Name(r.Path)), "leave out the path to %s all notes", r.Action)
	}
	return nil
}

func canHoldNotes(folder string) bool { return sync.IsNote(path.Join(folder, "note.md")) }

// relative accepts the paths that an agent's other tools use for the same file.
func relative(dir, name string) string {
	name = settings.InProject(path.Clean(name)) + "/"
	for _, prefix := range []string{dir, ".oharness/memory", "."} {
		if rest, ok := strings.CutPrefix(name, prefix+"/"); ok {
			return strings.TrimSuffix(rest, "/")
		}
	}
	return strings.TrimSuffix(name, "/")
}
