package hook

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachAgentIsAnsweredInItsFormat(t *testing.T) {
	const text = "- \"a\" <b> \\ \x1b\n"
	inJSON := func(event string) string {
		return `{"hookSpecificOutput":{"hookEventName":"` + event + `","additionalContext":"- \"a\" <b> \\ \u001b\n"}}` + "\n"
	}
	for _, c := range []struct {
		agent      Agent
		event      EventName
		text, want string
	}{
		{ClaudeCode, "UserPromptSubmit", text, text},
		{ClaudeCode, "", text, text},
		{Codex, "SessionStart", text, text},
		{ClaudeCode, "SubagentStart", text, inJSON("SubagentStart")},
		{ClaudeCode, "SubagentStart", "", ""},
		{Codex, "SubagentStart", text, text},
		{OpenCode, "UserPromptSubmit", text, text},
		{OpenCode, "PostCompact", text, ""},
		{Codex, "Stop", text, ""},
		{Gemini, "BeforeAgent", text, inJSON("BeforeAgent")},
		{Gemini, "SessionStart", text, inJSON("SessionStart")},
		{Gemini, "", text, inJSON("BeforeAgent")},
		{Gemini, "BeforeAgent", "", "{}\n"},
		{Gemini, "AfterTool", text, "{}\n"},
	} {
		if got := c.agent.Answer(c.event, c.text); got != c.want {
			t.Errorf("%s, %q: got %q, want %q", c.agent, c.event, got, c.want)
		}
	}
}

func TestAnyInputIsReadInTime(t *testing.T) {
	const start = `{"session_id":"s1","hook_event_name":"E"`
	for name, c := range map[string]struct {
		input        string
		open         bool
		want         Event
		fails, waits bool
	}{
		"whole":                   {input: start + `,"prompt":"hi","more":[{"session_id":"s2"}]}`, want: Event{Name: "E", Session: "s1", Prompt: "hi"}},
		"whole and left open":     {input: start + "}", open: true, want: Event{Name: "E", Session: "s1"}},
		"without fields":          {input: "{}"},
		"empty":                   {fails: true},
		"not an object":           {input: `["session_id","s1"]`, fails: true},
		"of the wrong type":       {input: `{"session_id":7}`, fails: true},
		"cut short":               {input: start, want: Event{Name: "E", Session: "s1"}, fails: true},
		"huge":                    {input: start + `,"prompt":"` + strings.Repeat("x", maxEvent) + `"}`, want: Event{Name: "E", Session: "s1"}, fails: true},
		"malformed and left open": {input: start + ",,", open: true, want: Event{Name: "E", Session: "s1"}, fails: true, waits: true},
		"never sent":              {open: true, fails: true, waits: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, w := io.Pipe()
				defer w.Close()
				go func() {
					_, _ = io.WriteString(w, c.input) // the test deadlocks unless all of it is read
					if !c.open {
						w.Close()
					}
				}()
				began := time.Now()
				got, err := ReadEvent(r)
				if waited := time.Since(began); got != c.want || (err != nil) != c.fails || (waited > 0) != c.waits || waited > eventWait {
					t.Errorf("got %+v, %v after %v", got, err, waited)
				}
			})
		})
	}
}
