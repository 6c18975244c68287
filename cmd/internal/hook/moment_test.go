package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ohmem/cmd/internal/plugin"
)

func TestWhatEachEventMeans(t *testing.T) {
	for _, c := range []struct {
		agent Agent
		event Event
		want  plugin.Moment
	}{
		{ClaudeCode, Event{Name: "SessionStart", Source: "startup"}, plugin.Starting},
		{ClaudeCode, Event{Name: "SessionStart", Source: "clear"}, plugin.Starting},
		{ClaudeCode, Event{Name: "SessionStart", Source: "resume"}, plugin.Continuing},
		{ClaudeCode, Event{Name: "SubagentStart"}, plugin.Delegating},
		{Codex, Event{Name: "SessionStart", Source: "compact"}, plugin.Starting},
		{Codex, Event{Name: "PostCompact"}, ""},
		{Codex, Event{}, plugin.Continuing},
		{Gemini, Event{Name: "BeforeAgent", Transcript: "/dev/zero"}, plugin.Continuing},
		{Gemini, Event{Name: "SessionStart", Source: "clear"}, plugin.Forgetting},
		{Gemini, Event{Name: "PreCompress"}, ""},
		{OpenCode, Event{Name: "UserPromptSubmit"}, plugin.Continuing},
		{OpenCode, Event{Name: "PostCompact"}, plugin.Forgetting},
	} {
		if got, ok := c.agent.Moment(c.event); got != c.want || ok != (c.want != "") {
			t.Errorf("%s, %+v: got %q, %t, want %q", c.agent, c.event, got, ok, c.want)
		}
	}
}

func TestGeminiStartsAgainOnlyIfCompressionTookTheIndex(t *testing.T) {
	const (
		index   = `{"type":"user","content":[{"text":"go"},{"text":"<hook_context># Memory\n\n- a.md</hook_context>"}]}` + "\n"
		news    = `{"type":"user","content":[{"text":"go"},{"text":"<hook_context>a.md has changed</hook_context>"}]}` + "\n"
		summary = `{"type":"gemini","content":[{"text":"Got it. Thanks for the additional context!"}]}` + "\n"
		quoted  = `{"type":"user","content":[{"text":"\"type\":\"gemini\",\"content\":[{\"text\":\"Got it. Thanks for the additional context!\"}]"}]}` + "\n"
	)
	for name, c := range map[string]struct {
		transcript string
		want       plugin.Moment
	}{
		"never compressed":      {index + news, plugin.Continuing},
		"compressed":            {index + summary + news, plugin.Starting},
		"given the index since": {index + summary + index + news, plugin.Continuing},
		"compressed twice":      {summary + index + summary, plugin.Starting},
		"long":                  {strings.Repeat("x", transcriptTail) + "\n" + summary, plugin.Starting},
		"quoted in a message":   {index + quoted, plugin.Continuing},
	} {
		file := filepath.Join(t.TempDir(), "session.jsonl")
		if err := os.WriteFile(file, []byte(c.transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, _ := Gemini.Moment(Event{Name: "BeforeAgent", Transcript: file}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
