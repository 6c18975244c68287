package setup

import (
	"slices"

	"ohmem/cmd/internal/settings"
)

// IgnoreNotes has git ignore the notes, as wiring any agent does.
func IgnoreNotes(o Options) (Result, error) { return wire(o, nil) }

// wire is apply for an agent. It also has git ignore the notes of a vault that is older than that rule, and
// so must keep them readable for a Gemini CLI that was wired before. Undoing leaves them ignored.
func wire(o Options, advice []string, edits ...edit) (Result, error) {
	if o.Undo || o.User {
		return apply(o, advice, edits...)
	}
	if e := o.showToGemini(); GeminiIsBlind(o.Project) && !slices.ContainsFunc(edits, func(own edit) bool { return own.path == e.path }) {
		edits = append(edits, e)
	}
	return apply(o, advice, append(edits, addRules(o.Project.NoteRules()))...)
}

func addRules(rules settings.IgnoreRules) edit {
	return edit{rules.File, func(text string) (string, error) { return rules.AddTo(text), nil }}
}
