package sync

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	gosync "sync"

	"github.com/google/renameio/v2"

	"ohmem/sync/internal/process"
	"ohmem/sync/internal/settle"
)

const rosterVersion = 1

// A roster is the agents that are running. It is kept in a file, because an unmounted vault is opened anew
// for each request, and only the hook's requests say which session an agent is in.
type roster struct {
	file string
	warn func(error)

	mu     gosync.Mutex
	agents []member
}

type member struct {
	PID     int    `json:"pid"`
	Start   uint64 `json:"start"`
	Name    string `json:"name"`
	Session string `json:"session"`
}

type rosterFile struct {
	Version int      `json:"version"`
	Agents  []member `json:"agents"`
}

func (m member) process() settle.Process { return settle.Process{PID: m.PID, Start: m.Start} }

func (m member) ended() bool {
	info, there := process.Lookup(m.PID)
	return !there || info.Start != m.Start
}

// loadRoster takes a file that it cannot read for an empty one. Each agent's next prompt fills it again.
func loadRoster(file string, warn func(error)) *roster {
	var stored rosterFile
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != rosterVersion {
		stored.Agents = nil
	}
	return &roster{file: file, warn: warn, agents: slices.DeleteFunc(stored.Agents, member.ended)}
}

func (r *roster) all() []member {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.agents)
}

func (r *roster) find(agent settle.Process) (member, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lookup(agent)
}

func (r *roster) lookup(agent settle.Process) (member, bool) {
	if i := slices.IndexFunc(r.agents, func(m member) bool { return m.process() == agent }); i >= 0 {
		return r.agents[i], true
	}
	return member{}, false
}

// add takes in what is said of an agent. The name that comes with a session's id is the hook's, and so
// outranks the one that the agent gives its tools.
func (r *roster) add(said member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, _ := r.lookup(said.process())
	if said.Session == "" {
		said.Name, said.Session = cmp.Or(known.Name, said.Name), known.Session
	}
	said.Name = cmp.Or(said.Name, known.Name)
	if said == known {
		return
	}
	r.agents = append(slices.DeleteFunc(r.agents, func(m member) bool { return m == known || m.ended() }), said)
	if err := r.store(); err != nil {
		r.warn(err)
	}
}

func (r *roster) store() error {
	data, err := json.Marshal(rosterFile{rosterVersion, r.agents})
	if err != nil {
		return err
	}
	return renameio.WriteFile(r.file, data, 0o600, renameio.WithTempDir(filepath.Dir(r.file)))
}
