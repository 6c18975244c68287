package views

import (
	"fmt"

	"ohmem/cmd/internal/builtin/note"
	"ohmem/cmd/internal/ops"
	"ohmem/cmd/internal/plugin"
	"ohmem/sync"
)

// Revision addresses the view of what a revision changed.
func Revision(path string, id sync.RevisionID) *plugin.Target {
	return new(History("revision", path).With("revision", string(id)))
}

// Session addresses the view of what a session changed.
func Session(id string) *plugin.Target { return new(Memory("session", "").With("session", id)) }

var tones = map[string]plugin.Tone{
	"deleted": plugin.Bad, "conflict": plugin.Warning, "dropped another writer's lines": plugin.Warning,
}

// Named shows a revision by its note's name, with what is remarkable about it.
func Named(r sync.Revision) plugin.Cell {
	name := plugin.Cell{Text: r.Path, To: Revision(r.Path, r.ID)}
	if r.Kind == sync.KindPurge {
		return plugin.Cell{Text: r.Path, Detail: "Its earlier text was erased."}
	}
	for _, mark := range ops.Marks(r) {
		if mark == "draft" {
			mark = "only on this machine"
		}
		name.Tags = append(name.Tags, plugin.Tag{Label: mark, Tone: tones[mark]})
	}
	return name
}

// By shows who made a revision, and leads to their session.
func By(r sync.Revision) plugin.Cell {
	if r.Session == "" {
		return plugin.Cell{Text: ops.Writer(r)}
	}
	return plugin.Cell{Text: ops.Writer(r), To: Session(r.Session), Detail: Circumstances(r.Byline)}
}

// Circumstances gives the session and the branch of a byline.
func Circumstances(b sync.Byline) string {
	switch {
	case b.Session != "" && b.Branch != "":
		return "Session " + ops.ShortSession(b.Session) + ", on " + b.Branch
	case b.Session != "":
		return "Session " + ops.ShortSession(b.Session)
	case b.Branch != "":
		return "On " + b.Branch
	}
	return ""
}

// Side shows a revision as one side of a diff.
func Side(label string, r sync.Revision, body []byte) plugin.Side {
	text := note.Decode(body)
	side := plugin.Side{Label: label, Detail: Byline(r), Text: text.String}
	if r.ID == "" {
		side.Detail = "The note did not exist"
	}
	if form := text.Form(); form != "" {
		side.Detail += " · " + form
	}
	return side
}

// Byline says who did what in a revision, and when.
func Byline(r sync.Revision) string {
	verb := "Saved"
	if r.MovedTo != "" {
		verb = "Moved to " + r.MovedTo
	} else if r.Deleted {
		verb = "Deleted"
	}
	return fmt.Sprintf("%s by %s, %s", verb, ops.Writer(r), r.Time.Local().Format("2 Jan 2006 15:04"))
}
