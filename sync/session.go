package sync

import (
	"ohmem/sync/internal/note"
	"ohmem/sync/internal/process"
	"ohmem/sync/internal/settle"
)

// Introduce says that the process pid is a hook or tool server that an agent has started, and returns the
// agent's process, or zero if that cannot be told. session is the agent's id for its run, or "". From then
// on a save by the agent, or by any process that it starts, is judged by what they have seen together.
func (v *Vault) Introduce(pid int, session string) Process { return v.IntroduceAs(pid, "", session) }

// IntroduceAs is [Vault.Introduce] with the agent's name. The revisions that the agent makes have both in
// their [Byline] for as long as it runs, also once the vault has been closed and opened again.
func (v *Vault) IntroduceAs(pid int, name, session string) Process {
	agent, info, found := process.Starter(pid)
	if !found {
		return Process{}
	}
	v.roster.add(member{agent, info.Start, name, session})
	v.replica.Introduce(settle.Process{PID: agent, Start: info.Start}, session)
	return Process{PID: agent, Start: info.Start}
}

// Saw says that an agent has been shown the whole text of a revision.
func (v *Vault) Saw(agent Process, rev Revision) {
	var id note.ID
	if id.UnmarshalText([]byte(rev.ID)) == nil {
		v.replica.Saw(settle.Process(agent), rev.Path, id)
	}
}

// SavedBy reports whether a revision is the work of an agent's session alone. That is known only of the
// latest few thousand that were made since the vault was opened, through a mount or with [Edit.By].
func (v *Vault) SavedBy(agent Process, rev RevisionID) bool {
	var id note.ID
	return id.UnmarshalText([]byte(rev)) == nil && v.replica.SavedBy(settle.Process(agent), id)
}
