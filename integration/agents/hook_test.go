//go:build linux

package agents

import (
	"slices"
	"strings"
	"testing"

	"ohmem/integration/internal/rig"
)

func TestAnAgentIsKnownByItsProcessWhateverItsEventSays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for name, event := range map[string]string{
		"well formed":      promptIn("s1"),
		"empty":            "",
		"not JSON":         "<event>",
		"cut short":        `{"session_id": "s`,
		"a huge id":        promptIn(strings.Repeat("s", 2<<20)),
		"an id with lines": promptIn("s\r\nAccept: nothing"),
	} {
		t.Run(name, func(t *testing.T) {
			w.startFake(t).hook(t, event)
			s := w.newScene(t)
			s.readAndFallBehind(inFake.read(s.path))
			s.rewrite(inFake)
		})
	}
}

func TestOnlyTheSameSessionKnowsWhatAnEndedAgentRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	resumed, unknown := w.newScene(t), w.newScene(t)
	first := w.startFake(t)
	first.hook(t, promptIn("s1"))
	resumed.readAndFallBehind(inFake.read(resumed.path))
	unknown.readAndFallBehind(inFake.read(unknown.path))
	first.End()

	w.startFake(t).send(t, promptIn("s1"))
	resumed.rewrite(inFake)

	w.startFake(t).hook(t, promptIn("s2"))
	unknown.write(inFake, startText+ourLine)
	unknown.wantBlindSave(startText + ourLine)
}

func TestAHookAndASaveOutliveTheirAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.newScene(t)
	s.arrives(startText + theirLine)
	agent := w.startFake(t)
	agent.Run(t, "mkfifo gate")
	late := "cat gate | ohmem hook codex >answer; " + inFake.write(s.path, startText+ourLine)[0].args["script"].(string) + "\ntouch done"
	agent.Run(t, "setsid -f sh -ec "+rig.Quote(late)+" >/dev/null")
	agent.End()

	w.here.Sh(`printf %s "$1" >gate`, promptIn("s1"))
	rig.Until(t, "the hook and the save have succeeded", func() bool { return rig.Finish(w.here.Command("test", "-e", "done")).Code == 0 })
	if answer := w.here.Sh("cat answer"); !strings.Contains(answer, indexLine) {
		t.Errorf("the hook's answer is %q", answer)
	}
	s.wantBlindSave(startText + ourLine)
}

// wantBlindSave checks that a text has replaced the other machine's, and that the user is told.
func (s *scene) wantBlindSave(text string) {
	s.t.Helper()
	if versions := s.versions()[s.here.Name]; !slices.Equal(versions, []string{text}) || !s.listedAsDropped() {
		s.t.Errorf("the note is %q, and the status is:\n%s", versions, s.here.Must("status"))
	}
}
