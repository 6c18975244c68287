//go:build linux

package agents

import (
	"regexp"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ohmem/integration/internal/rig"
)

// A toolUser makes the test itself an agent with no hook, which starts `ohmem mcp` and shells.
type toolUser struct {
	machine *rig.Machine
	session *mcp.ClientSession
}

func (w *world) startToolUser(t *testing.T) {
	t.Helper()
	rig.Need(t, "setsid")
	client := mcp.NewClient(&mcp.Implementation{Name: "test-agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: w.here.Command("ohmem", "mcp")}, nil)
	rig.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	w.tools = toolUser{w.here, session}
	w.agent.memory = func(args arguments) call { return call{"memory", args} }
}

func (u toolUser) do(t *testing.T, c call) string {
	t.Helper()
	if c.tool != "memory" {
		return u.machine.Sh(`setsid -w sh -ec "$1"`, c.args["script"].(string))
	}
	result, err := u.session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.args})
	rig.Check(t, err)
	return result.Content[0].(*mcp.TextContent).Text
}

func TestOnlyWhatTheToolShowsInFullCountsAsSeen(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.startToolUser(t)
	behind := func(t *testing.T) (s *scene, old string) {
		s = w.newScene(t)
		old = s.revisionIn(s.toolRead())
		s.arrives(startText + theirLine)
		return s, old
	}
	t.Run("not a list, a search, a replacement or an old revision", func(t *testing.T) {
		s, old := behind(t)
		s.do(s.agent.memory(arguments{"action": "list"}), s.note())
		s.do(s.agent.memory(arguments{"action": "search", "query": "certificate"}), s.note())
		s.do(s.onNote(arguments{"action": "replace", "old": "# Plan", "new": "# Plans"}), "Changed")
		s.do(s.onNote(arguments{"action": "read", "revision": old}), "- test")
		s.rewrite(inFake)
	})
	t.Run("not some of the lines", func(t *testing.T) {
		s, _ := behind(t)
		s.do(s.onNote(arguments{"action": "read", "line": 2}), "lines: 2-5 of 5")
		s.rewrite(inFake)
	})
	t.Run("not the revision that an append gives", func(t *testing.T) {
		s, _ := behind(t)
		latest := s.revisionIn(s.onNote(arguments{"action": "append", "content": "- tag it"}))
		s.text += "- tag it\n"
		s.rewrite(way{write: func(_, text string) []call {
			return []call{s.onNote(arguments{"action": "write", "revision": latest, "content": text})}
		}})
	})
	t.Run("the present revision by its id", func(t *testing.T) {
		s, _ := behind(t)
		s.removeOnPurpose(s.onNote(arguments{"action": "read", "revision": s.here.Log(s.note())[0].ID}), inFake)
	})
	t.Run("the changes in a refusal", func(t *testing.T) {
		s, old := behind(t)
		s.removeOnPurpose(s.onNote(arguments{"action": "write", "revision": old, "content": "refused"}), inFake)
	})
	t.Run("the text of a resolution", func(t *testing.T) {
		s, _ := behind(t)
		s.rewrite(inFake)
		both := startText + ourLine + theirLine
		s.do(s.onNote(arguments{"action": "resolve", "revision": s.revisionIn(s.toolRead()), "content": both}), "Resolved")
		s.write(inFake, startText)
		s.wantOrdinarySave(startText)
	})
}

func TestTheToolsServerIntroducesAnAgentThatAsksNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.startToolUser(t)
	// Nothing says when the introduction has been made, apart from its effect.
	rig.Until(t, "a stale save is a conflict", func() bool {
		s := w.newScene(t)
		s.arrives(startText)
		s.readAndFallBehind(inFake.read(s.path))
		s.write(inFake, startText+ourLine)
		return len(s.versions()[s.here.Name]) == 2
	})
}

func (s *scene) onNote(args arguments) call {
	args["path"] = s.note()
	return s.agent.memory(args)
}

func (s *scene) toolRead() call { return s.onNote(arguments{"action": "read"}) }

var revisionLine = regexp.MustCompile(`(?m)^revision: (\w+)$`)

// revisionIn makes a call, and returns the revision that the answer names.
func (s *scene) revisionIn(c call) string {
	s.t.Helper()
	answer := s.tools.do(s.t, c)
	found := revisionLine.FindStringSubmatch(answer)
	if found == nil {
		s.t.Fatalf("the answer names no revision: %s", answer)
	}
	return found[1]
}
