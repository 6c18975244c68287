package plugin

import "context"

// A Moment says what has happened to an agent's conversation.
type Moment string

// The moments.
const (
	Starting   Moment = "starting"   // it is new, or was cleared or compacted, and so holds no section
	Continuing Moment = "continuing" // it has a new prompt, or was resumed
	Delegating Moment = "delegating" // a subagent starts, with a conversation of its own
	Forgetting Moment = "forgetting" // it is about to be compacted, and takes no text until it continues
)

func (m Moment) known() bool {
	return m == Starting || m == Continuing || m == Delegating || m == Forgetting
}

// A Turn is a point at which an agent's session can be told something.
type Turn struct {
	Session string `json:"session"` // the agent's id for it; without one, nothing is remembered
	Moment  Moment `json:"moment"`
	Prompt  string `json:"prompt,omitempty"` // what the user has just typed; it is never kept

	// A project with links asks each linked vault first, with Link set. It then asks its own, with the bytes
	// that their texts have Taken of the room, and with Warnings of those that could not answer.
	Link     *VaultLink `json:"link,omitempty"`
	Taken    int        `json:"taken,omitempty"`
	Warnings []string   `json:"warnings,omitempty"`
}

// A VaultLink says how another project has linked the vault that is asked.
type VaultLink struct {
	Name     string `json:"name"`
	ReadOnly bool   `json:"read_only,omitempty"`
	Command  string `json:"command"` // how ohmem is run on this vault from there
	Among    int    `json:"among"`   // how many links share the room in an index

	// NewsRoom is in bytes. With none, a vault that has news answers only with a title, and keeps the news.
	NewsRoom int `json:"news_room,omitempty"`
}

func (s Section) tell(ctx context.Context, turn Turn) (string, error) {
	switch {
	case s.Tell != nil:
		return s.Tell(ctx, turn)
	case turn.Moment == Forgetting:
		return "", nil
	}
	return s.Render(ctx)
}
