// Package plugin is the host through which plugins offer tools, prompt
// sections, pages and background services, and the client of its HTTP API.
// It knows nothing of notes: the built-in plugins have no other way in.
package plugin

import (
	"context"
	"encoding/json"
)

// A Plugin is everything registered under one id, and so under one switch.
type Plugin struct {
	ID       string
	Tools    []Tool
	Sections []Section
	Pages    []Page
	Services []Service
}

// A Tool is something an agent can call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"input_schema"`
	// Instructions say when to use the tool, to a model that is shown only its name at first.
	Instructions string   `json:"instructions,omitempty"`
	Effects      *Effects `json:"effects,omitempty"` // nil if they are not known
	// Call returns text for the agent. Its error, with any hint, is for the agent too.
	Call func(context.Context, Call) (string, error) `json:"-"`
}

// Effects say what a tool may do at worst, for a client that decides whether to ask its user.
type Effects struct {
	ReadOnly    bool `json:"read_only"`
	Destructive bool `json:"destructive"` // it can replace and remove, and not only add
	Idempotent  bool `json:"idempotent"`  // any call does nothing more when repeated
	OpenWorld   bool `json:"open_world"`  // its arguments can send it to places that the user did not choose
}

// A Call is one use of a tool.
type Call struct {
	Arguments json.RawMessage `json:"arguments"`
	Caller    string          `json:"caller,omitempty"` // the agent's name, for history
}

// A Result is a tool's answer, or its refusal.
type Result struct {
	Text    string `json:"text"`
	IsError bool   `json:"is_error"`
}

// A Section is text for the agent's prompt.
type Section struct {
	ID     string
	Render func(context.Context) (string, error)
	// Tell returns only what a session has not been told. Without it, the whole is given at every turn.
	Tell func(context.Context, Turn) (string, error)
}

// A Page is a set of views for a person, and the actions that they offer.
type Page struct {
	ID      string                                      `json:"id"`
	Title   string                                      `json:"title"`
	View    func(context.Context, Params) (View, error) `json:"-"`
	Actions map[string]Handler                          `json:"-"`
}

// A Handler carries out an action of a page.
type Handler func(context.Context, Params) (Outcome, error)

// A Service runs in the background until its context ends.
type Service struct {
	ID  string
	Run func(context.Context)
}
