package doctor

import (
	"os"

	"ohmem/cmd/internal/settings"
	"ohmem/cmd/internal/setup"
)

// agents only warns, since the notes are safe however an agent is wired.
func (e *exam) agents(p *settings.Project) {
	self, _ := os.Executable() // without it, a hook is known by the name ohmem alone
	for _, s := range setup.Check(p, self) {
		for _, problem := range s.Problems {
			e.warning(Agents, problem)
		}
		switch {
		case len(s.Problems) > 0:
		case s.User:
			e.ok(Agents, "%s is set up for every project", s.Agent)
		default:
			e.ok(Agents, "%s is set up for this project", s.Agent)
		}
	}
}
