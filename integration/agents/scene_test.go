//go:build linux

package agents

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

// A way is how an agent reads a file, and how it replaces the whole of it.
type way struct {
	name    string
	read    func(path string) call
	write   func(path, text string) []call
	refusal string // what the agent says if it declines to replace a file that has changed
}

func throughShell(shell func(script string) call) way {
	return way{
		name: "shell",
		read: func(path string) call { return shell("cat " + path) },
		write: func(path, text string) []call {
			return []call{shell("cat > " + path + " <<'END'\n" + text + "END")}
		},
	}
}

// A world is a mounted machine with an agent on it, and another machine that shares its notes.
type world struct {
	here, there *rig.Machine
	agent       agent
	tools       tools
	scenes      int
}

// tools carry out a model's calls, and return what the model is told.
type tools interface {
	do(*testing.T, call) string
}

const (
	startText = "# Plan\n\n- build\n- test\n"
	theirLine = "- renew the certificate\n"
	ourLine   = "- tell the users\n"
	indexLine = "- welcome.md: Start here"
	// maxScenes is also how many notes a search opens, which must be more than eight.
	maxScenes = 24
)

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{}
	w.here, w.there = rig.Pair(t, rig.Folder(t))
	notes := rig.Notes{"welcome.md": "# Start here\n"}
	for i := range maxScenes {
		notes[stem(i)+".md"] = startText
	}
	w.there.WriteAll(notes)
	rig.Sync(w.there, w.here)
	w.here.Mount()
	return w
}

// worldWith has a real agent set up, and not yet started.
func worldWith(t *testing.T, a agent) *world {
	t.Helper()
	rig.SkipOn(t, notIsolated)
	a.installed(t)
	w := newWorld(t)
	w.agent = a
	w.here.Must("init", "--agent", a.target)
	return w
}

// start starts the agent, which must give its model the index.
func (w *world) start(t *testing.T, args ...string) *turn {
	t.Helper()
	turn := startTurn(t, w.agent, w.here, args...)
	if !strings.Contains(turn.opening, indexLine) {
		t.Error("the index did not reach the model")
	}
	w.tools = turn
	return turn
}

// A scene is what happens to one note.
type scene struct {
	*world
	t    *testing.T
	stem string
	path string // as the agent names it
	text string // as the model believes it to be
}

func stem(scene int) string { return fmt.Sprintf("plan-%02d", scene) }

func (w *world) newScene(t *testing.T) *scene {
	s := &scene{world: w, t: t, stem: stem(w.scenes), text: startText}
	s.path = w.here.Path(s.note())
	w.scenes++
	return s
}

func (s *scene) note() string { return s.stem + ".md" }

// arrives saves a text on the other machine, and brings it here.
func (s *scene) arrives(text string) {
	s.t.Helper()
	s.there.Write(s.note(), text)
	rig.Sync(s.there, s.here)
	s.wantSize(len(text))
}

// wantSize waits for a change to the note without reading it, which the vault would take into account.
func (s *scene) wantSize(size int) {
	s.t.Helper()
	rig.Until(s.t, fmt.Sprintf("%s has %d bytes", s.note(), size), func() bool {
		info, err := os.Stat(s.path)
		return err == nil && info.Size() == int64(size)
	})
}

// do has the agent use a tool, which must tell the model of a phrase.
func (s *scene) do(c call, phrase string) {
	s.t.Helper()
	if result := s.tools.do(s.t, c); !strings.Contains(result, strings.TrimSpace(phrase)) {
		s.t.Fatalf("the model was not told %q", phrase)
	}
}

// write returns what the model is told last.
func (s *scene) write(w way, text string) (result string) {
	s.t.Helper()
	for _, c := range w.write(s.path, text) {
		result = s.tools.do(s.t, c)
	}
	return result
}

// versions syncs, and returns the texts of the note and its siblings on each machine.
func (s *scene) versions() map[string][]string {
	rig.Sync(s.here, s.there)
	versions := map[string][]string{}
	for _, m := range []*rig.Machine{s.here, s.there} {
		all := m.Sh(`for file in "$M/$1".*; do cat "$file"; printf '\0'; done`, s.stem)
		versions[m.Name] = strings.Split(strings.TrimSuffix(all, "\x00"), "\x00")
	}
	return versions
}
