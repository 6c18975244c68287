// Package hook speaks the agents' hook protocols: it reads the event that an agent sends, and words
// the answer. It knows nothing of the vault.
package hook

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"ohmem/cmd/internal/plugin"
)

// An Agent is a program whose hooks ohmem can answer.
type Agent string

// The agents.
const (
	ClaudeCode Agent = "claude-code"
	Codex      Agent = "codex"
	Gemini     Agent = "gemini"
	OpenCode   Agent = "opencode" // it has no hooks, so a plugin that setup writes sends the events
)

// Known reports whether a is one of the agents.
func (a Agent) Known() bool { return slices.Contains([]Agent{ClaudeCode, Codex, Gemini, OpenCode}, a) }

// An EventName says why an agent runs a hook.
type EventName string

const (
	sessionStart  EventName = "SessionStart"
	subagentStart EventName = "SubagentStart"
	postCompact   EventName = "PostCompact"
)

// Events returns the events that the agent must send.
//
// Gemini is not asked for the start of a session. It joins that answer to the user's first prompt, and
// drops both when the session is resumed. Its first prompt gets the index instead, as does OpenCode's.
func (a Agent) Events() []EventName {
	switch a {
	case Gemini:
		return []EventName{a.PromptEvent()}
	case OpenCode:
		return []EventName{a.PromptEvent(), postCompact}
	}
	return []EventName{sessionStart, a.PromptEvent(), subagentStart}
}

// Moment says what an event means for the conversation, or false if it calls for nothing. An event
// without a name is taken for a prompt.
func (a Agent) Moment(e Event) (plugin.Moment, bool) {
	switch name := cmp.Or(e.Name, a.PromptEvent()); {
	case a == Gemini && name == a.PromptEvent() && lostIndex(e.Transcript):
		return plugin.Starting, true
	case a == Gemini && name == sessionStart && e.Source == "clear": // it would throw the answer away
		return plugin.Forgetting, true
	case a == OpenCode && name == postCompact:
		return plugin.Forgetting, true
	case name == a.PromptEvent(), name == sessionStart && e.Source == "resume":
		return plugin.Continuing, true
	case name == sessionStart:
		return plugin.Starting, true
	case name == subagentStart:
		return plugin.Delegating, true
	}
	return "", false
}

// PromptEvent is the event that the agent sends before each turn.
func (a Agent) PromptEvent() EventName {
	if a == Gemini {
		return "BeforeAgent"
	}
	return "UserPromptSubmit"
}

// Answer returns all that a hook prints to give the model a text, which may be empty. An event without
// a name is taken for a prompt. Most others accept no text, so an unknown one is given none.
func (a Agent) Answer(event EventName, text string) string {
	event = cmp.Or(event, a.PromptEvent())
	if event != a.PromptEvent() && event != sessionStart && event != subagentStart {
		text = ""
	}
	if a == Gemini || a == ClaudeCode && event == subagentStart && text != "" {
		return inJSON(event, text)
	}
	return text
}

func inJSON(event EventName, text string) string {
	type output struct {
		Event EventName `json:"hookEventName"`
		Text  string    `json:"additionalContext"`
	}
	var answer struct {
		Output output `json:"hookSpecificOutput,omitzero"`
	}
	if text != "" {
		answer.Output = output{event, text}
	}
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(answer) // strings can always be encoded
	return line.String()
}
