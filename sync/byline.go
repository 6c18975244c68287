package sync

import (
	"fmt"
	"strings"
	"time"

	"ohmem/sync/internal/note"
	"ohmem/sync/internal/process"
	"ohmem/sync/internal/settle"
)

// A Byline says whose work a revision is. Each part is empty if it is not known. It is what the revision's
// machine claims, and no proof.
type Byline struct {
	Author  string `json:"author,omitempty"`
	Agent   string `json:"agent,omitempty"`
	Session string `json:"session,omitempty"` // one run of the agent
	Branch  string `json:"branch,omitempty"`  // of the git checkout in which the writer worked

	// Shared says that the revision also has changes from outside that session, which cannot be told apart.
	Shared bool `json:"shared,omitempty"`
	// SharedWith has the ids of the sessions that made those, as many as fit 255 bytes, with spaces between them.
	SharedWith string `json:"shared_with,omitempty"`
}

func (v *Vault) describe(writer, agent settle.Process, at time.Time) (b note.Byline) {
	if known, ok := v.roster.find(agent); ok {
		b.Agent, b.Session = known.Name, known.Session
	}
	if b.Session == "" && agent.PID != 0 { // no hook has given an id, so one is made that lasts as long as the process
		b.Session = fmt.Sprintf("%.16s", note.Sum(fmt.Append(nil, v.options.Machine, agent.PID, agent.Start)))
	}
	if v.options.Authorship != nil {
		b.Author, b.Branch = v.options.Authorship(v.workingDir(writer, agent), at)
	}
	return b
}

// workingDir is the writer's, unless that is among the notes, which all worktrees share.
func (v *Vault) workingDir(writer, agent settle.Process) string {
	dir := process.WorkingDir(writer.PID)
	if agent.PID != 0 && (dir == "" || strings.HasPrefix(dir+"/", v.dir.where()+"/")) {
		return process.WorkingDir(agent.PID)
	}
	return dir
}
