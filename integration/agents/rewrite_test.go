//go:build linux

package agents

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// interludes come between the arrival of the other machine's line and the agent's write. None of them
// is a reading of the note by the model.
var interludes = []struct {
	name string
	play func(*scene)
}{
	{"at once", func(*scene) {}},
	{"after a search", func(s *scene) {
		s.do(s.agent.shell(s.agent.search+" -l certificate "+filepath.Dir(s.path)), s.note())
	}},
	{"after an append", func(s *scene) {
		s.tools.do(s.t, s.agent.shell("echo '- tag it' >> "+s.path))
		s.text += "- tag it\n"
		s.wantSize(len(s.text + theirLine))
	}},
	{"after a small edit", func(s *scene) {
		s.tools.do(s.t, s.agent.edit(s.path, "- build", "- build twice"))
		s.text = strings.Replace(s.text, "- build", "- build twice", 1)
		s.wantSize(len(s.text + theirLine))
	}},
	{"after another session's read", func(s *scene) { s.here.Sh(`setsid -w cat "$1"`, s.path) }},
}

// One turn of each agent plays every scene, since starting it costs more than they do.
func TestAnAgentsRewriteKeepsTheOtherMachinesLine(t *testing.T) {
	t.Parallel()
	for _, a := range []agent{claudeCode, codex, gemini} {
		t.Run(a.target, func(t *testing.T) {
			t.Parallel()
			w := worldWith(t, a)
			turn := w.start(t)
			for _, way := range a.ways {
				for _, interlude := range interludes {
					t.Run(way.name+"/"+interlude.name, func(t *testing.T) {
						s := w.newScene(t)
						s.readAndFallBehind(way.read(s.path))
						interlude.play(s)
						s.rewrite(way)
					})
				}
				t.Run(way.name+"/unless it is removed on purpose", func(t *testing.T) {
					s := w.newScene(t)
					s.readAndFallBehind(way.read(s.path))
					s.removeOnPurpose(way.read(s.path), way)
				})
			}
			t.Run("memory tool then shell/at once", func(t *testing.T) {
				s := w.newScene(t)
				s.readAndFallBehind(s.toolRead())
				s.rewrite(throughShell(a.shell))
			})
			t.Run("memory tool then shell/unless it is removed on purpose", func(t *testing.T) {
				s := w.newScene(t)
				s.readAndFallBehind(throughShell(a.shell).read(s.path))
				s.removeOnPurpose(s.toolRead(), throughShell(a.shell))
			})
			turn.end(t)
		})
	}
}

func TestAResumedSessionIsJudgedByWhatItReadBefore(t *testing.T) {
	t.Parallel()
	w, shell := worldWith(t, claudeCode), throughShell(claudeShell)
	turn := w.start(t)
	s := w.newScene(t)
	s.readAndFallBehind(shell.read(s.path))
	turn.end(t)
	turn = w.start(t, "--continue")
	s.rewrite(shell)
	turn.end(t)
}

// The released version's hook says nothing of sessions, so only the tool's server gives the agent away.
func TestTheReleasedWiringIsProtectedToo(t *testing.T) {
	t.Parallel()
	w, shell := worldWith(t, codex), throughShell(codexShell)
	w.here.Sh(`sed -i 's/ohmem hook codex/ohmem index/' .codex/hooks.json; grep -q 'ohmem index' .codex/hooks.json`)
	turn := w.start(t)
	s := w.newScene(t)
	s.readAndFallBehind(shell.read(s.path))
	s.rewrite(shell)
	turn.end(t)
}

// readAndFallBehind shows the model the note, to which the other machine then adds a line.
func (s *scene) readAndFallBehind(read call) {
	s.t.Helper()
	s.do(read, "- test")
	s.arrives(startText + theirLine)
}

// rewrite saves the text that the model knows, with a line of its own.
func (s *scene) rewrite(w way) {
	s.t.Helper()
	text := s.text + ourLine
	result := s.write(w, text)
	refused := w.refusal != "" && strings.Contains(result, w.refusal)
	for machine, versions := range s.versions() {
		if slices.Contains(versions, text) == refused {
			s.t.Errorf("the agent's write was refused: %t, but %s has %q", refused, machine, versions)
		}
		if !strings.Contains(strings.Join(versions, ""), theirLine) {
			s.t.Errorf("the other machine's line is lost: %s has %q\n%s", machine, versions, s.here.Must("log", s.note()))
		}
	}
}

// removeOnPurpose shows the model the other machine's line, and saves the note without it.
func (s *scene) removeOnPurpose(read call, w way) {
	s.t.Helper()
	s.do(read, theirLine)
	s.write(w, s.text)
	s.wantOrdinarySave(s.text)
}

// wantOrdinarySave checks that a text has replaced the other machine's, with no conflict and no notice.
func (s *scene) wantOrdinarySave(text string) {
	s.t.Helper()
	for machine, versions := range s.versions() {
		if !slices.Equal(versions, []string{text}) {
			s.t.Errorf("%s has %q, want only %q\n%s", machine, versions, text, s.here.Must("log", s.note()))
		}
	}
	if s.listedAsDropped() {
		s.t.Error("the line is listed as dropped")
	}
}

func (s *scene) listedAsDropped() bool {
	s.t.Helper()
	type row struct{ Path string }
	var status struct{ Dropped []row }
	rig.Check(s.t, json.Unmarshal([]byte(s.here.Must("status", "--json")), &status))
	return slices.Contains(status.Dropped, row{s.note()})
}
