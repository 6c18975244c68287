//go:build linux

package agents

import (
	"strings"
	"testing"
)

func TestEachAgentPassesOnTheToolsInstructionsAndArguments(t *testing.T) {
	t.Parallel()
	for _, a := range []agent{claudeCode, codex, gemini} {
		t.Run(a.target, func(t *testing.T) {
			t.Parallel()
			w := worldWith(t, a)
			turn := w.start(t)
			if !strings.Contains(turn.opening, "Search it before a task") {
				t.Error("the server's instructions did not reach the model")
			}
			s := w.newScene(t)
			read := arguments{"action": "read", "path": "[[" + s.stem + "]]", "line": 3, "end_line": 3}
			if a.target == gemini.target {
				read["wait_for_previous"] = true
			}
			s.do(a.memory(read), "lines: 3-3 of 4")
			s.do(s.onNote(arguments{"action": "delete"}), "Deleted")
			s.do(s.onNote(arguments{"action": "restore"}), "Restored")
			s.do(a.memory(arguments{"action": "append", "path": "old/a.md", "content": "a"}), "Appended")
			s.do(a.memory(arguments{"action": "move", "path": "old", "to": "new"}), "Moved 1 note")
			turn.end(t)
		})
	}
}
