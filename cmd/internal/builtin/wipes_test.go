package builtin_test

import (
	"encoding/json"
	"strings"
	"testing"

	"ohmem/cmd/internal/builtin/builtintest"
	"ohmem/cmd/internal/plugin"
)

// wipedSession has had all of its notes deleted by the other machine.
func wipedSession(t *testing.T) session {
	s := startSession(t)
	s.there.SaveAll([]string{"a.md", "b.md"}, "text\n")
	s.sync()
	s.there.Remove("a.md", "b.md", "plan.md")
	must(s.there.Vault.ConfirmDeletes())
	s.sync()
	return s
}

func TestAWipeFromElsewhereIsToldOnceToEachSession(t *testing.T) {
	t.Parallel()
	s := wipedSession(t)
	undo := "`ohmem restore --deleted " + string(s.here.Vault.Status().DeletedByOthers[0].ID[:8]) + "`"
	s.isTold("3 notes deleted on desktop by Ada", undo)
	s.id = "another"
	builtintest.Contains(t, s.at(plugin.Starting), "3 notes deleted on desktop by Ada", undo)
}

func TestTheOverviewReportsAWipeFromElsewhereUntilEitherButtonIsPressed(t *testing.T) {
	t.Parallel()
	for button, want := range []string{"text\n", builtintest.Missing} {
		s := wipedSession(t)
		overview := func() plugin.View { return must(s.here.Client.View(t.Context(), plugin.Target{Page: "memory"})) }
		alert := overview().Blocks[1]
		builtintest.Contains(t, alert.Status.Label, "3 notes deleted on desktop by Ada")
		must(s.here.Client.Act(t.Context(), "memory", alert.Actions[button].Name, alert.Actions[button].Params))
		s.here.Want("a.md", want)
		if after := string(must(json.Marshal(overview()))); strings.Contains(after, "notes deleted on") {
			t.Errorf("after %q the overview is %s", alert.Actions[button].Label, after)
		}
	}
}
